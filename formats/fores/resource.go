package fores

import (
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/fnv"
	"github.com/rules-pak/rules_pak/internal/treefs"
)

var errContentHash = formats.Corruptf("the content does not match its hash")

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
// the read that would give the last of them fails instead.
func (r Resource) Open() (io.ReadCloser, error) { return r.open(), nil }

// OpenFile is [Resource.Open] for an [fs.FS].
func (r Resource) OpenFile() fs.File { return r.open() }

// ReadAll returns the decoded and checked bytes, in buf if that is large enough.
func (r Resource) ReadAll(buf []byte) ([]byte, error) {
	data, err := r.payload(r.file).decode(buf)
	if err == nil && fnv.Sum(data) != r.Hash {
		err = errContentHash
	}
	if err != nil {
		return nil, r.readError(err)
	}
	return data, nil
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

func (r Resource) open() *openResource { return &openResource{resource: r, hash: fnv.Start} }

type openResource struct {
	resource Resource
	stream   *payloadStream // made by the first read that needs it
	hash     uint64
	err      error
}

func (f *openResource) Stat() (fs.FileInfo, error) { return f.resource.info(), nil }

func (f *openResource) Read(b []byte) (n int, err error) {
	if f.err == nil {
		n, f.err = f.read(b)
	}
	return n, f.err
}

func (f *openResource) read(b []byte) (int, error) {
	if f.stream == nil {
		whole := f.resource.payload(f.resource.file)
		// Decoding straight into the caller's buffer saves a stream and a copy.
		if int64(len(b)) >= whole.size && whole.decodesAtOnce() {
			data, err := f.resource.ReadAll(b)
			if err != nil {
				return 0, err
			}
			return len(data), io.EOF
		}
		f.stream = whole.open()
	}
	n, err := f.stream.Read(b)
	f.hash = fnv.Update(f.hash, b[:n])
	if errors.Is(err, io.EOF) && f.hash != f.resource.Hash {
		err = errContentHash
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, f.resource.readError(err)
	}
	return n, err
}

func (f *openResource) Close() error {
	stream := f.stream
	f.stream, f.err = nil, f.resource.readError(fs.ErrClosed)
	if stream == nil {
		return nil
	}
	return stream.Close()
}
