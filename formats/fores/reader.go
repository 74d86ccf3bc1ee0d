package fores

import (
	"io"
	"io/fs"
	"iter"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/treefs"
)

// A Reader gives access to the resources of a pack. It is an [fs.FS] whose
// lookups are case-sensitive, and it is safe for concurrent use. Its files are
// an [io.Seeker], and stored ones also an [io.ReaderAt].
type Reader struct {
	base     io.ReaderAt
	baseSize int64
	header   header
	catalog  catalog // of the patch's commit, if there is one
	modTime  time.Time
	patch    patchFile
	alone    *Reader // the base of a pair
}

var _ fs.ReadFileFS = (*Reader)(nil)

// NewReader opens the base pack that fills the first size bytes of file. It
// checks the header and the catalog, and reads no payload. If file has a Stat
// method, as [os.File] does, every resource reports its modification time.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	h, err := readHeader(file, size)
	if err != nil {
		return nil, err
	}
	c, err := readCatalog(file, h.catalog, h.data())
	if err != nil {
		return nil, err
	}
	return &Reader{base: file, baseSize: size, header: h, catalog: c, modTime: modTimeOf(file)}, nil
}

func modTimeOf(file io.ReaderAt) time.Time {
	if file, ok := file.(interface{ Stat() (fs.FileInfo, error) }); ok {
		if info, err := file.Stat(); err == nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}

// PackHash identifies the bytes of the base. Recompressing changes it.
func (r *Reader) PackHash() uint64 { return r.header.packHash }

// ContentHash identifies the paths and their contents, however they are stored.
func (r *Reader) ContentHash() uint64 {
	if r.patch.Committed > 0 {
		return r.patch.commit.catalog.contentHash
	}
	return r.header.catalog.contentHash
}

// BaseSize returns the size of the base's file.
func (r *Reader) BaseSize() int64 { return r.baseSize }

// Len returns the number of resources.
func (r *Reader) Len() int { return r.catalog.count }

// At returns resource number i, in path order.
func (r *Reader) At(i int) Resource { return r.withFile(r.catalog.entry(i)) }

func (r *Reader) withFile(entry Entry) Resource {
	if entry.InPatch {
		return Resource{entry, r.patch.file, r.modTime}
	}
	return Resource{entry, r.base, r.modTime}
}

// All yields the resources in path order.
func (r *Reader) All() iter.Seq[Resource] {
	return func(yield func(Resource) bool) {
		for i := range r.Len() {
			if !yield(r.At(i)) {
				return
			}
		}
	}
}

// Files lists the resources in path order, as input for a writer.
func (r *Reader) Files() []formats.File {
	files := make([]formats.File, r.Len())
	for i := range files {
		files[i] = r.At(i).File()
	}
	return files
}

// Lookup finds the resource at path.
func (r *Reader) Lookup(path string) (Resource, bool) {
	if i, found := r.catalog.paths().Find(path); found {
		return r.At(i), true
	}
	return Resource{}, false
}

// Open implements [fs.FS].
func (r *Reader) Open(name string) (fs.File, error) {
	if resource, found := r.Lookup(name); found {
		return resource.packed().Open(), nil
	}
	return r.catalog.paths().OpenDir(name, r.modTime, func(i int) treefs.Info { return r.At(i).info() })
}

// ReadFile implements [fs.ReadFileFS].
func (r *Reader) ReadFile(name string) ([]byte, error) {
	if resource, found := r.Lookup(name); found {
		return resource.ReadAll(nil)
	}
	// The wrapper hides this method, so fs.ReadFile calls Open and gives its error.
	return fs.ReadFile(struct{ fs.FS }{r}, name)
}
