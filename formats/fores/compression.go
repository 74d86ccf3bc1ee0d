package fores

import (
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/rules-pak/rules_pak/internal/codec"
)

// Compression decides which data is deflated, and how hard.
type Compression struct {
	// Level runs from 0, which stores everything, to 9.
	Level int
	// MinGain is the percentage that deflating must save, or the data is stored.
	MinGain int
}

// DefaultCompression returns the engine's defaults.
func DefaultCompression() Compression { return Compression{Level: 6, MinGain: 5} }

const (
	maxLevel       = 9
	minDeflateSize = 64
)

func (c Compression) check() error {
	if c.Level < 0 || c.Level > maxLevel || c.MinGain < 0 || c.MinGain > 100 {
		return fmt.Errorf("the level must be 0 to %d and the gain 0 to 100, not %d and %d", maxLevel, c.Level, c.MinGain)
	}
	return nil
}

// pays is the format's rule for keeping a zlib stream.
func (c Compression) pays(streamSize, size int64) bool {
	return streamSize < size-size*int64(c.MinGain)/100
}

// Encoders are large and slow to make, so they are kept, by level.
var encoders [maxLevel + 1]sync.Pool

// deflatePiece appends the deflate blocks of one piece of a stream, unless a
// sample shows that it is not worth trying.
func (c Compression) deflatePiece(dst, window, piece []byte, last bool) (_ []byte, tried bool) {
	if c.Level == 0 || !codec.Compressible(piece, c.Level, c.MinGain) {
		return dst, false
	}
	encoder, pooled := encoders[c.Level].Get().(*codec.Encoder)
	if !pooled {
		encoder = codec.NewEncoder(c.Level)
	}
	defer encoders[c.Level].Put(encoder)
	return encoder.AppendPiece(dst, window, piece, last), true
}

// deflate returns data as a zlib stream in buf, and whether that pays.
func (c Compression) deflate(buf, data []byte) ([]byte, bool) {
	if len(data) < minDeflateSize {
		return buf, false
	}
	stream, tried := c.deflatePiece(codec.AppendHeader(buf[:0], c.Level), nil, data, true)
	if !tried || !c.pays(int64(len(stream))+4, int64(len(data))) {
		return stream, false
	}
	return appendTrailer(stream, codec.Adler(data)), true
}

func appendTrailer(stream []byte, adler uint32) []byte {
	return binary.BigEndian.AppendUint32(stream, adler)
}

// encode returns a catalog or an index body as it is to be stored.
func (c Compression) encode(data []byte) ([]byte, Codec) {
	if stream, pays := c.deflate(nil, data); pays {
		return stream, Deflated
	}
	return data, Stored
}
