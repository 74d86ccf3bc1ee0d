// Package unpack reads the bytes of one file of an archive, of any format:
// whole, or as an open file that can seek.
package unpack

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
)

// MaxInflation is the most that deflate can expand: 258 bytes for two bits.
const MaxInflation = 1032

// An Extent is where a payload lies in an archive, and how it is encoded.
type Extent struct {
	Archive            io.ReaderAt
	Offset, StoredSize int64
	Size               int64 // decoded
	Codec              Codec
}

// ReadFull fills b from an extent that the archive had when it was opened. An
// early end therefore means that it was cut since.
func ReadFull(archive io.ReaderAt, b []byte, offset int64) error {
	n, err := archive.ReadAt(b, offset)
	switch {
	case n == len(b):
		return nil
	case errors.Is(err, io.EOF):
		return formats.Corruptf("the file ends early, at %d", offset+int64(n))
	}
	return err
}

// decodesAtOnce reports whether the payload is small, or its declared size is
// so close to the bytes that really exist, that we may allocate for it.
func (e Extent) decodesAtOnce() bool {
	const alwaysFine, plausibleRatio, maxStored = 64 << 10, 16, 16 << 20
	return e.Codec == Stored ||
		e.Codec != Bzip2 && e.StoredSize <= maxStored && e.Size <= alwaysFine+plausibleRatio*e.StoredSize
}

var storedBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Decode returns the decoded bytes, in buf if that is large enough.
func (e Extent) Decode(buf []byte) ([]byte, error) {
	if e.Size != int64(int(e.Size)) {
		return nil, bytes.ErrTooLarge
	}
	if !e.decodesAtOnce() {
		return e.decodeGrowing(buf[:0])
	}
	buf = slices.Grow(buf[:0], int(e.Size))[:e.Size]
	if e.Codec == Stored {
		return buf, ReadFull(e.Archive, buf, e.Offset)
	}
	stored := storedBuffers.Get().(*[]byte)
	defer storedBuffers.Put(stored)
	*stored = slices.Grow((*stored)[:0], int(e.StoredSize))[:e.StoredSize]
	if err := ReadFull(e.Archive, *stored, e.Offset); err != nil {
		return nil, err
	}
	return buf, e.Codec.decode(buf, *stored)
}

// decodeGrowing allocates only in proportion to what it has really decoded.
func (e Extent) decodeGrowing(buf []byte) ([]byte, error) {
	s := e.newStream()
	defer s.Close()
	for {
		if len(buf) == cap(buf) {
			buf = slices.Grow(buf, int(min(s.unread, 3*int64(len(buf))+64<<10)))
		}
		n, err := s.Read(buf[len(buf):cap(buf)])
		buf = buf[:len(buf)+n]
		if errors.Is(err, io.EOF) {
			return buf, nil
		}
		if err != nil {
			return nil, err
		}
	}
}
