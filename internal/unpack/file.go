package unpack

import (
	"errors"
	"io"
	"io/fs"
	"sync"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/treefs"
)

// A File is a payload with all that its archive says about it.
type File struct {
	Extent
	Path    string
	ModTime time.Time
	Hash    *Hash // nil if the format has none
	Sum     uint64
}

// A Hash is a kind of checksum.
type Hash struct {
	Start  uint64
	Update func(sum uint64, data []byte) uint64
}

var errSum = formats.Corruptf("the content does not match its hash")

// ReadAll returns the decoded and checked bytes, in buf if that is large enough.
func (f File) ReadAll(buf []byte) ([]byte, error) {
	data, err := f.Decode(buf)
	if err == nil && f.Hash != nil && f.Hash.Update(f.Hash.Start, data) != f.Sum {
		err = errSum
	}
	if err != nil {
		return nil, f.failed("read", err)
	}
	return data, nil
}

func (f File) failed(op string, err error) error {
	return &fs.PathError{Op: op, Path: f.Path, Err: err}
}

// Open returns a [*Reader], which for a stored file is also an [io.ReaderAt].
func (f File) Open() fs.File {
	if f.Codec == Stored {
		return storedReader{f.NewReader()}
	}
	return f.NewReader()
}

// NewReader opens the file. It reads nothing yet.
func (f File) NewReader() *Reader {
	r := &Reader{file: f}
	if f.Hash != nil {
		r.sum = f.Hash.Start
	}
	return r
}

// A Reader is an open file, and an [io.Seeker].
//
// If the size or the checksum is wrong, the read that would give the last byte
// fails instead. That check is lost only if a seek skips part of a stored file. A
// compressed file decodes and sums what a seek skips.
type Reader struct {
	file     File
	position int64
	closed   bool

	sum    uint64
	summed int64 // how many of the file's first bytes sum covers

	stream      *stream     // made by the first read that needs it
	checkpoints checkpoints // recorded from the first seek on
}

// Stat implements [fs.File].
func (r *Reader) Stat() (fs.FileInfo, error) {
	return treefs.FileInfo(r.file.Path, r.file.Size, r.file.ModTime), nil
}

// Seek implements [io.Seeker]. It leaves the work to the next read.
func (r *Reader) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekStart:
	case io.SeekCurrent:
		offset += r.position
	case io.SeekEnd:
		offset += r.file.Size
	default:
		offset = -1
	}
	if err := r.usable(offset); err != nil {
		return 0, r.file.failed("seek", err)
	}
	r.position = offset
	return offset, nil
}

func (r *Reader) usable(offset int64) error {
	switch {
	case r.closed:
		return fs.ErrClosed
	case offset < 0:
		return fs.ErrInvalid
	}
	return nil
}

// Read implements [io.Reader]. It gives [io.EOF] together with the last bytes.
func (r *Reader) Read(b []byte) (n int, err error) {
	f := &r.file
	switch {
	case r.closed:
		err = fs.ErrClosed
	case r.position > 0 && r.position >= f.Size:
		return 0, io.EOF
	case f.Codec == Stored:
		n = int(min(int64(len(b)), f.Size-r.position))
		err = ReadFull(f.Archive, b[:n], f.Offset+r.position)
	case r.position == 0 && int64(len(b)) >= f.Size && f.decodesAtOnce():
		// Decoding straight into the caller's buffer saves a stream and a copy.
		n = int(f.Size)
		_, err = f.Decode(b)
	default:
		n, err = r.decode(b)
	}
	if err == nil {
		err = r.check(b[:n], r.position)
	}
	if err != nil {
		r.dropStream()
		return 0, f.failed("read", err)
	}
	if r.position += int64(n); r.position == f.Size {
		return n, io.EOF
	}
	return n, nil
}

// check extends the sum by what data, which lies at offset, adds to it.
func (r *Reader) check(data []byte, offset int64) error {
	end := offset + int64(len(data))
	if r.file.Hash == nil || r.summed < offset || r.summed > end {
		return nil
	}
	sum := r.file.Hash.Update(r.sum, data[r.summed-offset:])
	if end == r.file.Size && sum != r.file.Sum {
		return errSum
	}
	r.sum, r.summed = sum, end
	return nil
}

// decode moves the stream to the position, and reads from it.
func (r *Reader) decode(b []byte) (int, error) {
	if r.stream == nil && r.position == 0 {
		r.stream = r.file.newStream()
	}
	if r.stream == nil || r.streamAt() != r.position {
		if err := r.moveStream(); err != nil {
			return 0, err
		}
	}
	n, err := r.stream.Read(b)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

func (r *Reader) streamAt() int64 { return r.file.Size - r.stream.unread }

type skipBuffer [32 << 10]byte

var skipBuffers = sync.Pool{New: func() any { return new(skipBuffer) }}

func (r *Reader) moveStream() error {
	// Resuming after the bytes that are summed so far would leave a gap in the sum.
	from := r.checkpoints.before(min(r.position, r.summed))
	if r.stream == nil || r.streamAt() > r.position || r.streamAt() < from.UncompressedOffset {
		r.dropStream()
		r.stream = r.checkpoints.resume(r.file.Extent, from)
	}
	buf := skipBuffers.Get().(*skipBuffer)
	defer skipBuffers.Put(buf)
	for at := r.streamAt(); at < r.position; at = r.streamAt() {
		n, err := r.stream.Read(buf[:min(int64(len(buf)), r.position-at)])
		if err == nil {
			err = r.check(buf[:n], at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) dropStream() {
	if r.stream != nil {
		_ = r.stream.Close() // only frees its buffers
		r.stream = nil
	}
}

// Close implements [fs.File].
func (r *Reader) Close() error {
	r.dropStream()
	r.closed, r.checkpoints = true, nil
	return nil
}

type storedReader struct{ *Reader }

// ReadAt implements [io.ReaderAt]. It checks no sum.
func (r storedReader) ReadAt(b []byte, offset int64) (int, error) {
	f := &r.file
	n := int(max(0, min(int64(len(b)), f.Size-offset)))
	err := r.usable(offset)
	if err == nil && n > 0 {
		err = ReadFull(f.Archive, b[:n], f.Offset+offset)
	}
	switch {
	case err != nil:
		return 0, f.failed("read", err)
	case n < len(b):
		return n, io.EOF
	}
	return n, nil
}
