package fores

import "github.com/rules-pak/rules_pak/internal/codec"

// Compression decides which data is deflated, and how hard.
type Compression struct {
	// Level runs from 0, which stores everything, to 9.
	Level int
	// MinGain is the percentage that deflating must save, or the data is stored.
	MinGain int
}

// DefaultCompression returns the engine's defaults.
func DefaultCompression() Compression { return Compression{Level: 6, MinGain: 5} }

func (c Compression) check() error { return codec.Compression(c).Check() }

// encode returns a catalog or an index body as it is to be stored.
func (c Compression) encode(data []byte, threads int) ([]byte, Codec) {
	if stream, pays := codec.Compression(c).DeflateTable(data, threads); pays {
		return stream, Deflated
	}
	return data, Stored
}
