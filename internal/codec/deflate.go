package codec

import (
	"fmt"
	"sync"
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

// WorthTrying reports whether there is hope that deflating a whole file pays.
func (c Compression) WorthTrying(data []byte) bool {
	const minSize = 64
	return len(data) >= minSize && Compressible(data, c.Level, c.MinGain)
}

// Deflate returns a whole file as a stream in buf, if that pays. The level must not be 0.
func (c Compression) Deflate(buf, data []byte, frame Frame) (_ []byte, pays bool) {
	buf = c.appendPiece(frame.AppendHeader(buf[:0], c.Level), nil, data, true)
	if !c.Pays(int64(len(buf)+frame.trailerSize()), int64(len(data))) {
		return buf, false
	}
	return frame.AppendTrailer(buf, frame.Sum(data)), true
}

// TryPiece is [Encoder.AppendPiece], but appends nothing if a sample shows no
// hope of a gain. The level must not be 0.
func (c Compression) TryPiece(dst, window, piece []byte, last bool) (_ []byte, tried bool) {
	// The sample cannot see repeats of the window, which may be all of a short piece.
	leansOnWindow := len(window) > 0 && len(piece) < 4*WindowSize
	if !leansOnWindow && !Compressible(piece, c.Level, c.MinGain) {
		return dst, false
	}
	return c.appendPiece(dst, window, piece, last), true
}

// Encoders are large and slow to make, so they are kept, by level.
var encoders [MaxLevel + 1]sync.Pool

func (c Compression) appendPiece(dst, window, piece []byte, last bool) []byte {
	encoder, pooled := encoders[c.Level].Get().(*Encoder)
	if !pooled {
		encoder = NewEncoder(c.Level)
	}
	defer encoders[c.Level].Put(encoder)
	return encoder.AppendPiece(dst, window, piece, last)
}
