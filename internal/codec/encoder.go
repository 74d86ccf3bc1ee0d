package codec

import (
	"sync"

	"github.com/klauspost/compress/flate"
)

// flateLevels has the library's levels for each of ours.
//
// Its levels 4 and 5 hurry over a long stretch without a match, and so miss much
// of a mesh. Its level 9 finds no match of three bytes, and so loses to C zlib on
// meshes; ours is its optimal parser.
var flateLevels = [MaxLevel + 1]struct{ sparse, dense, best int }{
	1: {1, 1, 1},
	2: {1, 2, 2},
	3: {2, 2, 3},
	4: {2, 4, 4},
	5: {3, 4, 5},
	6: {3, 4, 6},
	7: {7, 7, 7},
	8: {9, 9, 9},
	9: {flate.UltraCompression, flate.UltraCompression, flate.UltraCompression},
}

const lastFastLevel = 6

// flateLevel returns the library's level for size bytes of one kind.
func (c Compression) flateLevel(m method, size int) int {
	// Below this, making the Huffman codes takes longer than any search.
	const shortSize = 4 << 10
	switch levels := flateLevels[c.Level]; {
	case m == bestMatches, size < shortSize:
		return levels.best
	case m == huffmanOnly && c.Level <= lastFastLevel:
		return flate.HuffmanOnly
	case m == denseMatches:
		return levels.dense
	default:
		return levels.sparse
	}
}

// An encoder deflates pieces at one of the library's levels. Its output never
// depends on what it encoded before.
type encoder struct {
	level    int
	deflater *flate.Writer
	// huffman is set for the fast levels. They store a block in which they find
	// no match, even if its bytes are skewed.
	huffman *flate.Writer
	out     appender
}

// Encoders are large and slow to make, so they are kept, by the library's level.
var encoders [flate.UltraCompression - flate.HuffmanOnly + 1]sync.Pool

// appendPiece is [encoder.appendPiece] for any goroutine.
func appendPiece(flateLevel int, dst, window, piece []byte, last bool) []byte {
	pool := &encoders[flateLevel-flate.HuffmanOnly]
	e, pooled := pool.Get().(*encoder)
	if !pooled {
		e = newEncoder(flateLevel)
	}
	defer pool.Put(e)
	return e.appendPiece(dst, window, piece, last)
}

func newEncoder(flateLevel int) *encoder {
	// NewWriter refuses nothing but an unknown level.
	e := &encoder{level: flateLevel}
	e.deflater, _ = flate.NewWriter(nil, flateLevel)
	if flateLevel > 0 && flateLevel <= lastFastLevel {
		e.huffman, _ = flate.NewWriter(nil, flate.HuffmanOnly)
	}
	return e
}

// appendPiece appends piece as deflate blocks that end on a byte boundary.
// window holds up to WindowSize bytes that precede the piece in its stream.
// The last piece ends the stream's blocks.
//
// Left alone, the library starts a block only every 64 KiB. Shorter ones, whose
// codes fit their bytes better, save as much as a search that takes a third longer.
func (e *encoder) appendPiece(dst, window, piece []byte, last bool) []byte {
	const (
		firstBlock, shortestBlock = 16 << 10, 10 << 10
		// A block of this size, deflated, spends a hundredth of it on its codes.
		wantedOutput = 7000
	)
	e.out = dst
	e.deflater.ResetDict(&e.out, window)
	size := firstBlock
	for e.level != flate.UltraCompression && len(piece) > min(size+size/2, maxStoredBlock) {
		written := e.appendBlock(piece[:size], false)
		piece, size = piece[size:], min(max(size*wantedOutput/written, shortestBlock), maxStoredBlock)
	}
	e.appendBlock(piece, last)
	dst, e.out = e.out, nil
	return dst
}

// appendBlock may swap the deflater's output for another: later matches refer
// to decoded bytes, however those were coded.
func (e *encoder) appendBlock(block []byte, last bool) (written int) {
	start := len(e.out)
	deflate(e.deflater, block, last)
	if e.huffman != nil && len(e.out)-start >= len(block) {
		e.out = e.out[:start]
		e.huffman.Reset(&e.out)
		deflate(e.huffman, block, last)
	}
	return len(e.out) - start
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
