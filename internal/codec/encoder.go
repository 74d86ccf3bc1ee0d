package codec

import (
	"fmt"

	"github.com/klauspost/compress/flate"
)

// An Encoder deflates pieces. Its output never depends on what it encoded
// before. It is costly to make and not safe for concurrent use: keep one per worker.
type Encoder struct {
	deflater *flate.Writer
	out      appender
}

// NewEncoder returns an encoder for a level from 1 to 9, and panics on any other.
func NewEncoder(level int) *Encoder {
	deflater, err := flate.NewWriter(nil, level)
	if err != nil || level < 1 || level > 9 {
		panic(fmt.Sprintf("codec: level %d is not from 1 to 9", level))
	}
	return &Encoder{deflater: deflater}
}

// AppendPiece appends piece as deflate blocks that end on a byte boundary.
// window holds up to WindowSize bytes that precede the piece in its stream.
// The last piece ends the stream's blocks.
func (e *Encoder) AppendPiece(dst, window, piece []byte, last bool) []byte {
	e.out = dst
	e.deflater.ResetDict(&e.out, window)
	// The deflater fails only when its writer does, and an appender cannot.
	_, _ = e.deflater.Write(piece)
	if last {
		_ = e.deflater.Close()
	} else {
		_ = e.deflater.Flush()
	}
	dst, e.out = e.out, nil
	return dst
}

type appender []byte

func (a *appender) Write(p []byte) (int, error) {
	*a = append(*a, p...)
	return len(p), nil
}
