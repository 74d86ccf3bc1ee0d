package fores

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/codec"
)

// A payload is an encoded extent of a file: a resource's bytes, or a catalog.
type payload struct {
	file                     io.ReaderAt
	offset, storedSize, size int64
	codec                    Codec
}

func (e Entry) payload(file io.ReaderAt) payload {
	return payload{file, e.Offset, e.StoredSize, e.Size, e.Codec}
}

// maxInflation is the most that deflate can expand: 258 bytes for two bits.
const maxInflation = 1032

// check says why the sizes and the codec cannot belong together.
func (p payload) check() error {
	switch {
	case p.codec != Stored && p.codec != Deflated:
		return fmt.Errorf("has the unknown %v", p.codec)
	case p.size < 0, p.storedSize < 0,
		p.codec == Stored && p.size != p.storedSize,
		p.size/maxInflation > p.storedSize:
		return fmt.Errorf("declares %d bytes, which %d %v bytes cannot give", uint64(p.size), uint64(p.storedSize), p.codec)
	}
	return nil
}

// stored returns the bytes as they lie in the file.
func (p payload) stored() *io.SectionReader {
	return io.NewSectionReader(p.file, p.offset, p.storedSize)
}

// decodesAtOnce reports whether the payload is small, or its declared size is
// so close to the bytes that really exist, that we may allocate for it.
func (p payload) decodesAtOnce() bool {
	const alwaysFine, plausibleRatio, maxStored = 64 << 10, 16, 16 << 20
	return p.storedSize <= maxStored && p.size <= alwaysFine+plausibleRatio*p.storedSize
}

var storedBuffers = sync.Pool{New: func() any { return new([]byte) }}

// decode returns the decoded bytes, in buf if that is large enough.
func (p payload) decode(buf []byte) ([]byte, error) {
	if p.size != int64(int(p.size)) {
		return nil, bytes.ErrTooLarge
	}
	if p.codec == Deflated && !p.decodesAtOnce() {
		return p.decodeGrowing(buf[:0])
	}
	buf = slices.Grow(buf[:0], int(p.size))[:p.size]
	if p.codec == Stored {
		return buf, readAt(p.file, buf, p.offset)
	}
	stored := storedBuffers.Get().(*[]byte)
	defer storedBuffers.Put(stored)
	*stored = slices.Grow((*stored)[:0], int(p.storedSize))[:p.storedSize]
	if err := readAt(p.file, *stored, p.offset); err != nil {
		return nil, err
	}
	return buf, markCorrupt(codec.Decode(buf, *stored))
}

// decodeGrowing allocates only in proportion to what it has really decoded.
func (p payload) decodeGrowing(buf []byte) ([]byte, error) {
	stream := p.open()
	defer stream.Close()
	for {
		if len(buf) == cap(buf) {
			buf = slices.Grow(buf, int(min(stream.unread, 3*int64(len(buf))+64<<10)))
		}
		n, err := stream.Read(buf[len(buf):cap(buf)])
		buf = buf[:len(buf)+n]
		if errors.Is(err, io.EOF) {
			return buf, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// A payloadStream decodes a payload and holds it to its declared size. It
// gives [io.EOF] together with the last bytes, once the end has been checked.
type payloadStream struct {
	decoded io.ReadCloser
	unread  int64
}

func (p payload) open() *payloadStream {
	if p.codec == Stored {
		return &payloadStream{io.NopCloser(p.stored()), p.size}
	}
	return &payloadStream{codec.NewReader(p.stored()), p.size}
}

func (s *payloadStream) Read(b []byte) (int, error) {
	n, err := s.decoded.Read(b[:min(int64(len(b)), s.unread)])
	s.unread -= int64(n)
	if s.unread == 0 && err == nil {
		if _, err = io.ReadFull(s.decoded, make([]byte, 1)); err == nil {
			return 0, formats.Corruptf("it inflates past its declared size")
		}
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return 0, markCorrupt(err)
	case err != nil && s.unread > 0:
		return 0, formats.Corruptf("it ends %d bytes short of its declared size", s.unread)
	}
	return n, err
}

func (s *payloadStream) Close() error { return s.decoded.Close() }

// markCorrupt tells a bad zlib stream from a failure to read it.
func markCorrupt(err error) error {
	if errors.Is(err, codec.ErrStream) {
		return formats.Corruptf("%w", err)
	}
	return err
}
