package codec

import (
	"fmt"

	"github.com/klauspost/compress/flate"
)

// An Encoder deflates pieces. Its output never depends on what it encoded
// before. It is costly to make and not safe for concurrent use: keep one per worker.
type Encoder struct {
	deflater *flate.Writer
	// huffman is set for the fast levels. They store a block in which they find
	// no match, even if its bytes are skewed, as in most uncompressed audio.
	huffman *flate.Writer
	out     appender
}

// flateLevels maps our levels to the library's. Its level 9 finds no match of
// three bytes and so loses to C zlib on meshes; ours is its optimal parser.
var flateLevels = [...]int{1: 1, 2, 3, 4, 5, 6, 7, 9, flate.UltraCompression}

const lastFastLevel = 6

// NewEncoder returns an encoder for a level from 1 to 9, and panics on any other.
func NewEncoder(level int) *Encoder {
	if level < 1 || level >= len(flateLevels) {
		panic(fmt.Sprintf("codec: level %d is not from 1 to 9", level))
	}
	// NewWriter refuses nothing but an unknown level.
	e := new(Encoder)
	e.deflater, _ = flate.NewWriter(nil, flateLevels[level])
	if level <= lastFastLevel {
		e.huffman, _ = flate.NewWriter(nil, flate.HuffmanOnly)
	}
	return e
}

// AppendPiece appends piece as deflate blocks that end on a byte boundary.
// window holds up to WindowSize bytes that precede the piece in its stream.
// The last piece ends the stream's blocks.
func (e *Encoder) AppendPiece(dst, window, piece []byte, last bool) []byte {
	e.out = dst
	e.deflater.ResetDict(&e.out, window)
	if e.huffman == nil {
		deflate(e.deflater, piece, last)
	} else {
		for left := storedBlocks(len(piece)); left > 0; left-- {
			n := len(piece) / left
			e.appendFastBlock(piece[:n], last && left == 1)
			piece = piece[n:]
		}
	}
	dst, e.out = e.out, nil
	return dst
}

// appendFastBlock may swap the deflater's output for another: later matches
// refer to decoded bytes, however those were coded.
func (e *Encoder) appendFastBlock(block []byte, last bool) {
	start := len(e.out)
	deflate(e.deflater, block, last)
	if len(e.out)-start >= len(block) {
		e.out = e.out[:start]
		e.huffman.Reset(&e.out)
		deflate(e.huffman, block, last)
	}
}

// deflate cannot fail, because w writes to an appender.
func deflate(w *flate.Writer, data []byte, last bool) {
	_, _ = w.Write(data)
	if last {
		_ = w.Close()
	} else {
		_ = w.Flush()
	}
}

type appender []byte

func (a *appender) Write(p []byte) (int, error) {
	*a = append(*a, p...)
	return len(p), nil
}
