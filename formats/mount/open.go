package mount

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/zip"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// Config is a game's list of packs and of the folders that hold them.
type Config struct {
	// Packs are "Art" for Art.fores, and the whole name of a ZIP, such as
	// "Mod.zip". A name may lead into a folder. Later packs win.
	Packs []string
	// Dirs are searched from the last to the first for each pack. The last is
	// the writable one, which holds the patches and the index.
	Dirs []string
	// Embedded is a [*zip.Reader] or a [*fores.Reader]. It is mounted wherever
	// Packs has the name [fores.Embedded].
	Embedded fs.FS
	// Loose is a folder whose files win over all packs, from the moment they
	// exist. It need not exist itself. No request leaves it, not even by a link.
	Loose string
	// WriteIndex has Open write a new index, as the engine does, if that is
	// missing, stale or damaged. A failure to do so is no error.
	WriteIndex bool
}

// Open mounts an installed game. It changes no file, unless [Config.WriteIndex]
// is set. If an interrupted update left only the .fobackup of a base, that is
// read where it lies.
func Open(config Config) (*FS, error) {
	if len(config.Dirs) == 0 {
		return nil, errors.New("mount: Config.Dirs is empty; to mount packs in memory, use New")
	}
	m := New()
	if config.Loose != "" {
		path, err := filepath.Abs(config.Loose)
		if err != nil {
			return nil, err
		}
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return nil, fmt.Errorf("mount: Config.Loose must be a folder, and %s is not", path)
		}
		m.loose = newLooseFolder(path, keepCase)
	}
	for _, name := range config.Packs {
		l, err := m.open(config, name)
		if err != nil {
			_ = m.Close()
			return nil, err
		}
		m.packs.push(l)
	}
	m.useIndex(config)
	return m, nil
}

func (m *FS) open(config Config, name string) (layer, error) {
	if name == fores.Embedded {
		return embeddedLayer(config.Embedded)
	}
	pair, err := gamedir.Installed(config.Dirs)(name)
	switch extension := filepath.Ext(name); {
	case err == nil:
		m.files = append(m.files, pair)
		return foresLayer(name, pair.Reader), nil
	case !errors.Is(err, fs.ErrNotExist):
		return layer{}, err
	case extension == "" || extension == fores.Ext:
		return layer{}, fmt.Errorf("%w; Config.Packs names a .fores without its extension, and a ZIP with it", err)
	}
	return m.openZIP(config.Dirs, name)
}

func (m *FS) openZIP(dirs []string, name string) (layer, error) {
	file, err := gamedir.OpenLast(dirs, name)
	if err != nil {
		return layer{}, err
	}
	m.files = append(m.files, file)
	archive, err := zip.NewReader(file, file.Size(), zip.ReadOptions{})
	if err != nil {
		if strings.EqualFold(filepath.Ext(name), ".vfs") {
			err = errors.New("a .vfs is mounted by itself, with OpenVFS")
		}
		return layer{}, fmt.Errorf("%s: %w", file.Path, err)
	}
	if err := archive.CheckNames(); err != nil {
		return layer{}, fmt.Errorf(`%s: %w; rewrite it with "packer convert --encoding"`, file.Path, err)
	}
	return zipLayer(name, archive), nil
}

func embeddedLayer(embedded fs.FS) (layer, error) {
	if archive, _ := embedded.(*zip.Reader); archive != nil {
		return zipLayer(fores.Embedded, archive), archive.CheckNames()
	}
	if pack, _ := embedded.(*fores.Reader); pack != nil {
		return foresLayer(fores.Embedded, pack), nil
	}
	return layer{}, errors.New("mount: Config.Packs names Embedded, so Config.Embedded must be a reader from formats/zip or formats/fores")
}

// useIndex replaces the lookups of the packs that the index covers by one lookup
// in the index, if that is fresh. The index is only a cache, so failures are
// ignored, and writing it needs neither the lock nor a sync.
func (m *FS) useIndex(config Config) {
	layers := m.packs.layers
	var packs []fores.Pack
	end := 0
	for i := len(layers) - len(fores.Indexed(config.Packs)); i < len(layers); i++ {
		if layers[i].pack == nil {
			continue
		}
		if len(packs) > 0 && i != end {
			return // a ZIP lies between two .fores, and the index cannot keep it in its place
		}
		packs, end = append(packs, fores.Pack{Name: layers[i].name, Reader: layers[i].pack}), i+1
	}
	if len(packs) == 0 {
		return
	}
	dir := config.Dirs[len(config.Dirs)-1]
	path := filepath.Join(dir, fores.IndexName)
	if file, err := gamedir.ReadIndex(path); err == nil {
		if index, err := file.Over(packs); err == nil {
			m.packs.lookups, m.indexed = slices.Replace(m.packs.lookups, end-len(packs), end, lookupOf(index.Lookup, fromFores)), true
			return
		}
	}
	if info, err := os.Stat(dir); config.WriteIndex && err == nil && info.IsDir() {
		_ = disk.Write(path, func(out disk.File) error { return fores.WriteIndex(out, packs, fores.DefaultCompression()) })
	}
}
