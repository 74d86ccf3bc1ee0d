package codec

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/klauspost/compress/flate"
)

// ErrStream marks data that is not exactly one whole zlib stream.
var ErrStream = errors.New("bad zlib stream")

var (
	errCutShort = fmt.Errorf("%w: it is cut short", ErrStream)
	errHeader   = fmt.Errorf("%w: wrong header", ErrStream)
	errChecksum = fmt.Errorf("%w: wrong checksum", ErrStream)
	errTrailing = fmt.Errorf("%w: bytes follow its end", ErrStream)
	errTooShort = fmt.Errorf("%w: it holds fewer bytes than declared", ErrStream)
	errTooLong  = fmt.Errorf("%w: it holds more bytes than declared", ErrStream)
)

// NewReader returns the decoded bytes of r, which must hold one zlib stream
// and nothing else. Errors of r come back as they are; all others wrap
// [ErrStream]. Close frees the reader's buffers for reuse and leaves r open.
func NewReader(r io.Reader) io.ReadCloser {
	d := decoders.Get().(*decoder)
	if d.buffered == nil {
		d.buffered = bufio.NewReaderSize(nil, 64<<10)
	}
	d.source.Reader = r
	d.buffered.Reset(&d.source)
	d.start(d.buffered)
	return &reader{d}
}

// Decode decodes src, one zlib stream, which must fill dst exactly. Its errors
// wrap [ErrStream].
func Decode(dst, src []byte) error {
	d := decoders.Get().(*decoder)
	defer d.release()
	// Of all readers, the inflater works in place on a bytes.Buffer alone.
	d.memory = *bytes.NewBuffer(src)
	d.start(&d.memory)
	for len(dst) > 0 && d.err == nil {
		dst = dst[d.read(dst):]
	}
	for d.err == nil {
		if d.read(d.scratch[:1]) > 0 {
			return errTooLong
		}
	}
	switch {
	case !errors.Is(d.err, io.EOF):
		return d.err
	case len(dst) > 0:
		return errTooShort
	}
	return nil
}

// reader keeps a late Read or a second Close away from a decoder that is back in the pool.
type reader struct{ decoder *decoder }

func (r *reader) Read(p []byte) (int, error) {
	if r.decoder == nil {
		return 0, fs.ErrClosed
	}
	n := r.decoder.read(p)
	return n, r.decoder.err
}

func (r *reader) Close() error {
	if r.decoder != nil {
		r.decoder.release()
		r.decoder = nil
	}
	return nil
}

// decoder reads the zlib frame itself, because the zlib package allows bytes
// after the stream and has a slow Adler-32.
type decoder struct {
	in       flate.Reader // buffered or &memory
	buffered *bufio.Reader
	source   source
	memory   bytes.Buffer

	inflater inflater
	adler    uint32
	scratch  [trailerSize]byte
	err      error // io.EOF after a good stream
}

type inflater interface {
	io.Reader
	flate.Resetter
}

var decoders = sync.Pool{New: func() any {
	d := new(decoder)
	d.inflater = flate.NewReader(&d.memory).(inflater)
	return d
}}

func (d *decoder) release() {
	d.source, d.memory = source{}, bytes.Buffer{}
	decoders.Put(d)
}

func (d *decoder) start(in flate.Reader) {
	d.in, d.adler = in, AdlerStart
	header := d.scratch[:headerSize]
	if _, err := io.ReadFull(in, header); err != nil {
		d.err = d.blame(err)
		return
	}
	const methodDeflate, maxWindowCode, presetDictionary = 8, 7, 0x20
	if header[0]&0xf != methodDeflate || header[0]>>4 > maxWindowCode ||
		header[1]&presetDictionary != 0 || binary.BigEndian.Uint16(header)%31 != 0 {
		d.err = errHeader
		return
	}
	d.err = d.inflater.Reset(in, nil)
}

// read decodes into p, and sets d.err once there is no more.
func (d *decoder) read(p []byte) int {
	if d.err != nil {
		return 0
	}
	n, err := d.inflater.Read(p)
	d.adler = CombineAdler(d.adler, Adler(p[:n]), int64(n))
	switch {
	case errors.Is(err, io.EOF) && d.source.err == nil:
		d.err = d.finish()
	case err != nil:
		d.err = d.blame(err)
	}
	return n
}

// finish checks what follows the last block, and returns io.EOF if all is well.
func (d *decoder) finish() error {
	if _, err := io.ReadFull(d.in, d.scratch[:]); err != nil {
		return d.blame(err)
	}
	if binary.BigEndian.Uint32(d.scratch[:]) != d.adler {
		return errChecksum
	}
	_, err := d.in.ReadByte()
	if err == nil {
		return errTrailing
	}
	return err
}

// blame tells a failing source from a bad stream.
func (d *decoder) blame(err error) error {
	switch {
	case d.source.err != nil:
		return d.source.err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errCutShort
	}
	return fmt.Errorf("%w: %w", ErrStream, err)
}

// source remembers its reader's failure.
type source struct {
	io.Reader
	err error
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err != nil && err != io.EOF {
		s.err = err
	}
	return n, err
}
