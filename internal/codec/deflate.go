package codec

import "sync"

// MaxLevel is the level that compresses hardest.
const MaxLevel = 9

// Encoders are large and slow to make, so they are kept, by level.
var encoders [MaxLevel + 1]sync.Pool

// TryPiece is [Encoder.AppendPiece] for any goroutine. At level 0, or if a
// sample shows no hope of saving minGain percent, it appends nothing.
func TryPiece(dst, window, piece []byte, last bool, level, minGain int) (_ []byte, tried bool) {
	// The sample cannot see repeats of the window, which may be all of a short piece.
	leansOnWindow := len(window) > 0 && len(piece) < 4*WindowSize
	if level == 0 || !leansOnWindow && !Compressible(piece, level, minGain) {
		return dst, false
	}
	encoder, pooled := encoders[level].Get().(*Encoder)
	if !pooled {
		encoder = NewEncoder(level)
	}
	defer encoders[level].Put(encoder)
	return encoder.AppendPiece(dst, window, piece, last), true
}

// Pays reports whether storedSize saves more than minGain percent of size.
func Pays(storedSize, size int64, minGain int) bool {
	return storedSize < size-size*int64(minGain)/100
}
