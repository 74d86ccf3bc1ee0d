package mount

import (
	"io"
	"io/fs"
	"iter"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/zip"
	"github.com/rules-pak/rules_pak/internal/treefs"
)

// A Resource is the file that wins at a path. It is a [formats.Source].
type Resource struct {
	// Entry has a Hash and an Offset only for a file of a .fores.
	fores.Entry
	origin origin
}

// An origin is a file of a pack, or a loose one.
type origin interface {
	Open() (io.ReadCloser, error) // the result is an fs.File
	ReadAll(buf []byte) ([]byte, error)
	File() formats.File
}

// String returns the resource's path.
func (r Resource) String() string { return r.Path }

// Open returns the decoded bytes, as [FS.Open] does.
func (r Resource) Open() (io.ReadCloser, error) { return r.origin.Open() }

func (r Resource) openFile() (fs.File, error) {
	stream, err := r.Open()
	if err != nil {
		return nil, err
	}
	return stream.(fs.File), nil
}

// ReadAll returns the decoded and checked bytes, in buf if that is large enough.
func (r Resource) ReadAll(buf []byte) ([]byte, error) { return r.origin.ReadAll(buf) }

// File returns the resource as the input of a writer.
func (r Resource) File() formats.File { return r.origin.File() }

// A layer is one pack of a mount, of any format.
type layer struct {
	name   string
	lookup lookup
	all    iter.Seq[Resource] // in path order
	pack   *fores.Reader      // or nil for another format
}

type lookup func(path string) (Resource, bool)

// layerOf adapts a reader whose files have the type T.
func layerOf[T any](name string, find func(string) (T, bool), all iter.Seq[T], adapt func(T) (Resource, bool)) layer {
	return layer{name: name, lookup: lookupOf(find, adapt), all: func(yield func(Resource) bool) {
		for file := range all {
			if resource, usable := adapt(file); usable && !yield(resource) {
				return
			}
		}
	}}
}

func lookupOf[T any](find func(string) (T, bool), adapt func(T) (Resource, bool)) lookup {
	return func(path string) (Resource, bool) {
		if file, found := find(path); found {
			return adapt(file)
		}
		return Resource{}, false
	}
}

func foresLayer(name string, pack *fores.Reader) layer {
	l := layerOf(name, pack.Lookup, pack.All(), fromFores)
	l.pack = pack
	return l
}

func fromFores(r fores.Resource) (Resource, bool) { return Resource{r.Entry, r}, true }

func zipLayer(name string, archive *zip.Reader) layer {
	return layerOf(name, archive.Lookup, archive.All(), func(m zip.Member) (Resource, bool) {
		entry := fores.Entry{Path: m.Path, Size: m.Size, StoredSize: m.StoredSize}
		if m.Method != zip.Stored {
			entry.Codec = fores.Deflated
		}
		return Resource{entry, m}, !m.IsDir && treefs.ValidPath(m.Path)
	})
}
