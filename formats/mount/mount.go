// Package mount loads an installed game's archives as its engine does, as one
// [fs.FS]. Every file is an [io.Seeker], and a stored one also an [io.ReaderAt].
//
// [Open] mounts ordered .fores and ZIP packs, and [New] packs that are in
// memory. [OpenPack] opens a single .fores, and [OpenVFS] a Pathologic archive
// with its loose files.
//
// Any path can lead into an APK, as in game.apk!/assets/Art.fores, if the entry
// is stored and not encrypted.
package mount

import (
	"errors"
	"io"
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
// concurrent use, and updates to the packs on disk do not change it.
type FS struct {
	packs   *stack
	loose   *looseFolder // or nil
	indexed bool
	files   []io.Closer // those that Open opened
}

var _ fs.ReadFileFS = (*FS)(nil)

// New mounts packs that are open already, with no index.
func New(packs ...fores.Pack) *FS {
	m := &FS{packs: newStack()}
	for _, pack := range packs {
		m.packs.push(foresLayer(pack.Name, pack.Reader))
	}
	return m
}

// Indexed reports whether lookups go through an index.
func (m *FS) Indexed() bool { return m.indexed }

// Lookup finds the resource that wins at path.
func (m *FS) Lookup(path string) (Resource, bool) {
	if m.loose != nil {
		if resource, found := m.loose.resource(path); found {
			return resource, true
		}
	}
	return m.packs.lookup(path)
}

// All yields each resource that wins, with the name of its pack, in the
// engine's order: by pack, last first, then by path. Loose files come before
// them all, with an empty name.
func (m *FS) All() iter.Seq2[string, Resource] {
	if m.loose == nil {
		return winners(m.packs.layers)
	}
	return winners(append(slices.Clip(m.packs.layers), layer{all: m.loose.resources}))
}

// Open implements [fs.FS].
func (m *FS) Open(name string) (fs.File, error) {
	if m.loose != nil {
		return m.loose.openOver(m.packs, name)
	}
	return m.packs.Open(name)
}

// ReadFile implements [fs.ReadFileFS].
func (m *FS) ReadFile(name string) ([]byte, error) {
	if resource, found := m.Lookup(name); found {
		return resource.ReadAll(nil)
	}
	// The wrapper hides this method, so fs.ReadFile calls Open and gives its error.
	return fs.ReadFile(struct{ fs.FS }{m}, name)
}

// Close closes the files that [Open] opened.
func (m *FS) Close() (err error) {
	for _, file := range m.files {
		err = errors.Join(err, file.Close())
	}
	return err
}

// A stack is the packs of a mount, without its loose files.
type stack struct {
	layers []layer
	// lookups has one function for each layer, or one for all that an index covers.
	lookups []lookup
	// sorted is made on demand: only folders need it, and most games never open one.
	sorted func() []Resource
}

func newStack() *stack {
	s := new(stack)
	s.sorted = sync.OnceValue(func() (sorted []Resource) {
		for _, resource := range winners(s.layers) {
			sorted = append(sorted, resource)
		}
		slices.SortFunc(sorted, func(a, b Resource) int { return strings.Compare(a.Path, b.Path) })
		return sorted
	})
	return s
}

func (s *stack) push(l layer) { s.layers, s.lookups = append(s.layers, l), append(s.lookups, l.lookup) }

func (s *stack) lookup(path string) (Resource, bool) {
	for _, lookup := range slices.Backward(s.lookups) {
		if resource, found := lookup(path); found {
			return resource, true
		}
	}
	return Resource{}, false
}

func (s *stack) Open(name string) (fs.File, error) {
	if resource, found := s.lookup(name); found {
		return resource.openFile()
	}
	sorted := s.sorted()
	paths := treefs.Sorted{Len: len(sorted), Path: func(i int) string { return sorted[i].Path }}
	return paths.OpenDir(name, time.Time{}, func(i int) treefs.Info {
		file := sorted[i].File()
		return treefs.FileInfo(file.Path, file.Size, file.ModTime)
	})
}

func winners(layers []layer) iter.Seq2[string, Resource] {
	return func(yield func(string, Resource) bool) {
		seen := map[string]bool{}
		for _, l := range slices.Backward(layers) {
			for resource := range l.all {
				if !seen[resource.Path] && !yield(l.name, resource) {
					return
				}
				seen[resource.Path] = true
			}
		}
	}
}
