// Package mount loads an installed game's archives as its engine does, as one
// [fs.FS].
//
// [Open] mounts the ordered .fores packs of an FOnline game, and [New] packs
// that are in memory. [OpenPack] opens a single one, and [OpenVFS] a Pathologic
// archive with its loose files.
//
// Any path can lead into an APK, as in game.apk!/assets/Art.fores, if the entry
// is stored and not encrypted.
package mount

import (
	"errors"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/treefs"
)

// An FS is the view of ordered packs, in which later ones win. It is safe for
// concurrent use, and updates to the files on disk do not change it.
type FS struct {
	packs   []fores.Pack
	index   *fores.Index // or nil
	direct  []fores.Pack // those that the index does not cover
	files   []*Pack      // those that Open opened
	winners func() []fores.Resource
}

var _ fs.ReadFileFS = (*FS)(nil)

// New mounts packs that are open already, with no index.
func New(packs ...fores.Pack) *FS {
	packs = slices.Clone(packs)
	m := &FS{packs: packs, direct: packs}
	// Only folders need this, and most games never open one.
	m.winners = sync.OnceValue(func() (winners []fores.Resource) {
		for _, resource := range m.All() {
			winners = append(winners, resource)
		}
		slices.SortFunc(winners, func(a, b fores.Resource) int { return strings.Compare(a.Path, b.Path) })
		return winners
	})
	return m
}

// Indexed reports whether lookups go through an index.
func (m *FS) Indexed() bool { return m.index != nil }

// Lookup finds the resource that wins at path.
func (m *FS) Lookup(path string) (fores.Resource, bool) {
	if m.index != nil {
		if resource, found := m.index.Lookup(path); found {
			return resource, true
		}
	}
	for _, pack := range slices.Backward(m.direct) {
		if resource, found := pack.Lookup(path); found {
			return resource, true
		}
	}
	return fores.Resource{}, false
}

// All yields each resource that wins, with the name of its pack, in the
// engine's order: by pack, last first, then by path.
func (m *FS) All() iter.Seq2[string, fores.Resource] {
	return func(yield func(string, fores.Resource) bool) {
		seen := map[string]bool{}
		for _, pack := range slices.Backward(m.packs) {
			for resource := range pack.All() {
				if !seen[resource.Path] && !yield(pack.Name, resource) {
					return
				}
				seen[resource.Path] = true
			}
		}
	}
}

// Open implements [fs.FS].
func (m *FS) Open(name string) (fs.File, error) {
	if resource, found := m.Lookup(name); found {
		return resource.OpenFile(), nil
	}
	winners := m.winners()
	paths := treefs.Sorted{Len: len(winners), Path: func(i int) string { return winners[i].Path }}
	return paths.OpenDir(name, time.Time{}, func(i int) treefs.Info {
		file := winners[i].File()
		return treefs.FileInfo(file.Path, file.Size, file.ModTime)
	})
}

// ReadFile implements [fs.ReadFileFS].
func (m *FS) ReadFile(name string) ([]byte, error) {
	if resource, found := m.Lookup(name); found {
		return resource.ReadAll(nil)
	}
	// Hiding this method leaves the right error to the general code.
	return fs.ReadFile(struct{ fs.FS }{m}, name)
}

// Close closes the files that [Open] opened.
func (m *FS) Close() (err error) {
	for _, pack := range m.files {
		err = errors.Join(err, pack.Close())
	}
	return err
}
