package codec

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/rules-pak/rules_pak/internal/parallel"
)

// MaxLevel is the level that compresses hardest.
const MaxLevel = 9

// Compression decides which data is deflated, and how hard. Its methods can be
// called from any goroutine.
type Compression struct {
	// Level runs from 0, which stores everything, to MaxLevel.
	Level int
	// MinGain is the percentage that deflating must save, or the data is stored.
	MinGain int
}

// Check refuses settings that are out of range.
func (c Compression) Check() error {
	if c.Level < 0 || c.Level > MaxLevel || c.MinGain < 0 || c.MinGain > 100 {
		return fmt.Errorf("the level must be 0 to %d and the gain 0 to 100, not %d and %d", MaxLevel, c.Level, c.MinGain)
	}
	return nil
}

// Pays reports whether storedSize saves more than MinGain percent of size.
func (c Compression) Pays(storedSize, size int64) bool {
	return storedSize < size-size*int64(c.MinGain)/100
}

// IsSlow reports whether deflating takes so long that reading and writing do not count.
func (c Compression) IsSlow() bool { return c.Level > lastFastLevel }

// An Attempt is a whole file that may be worth deflating.
type Attempt struct {
	Compression
	data   []byte
	method method
}

// Sample reports whether there is hope that deflating a whole file pays.
func (c Compression) Sample(data []byte) (_ Attempt, hopeful bool) {
	const minSize = 64
	if len(data) < minSize {
		return Attempt{}, false
	}
	m := c.chooseMethod(data)
	return Attempt{c, data, m}, m != skip
}

// Deflate returns the file as a stream in buf, if that pays.
func (a Attempt) Deflate(buf []byte, frame Frame) (_ []byte, pays bool) {
	buf = appendPiece(a.flateLevel(a.method, len(a.data)), frame.AppendHeader(buf[:0], a.Level), nil, a.data, true)
	if !a.Pays(int64(len(buf)+frame.trailerSize()), int64(len(a.data))) {
		return buf, false
	}
	return frame.AppendTrailer(buf, frame.Sum(a.data)), true
}

// TryPiece appends piece as deflate blocks that end on a byte boundary, or
// nothing if a sample shows no hope of a gain. window holds up to WindowSize bytes
// that precede the piece in its stream, and the last piece ends the stream's
// blocks. The level must not be 0.
func (c Compression) TryPiece(dst, window, piece []byte, last bool) (_ []byte, tried bool) {
	m := c.chooseMethod(piece)
	// The sample cannot see repeats of the window, which may be all of a short piece.
	if m < sparseMatches && len(window) > 0 && len(piece) < 4*WindowSize {
		m = sparseMatches
	}
	if m == skip {
		return dst, false
	}
	return appendPiece(c.flateLevel(m, len(piece)), dst, window, piece, last), true
}

// DeflateTable returns a catalog or the like as a zlib stream, if that pays.
// Nothing else is left to do by then, so it is cut into parts for all threads.
func (c Compression) DeflateTable(table []byte, threads int) (_ []byte, pays bool) {
	const partSize, mostThreads = PieceSize / 4, 16
	// Every rebuild deflates its table anew, and the higher levels would take most of its time.
	c.Level = min(c.Level, lastFastLevel+1)
	attempt, hopeful := c.Sample(table[:min(len(table), partSize)])
	if !hopeful {
		return nil, false
	}
	if len(table) <= partSize {
		return attempt.Deflate(nil, Zlib)
	}
	parts := make([][]byte, (len(table)+partSize-1)/partSize)
	threads = min(parallel.Threads(threads), runtime.GOMAXPROCS(0), mostThreads)
	_ = parallel.Each(context.Background(), threads, len(parts), func(i int, buf *[]byte) error { // no part can fail
		start, end := i*partSize, min((i+1)*partSize, len(table))
		*buf = appendPiece(c.flateLevel(bestMatches, end-start), (*buf)[:0], table[max(start-WindowSize, 0):start], table[start:end], end == len(table))
		parts[i] = slices.Clone(*buf)
		return nil
	})
	stream := slices.Concat(slices.Concat([][]byte{AppendHeader(nil, c.Level)}, parts, [][]byte{Zlib.AppendTrailer(nil, Adler(table))})...)
	return stream, c.Pays(int64(len(stream)), int64(len(table)))
}
