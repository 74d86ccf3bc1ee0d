package mount

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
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
	var packs []fores.Pack
	opened := new(FS)
	for _, name := range config.Packs {
		pack, err := config.open(name)
		if err != nil {
			_ = opened.Close()
			return nil, err
		}
		packs, opened.files = append(packs, fores.Pack{Name: name, Reader: pack.Reader}), append(opened.files, pack)
	}
	m := New(packs...)
	m.files = opened.files
	if covered := len(fores.Indexed(config.Packs)); covered > 0 {
		if m.index = loadIndex(config.writable(), m.packs); m.index != nil {
			m.direct = m.packs[:len(m.packs)-covered]
		}
	}
	return m, nil
}

func (c Config) writable() string { return c.Dirs[len(c.Dirs)-1] }

func (c Config) open(name string) (*Pack, error) {
	if name == fores.Embedded {
		if c.Embedded == nil {
			return nil, errors.New("mount: Config.Packs names Embedded, and Config.Embedded is nil")
		}
		return &Pack{Reader: c.Embedded}, nil
	}
	if err := fores.CheckPackName(name); err != nil {
		return nil, err
	}
	if base := filepath.Join(c.writable(), name+fores.Ext); gamedir.NeedsRestoring(base) {
		dir, err := disk.Lock(c.writable())
		if err != nil {
			return nil, err
		}
		if err := errors.Join(gamedir.Restore(dir, base), dir.Close()); err != nil {
			return nil, err
		}
	}
	return gamedir.Installed(c.Dirs)(name)
}

// loadIndex returns the index in dir if it is fresh. It is only a cache, so no
// failure matters, and replacing it needs neither the lock nor a sync.
func loadIndex(dir string, packs []fores.Pack) *fores.Index {
	path := filepath.Join(dir, fores.IndexName)
	if file, err := gamedir.ReadIndex(path); err == nil {
		if index, err := file.Over(packs); err == nil {
			return index
		}
	}
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		_ = disk.Write(path, func(out disk.File) error { return fores.WriteIndex(out, packs, fores.DefaultCompression()) })
	}
	return nil
}

// A Pack is a single pack whose files are open. It embeds a [*fores.Reader], and
// has a Close method.
type Pack = gamedir.Pair

// OpenPack opens the base at path, through the patch beside it if there is one.
func OpenPack(path string) (*Pack, error) { return OpenPair(path, fores.PatchPath(path)) }

// OpenPair opens a base through a patch that lies elsewhere. If patch is empty
// or names no file, the base alone is the view.
func OpenPair(base, patch string) (*Pack, error) { return gamedir.OpenPair(base, patch) }
