package mount

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/vfs"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/treefs"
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
	return &VFS{file, archive, newLooseFolder(absolute)}, nil
}

// Lookup finds a file as the game's scripts name it, with "/" or "\" between
// the parts of path. If there is none, the error wraps [fs.ErrNotExist].
func (m *VFS) Lookup(path string) (formats.File, error) {
	name := strings.ReplaceAll(path, `\`, "/")
	if treefs.ValidPath(name) {
		found, err := m.loose.find(name)
		if err != nil {
			return formats.File{}, err
		}
		if found.file != nil {
			return *found.file, nil
		}
	}
	if entry, found := m.archive.Lookup(name); found && !entry.IsDir {
		return m.archive.File(entry), nil
	}
	return formats.File{}, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
}

// Open implements [fs.FS], whose paths have "/" alone between their parts.
func (m *VFS) Open(name string) (fs.File, error) {
	if !treefs.ValidPath(name) || strings.Contains(name, `\`) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	found, err := m.loose.find(name)
	if err != nil {
		return nil, err
	}
	if found.file != nil {
		return m.loose.open(found.file.Path)
	}
	entry, packed := m.archive.Lookup(name)
	if len(found.dirs) == 0 || packed && !entry.IsDir {
		return m.archive.Open(name)
	}
	return m.openDir(name, found.dirs)
}

// openDir merges the archive's folder, if it has one, with the loose ones.
func (m *VFS) openDir(name string, looseDirs []string) (fs.File, error) {
	loose, err := m.loose.list(looseDirs)
	if err != nil {
		return nil, err
	}
	packed, err := fs.ReadDir(m.archive, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// This is the order in which Open chooses.
	var entries []fs.DirEntry
	seen := map[string]bool{}
	take := func(from []fs.DirEntry, dirs bool) {
		for _, entry := range from {
			if key := foldCase(entry.Name()); entry.IsDir() == dirs && !seen[key] {
				seen[key], entries = true, append(entries, entry)
			}
		}
	}
	take(loose, false)
	take(packed, false)
	take(packed, true)
	take(loose, true)
	spelled := looseDirs[0]
	if entry, found := m.archive.Lookup(name); found {
		spelled = entry.Path
	}
	return treefs.OpenDir(dirInfo(spelled), entries), nil
}
