package unpack

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/codec"
)

// A Codec says how a payload is encoded.
type Codec uint8

// The codecs that can be read.
const (
	Stored Codec = iota
	Zlib
	Deflate // with no header and no trailer
	Bzip2
)

// decode fills dst exactly from src, which is [Zlib] or [Deflate].
func (c Codec) decode(dst, src []byte) error {
	if c == Zlib {
		return blame(codec.Decode(dst, src))
	}
	f := inflaters.Get().(*inflater)
	defer f.Close()
	// The library's fastest path is for a bytes.Buffer, which it reads without copying.
	f.memory = *bytes.NewBuffer(src)
	_ = f.Reset(&f.memory, nil) // cannot fail
	for s := (stream{f, int64(len(dst))}); ; {
		n, err := s.Read(dst)
		if dst = dst[n:]; errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// A stream decodes a payload and holds it to its declared size. It gives
// [io.EOF] together with the last bytes, once the end has been checked.
type stream struct {
	io.ReadCloser
	unread int64
}

// newStream starts to decode a payload that is not [Stored].
func (e Extent) newStream() *stream {
	switch e.Codec {
	case Zlib:
		return &stream{codec.NewReader(e.storedFrom(0)), e.Size}
	case Bzip2:
		return &stream{io.NopCloser(bzip2.NewReader(e.storedFrom(0))), e.Size}
	}
	f := inflaters.Get().(*inflater)
	f.buffered.Reset(e.storedFrom(0))
	_ = f.Reset(f.buffered, nil) // cannot fail
	return &stream{f, e.Size}
}

func (s *stream) Read(b []byte) (int, error) {
	n, err := s.ReadCloser.Read(b[:min(int64(len(b)), s.unread)])
	s.unread -= int64(n)
	if s.unread == 0 && err == nil {
		if _, err = io.ReadFull(s.ReadCloser, make([]byte, 1)); err == nil {
			return 0, formats.Corruptf("it inflates past its declared size")
		}
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return 0, blame(err)
	case err != nil && s.unread > 0:
		return 0, formats.Corruptf("it ends %d bytes short of its declared size", s.unread)
	}
	return n, err
}

// An inflater is a decoder of [Deflate] that goes back to its pool on Close.
type inflater struct {
	io.Reader
	flate.Resetter
	buffered *bufio.Reader
	memory   bytes.Buffer
}

var inflaters = sync.Pool{New: func() any {
	f := &inflater{buffered: bufio.NewReaderSize(nil, 64<<10)}
	f.Reader = flate.NewReader(&f.memory)
	f.Resetter = f.Reader.(flate.Resetter)
	return f
}}

func (f *inflater) Close() error {
	f.buffered.Reset(nil)
	f.memory = bytes.Buffer{}
	inflaters.Put(f)
	return nil
}

// storedFrom returns the stored bytes after the first skip, as a decoder's input.
func (e Extent) storedFrom(skip int64) io.Reader {
	return io.NewSectionReader(markedArchive{e.Archive}, e.Offset+skip, max(e.StoredSize-skip, 0))
}

// A markedArchive marks its errors, so that [blame] knows them when they come
// back out of a decoder.
type markedArchive struct{ io.ReaderAt }

type archiveError struct{ error }

func (a markedArchive) ReadAt(b []byte, offset int64) (int, error) {
	if err := ReadFull(a.ReaderAt, b, offset); err != nil {
		return 0, archiveError{err}
	}
	return len(b), nil
}

// blame tells a failure to read the archive from bytes that do not decode.
func blame(err error) error {
	var failure archiveError
	if err == nil || errors.As(err, &failure) {
		return failure.error
	}
	return formats.Corruptf("%w", err)
}
