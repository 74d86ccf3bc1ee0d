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
	case m == huffmanOnly && !c.IsSlow():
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
	out      appender
}

// Encoders are large and slow to make, so they are kept, by the library's level.
var encoders [flate.UltraCompression - flate.HuffmanOnly + 1]sync.Pool

// appendPiece is [encoder.appendPiece] for any goroutine.
func appendPiece(flateLevel int, dst, window, piece []byte, last bool) []byte {
	e := takeEncoder(flateLevel)
	defer e.release()
	return e.appendPiece(dst, window, piece, last)
}

func takeEncoder(flateLevel int) *encoder {
	if e, kept := encoders[flateLevel-flate.HuffmanOnly].Get().(*encoder); kept {
		return e
	}
	return newEncoder(flateLevel)
}

func (e *encoder) release() { encoders[e.level-flate.HuffmanOnly].Put(e) }

func newEncoder(flateLevel int) *encoder {
	// NewWriter refuses nothing but an unknown level.
	e := &encoder{level: flateLevel}
	e.deflater, _ = flate.NewWriter(nil, flateLevel)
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

func (e *encoder) appendBlock(block []byte, last bool) (written int) {
	start := len(e.out)
	deflate(e.deflater, block, last)
	// The fast levels store a block in which they find no match, even if its bytes
	// are skewed. It can be swapped, as later matches refer to decoded bytes.
	if e.level > 0 && e.level <= lastFastLevel && len(e.out)-start >= len(block) {
		huffman := takeEncoder(flate.HuffmanOnly)
		defer huffman.release()
		huffman.deflater.Reset(&e.out)
		e.out = e.out[:start]
		deflate(huffman.deflater, block, last)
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
