package fores

import (
	"io"
	"io/fs"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/fnv"
	"github.com/rules-pak/rules_pak/internal/treefs"
	"github.com/rules-pak/rules_pak/internal/unpack"
)

var fileHash = unpack.Hash{Start: fnv.Start, Update: fnv.Update}

// A Resource is an entry together with the file that holds it. As a
// [formats.Source] it gives the decoded bytes; [Link] copies them undecoded.
type Resource struct {
	Entry
	file    io.ReaderAt
	modTime time.Time
}

// String returns the resource's path.
func (r Resource) String() string { return r.Path }

// File returns the resource as the input of a writer.
func (r Resource) File() formats.File {
	return formats.File{Path: r.Path, Size: r.Size, ModTime: r.modTime, Source: r}
}

// Open returns a stream of the decoded bytes. If their size or hash is wrong,
// the read that would give the last of them fails instead. The stream is also an
// [fs.File] and an [io.Seeker], and for a stored resource an [io.ReaderAt].
func (r Resource) Open() (io.ReadCloser, error) { return r.packed().Open(), nil }

// ReadAll returns the decoded and checked bytes, in buf if that is large enough.
func (r Resource) ReadAll(buf []byte) ([]byte, error) { return r.packed().ReadAll(buf) }

func (r Resource) packed() unpack.File {
	return unpack.File{Extent: r.payload(r.file).extent(), Path: r.Path, ModTime: r.modTime, Hash: &fileHash, Sum: r.Hash}
}

// Equal compares the bytes of two resources. Payloads that are stored alike are
// not decoded, and so not checked.
func (r Resource) Equal(other Resource) (bool, error) {
	if r.contentID() != other.contentID() {
		return false, nil
	}
	if r.fingerprint() == other.fingerprint() {
		if equal, err := content.Equal(r.payload(r.file).stored(), other.payload(other.file).stored()); equal || err != nil {
			return equal, err
		}
	}
	return content.EqualSources(r, other)
}

func (r Resource) readError(err error) error {
	return &fs.PathError{Op: "read", Path: r.Path, Err: err}
}

func (r Resource) info() treefs.Info { return treefs.FileInfo(r.Path, r.Size, r.modTime) }

type openResource = unpack.Reader

func (r Resource) open() *openResource { return r.packed().NewReader() }
