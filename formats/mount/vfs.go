package mount

import (
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/vfs"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// A VFS is a .vfs archive under the loose files of the folder of the same name:
// data/Textures/ui/a.tex wins over ui/a.tex in data/Textures.vfs. Lookups ignore
// ASCII case on every system, see loose files as they come and go, and never
// leave their folder, not even by a link. It is safe for concurrent use.
type VFS struct {
	io.Closer
	archive *vfs.Reader
	loose   *looseFolder
}

// OpenVFS mounts the archive at path. The folder of loose files need not exist.
func OpenVFS(path string) (*VFS, error) {
	file, err := gamedir.Open(path)
	if err != nil {
		return nil, err
	}
	archive, err := vfs.NewReader(file, file.Size())
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return &VFS{file, archive, newLooseFolder(folderBeside(absolute), foldCase)}, nil
}

// Lookup finds a file as the game's scripts name it, with "/" or "\" between
// the parts of path. If there is none, the error wraps [fs.ErrNotExist].
func (m *VFS) Lookup(path string) (formats.File, error) {
	name := strings.ReplaceAll(path, `\`, "/")
	if file, err := m.loose.lookup(name); err != nil {
		return formats.File{}, err
	} else if file != nil {
		return *file, nil
	}
	if entry, found := m.archive.Lookup(name); found && !entry.IsDir {
		return m.archive.File(entry), nil
	}
	return formats.File{}, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
}

// Open implements [fs.FS], whose paths have "/" alone between their parts.
func (m *VFS) Open(name string) (fs.File, error) { return m.loose.openOver(m.archive, name) }
