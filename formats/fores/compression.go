package fores

import (
	"encoding/binary"
	"fmt"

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

const minDeflateSize = 64

func (c Compression) check() error {
	if c.Level < 0 || c.Level > codec.MaxLevel || c.MinGain < 0 || c.MinGain > 100 {
		return fmt.Errorf("the level must be 0 to %d and the gain 0 to 100, not %d and %d", codec.MaxLevel, c.Level, c.MinGain)
	}
	return nil
}

// deflate returns data as a zlib stream in buf, and whether that pays.
func (c Compression) deflate(buf, data []byte) ([]byte, bool) {
	if c.Level == 0 || len(data) < minDeflateSize {
		return buf, false
	}
	stream, tried := codec.TryPiece(codec.AppendHeader(buf[:0], c.Level), nil, data, true, c.Level, c.MinGain)
	if !tried || !codec.Pays(int64(len(stream))+4, int64(len(data)), c.MinGain) {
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
