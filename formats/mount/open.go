package mount

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/atomicfile"
	"github.com/rules-pak/rules_pak/internal/locked"
	"github.com/rules-pak/rules_pak/internal/packfile"
)

// Config is a game's list of packs and of the folders that hold them.
type Config struct {
	// Packs are names without an extension. Later packs win.
	Packs []string
	// Dirs are searched from the last to the first for each pack's base. The
	// last is the writable one, which holds the patches and the index.
	Dirs []string
	// Embedded is mounted wherever Packs has the name [fores.Embedded].
	Embedded *fores.Reader
}

// Open mounts an installed game.
//
// Like the engine, it may write to the last folder. It restores a base of which
// an interrupted update left only the backup. If the index is missing, stale or
// damaged, it mounts the packs directly and tries to write a new one.
func Open(config Config) (*FS, error) {
	if len(config.Dirs) == 0 {
		return nil, errors.New("mount: Config.Dirs is empty; to mount packs in memory, use New")
	}
	packs := new(packfile.Packs)
	for _, name := range config.Packs {
		if err := config.add(packs, name); err != nil {
			_ = packs.Close()
			return nil, err
		}
	}
	m := New(packs.List...)
	m.files = packs
	if covered := len(fores.Indexed(config.Packs)); covered > 0 {
		if m.index = loadIndex(config.writable(), m.packs); m.index != nil {
			m.direct = m.packs[:len(m.packs)-covered]
		}
	}
	return m, nil
}

func (c Config) writable() string { return c.Dirs[len(c.Dirs)-1] }

func (c Config) add(packs *packfile.Packs, name string) error {
	if name == fores.Embedded {
		if c.Embedded == nil {
			return errors.New("mount: Config.Packs names Embedded, and Config.Embedded is nil")
		}
		packs.List = append(packs.List, fores.Pack{Name: name, Reader: c.Embedded})
		return nil
	}
	if err := fores.CheckPackName(name); err != nil {
		return err
	}
	if base := filepath.Join(c.writable(), name+fores.Ext); packfile.NeedsRestoring(base) {
		dir, err := locked.Open(c.writable())
		if err != nil {
			return err
		}
		if err := errors.Join(packfile.Restore(dir, base), dir.Close()); err != nil {
			return err
		}
	}
	return packs.AddInstalled(c.Dirs, name)
}

// loadIndex returns the index in dir if it is fresh. It is only a cache, so no
// failure matters, and replacing it needs neither the lock nor a sync.
func loadIndex(dir string, packs []fores.Pack) *fores.Index {
	path := filepath.Join(dir, fores.IndexName)
	if file, err := packfile.ReadIndex(path); err == nil {
		if index, err := file.Over(packs); err == nil {
			return index
		}
	}
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		_ = atomicfile.Write(path, func(out *os.File) error { return fores.WriteIndex(out, packs, fores.DefaultCompression()) })
	}
	return nil
}

// A Pack is a single pack whose files are open.
type Pack struct {
	*fores.Reader
	io.Closer
}

// OpenPack opens the base at path, through the patch beside it if there is one.
func OpenPack(path string) (*Pack, error) { return OpenPair(path, fores.PatchPath(path)) }

// OpenPair opens a base through a patch that lies elsewhere. If patch is empty
// or names no file, the base alone is the view.
func OpenPair(base, patch string) (*Pack, error) {
	pair, err := packfile.OpenPair(base, patch)
	if err != nil {
		return nil, err
	}
	return &Pack{pair.Reader, pair}, nil
}
