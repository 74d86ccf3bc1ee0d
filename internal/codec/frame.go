package codec

import "encoding/binary"

// A Frame is what surrounds the deflate blocks of a stream.
type Frame int

const (
	// Raw is nothing, as in a ZIP.
	Raw Frame = iota
	// Zlib is a header, and a trailer with the Adler-32 of the content.
	Zlib
)

// Size returns the size of the header and the trailer together.
func (f Frame) Size() int {
	if f == Raw {
		return 0
	}
	return Overhead
}

func (f Frame) trailerSize() int { return max(f.Size()-headerSize, 0) }

// Sum returns what the trailer needs to know of data. [CombineAdler] joins two sums.
func (f Frame) Sum(data []byte) uint32 {
	if f == Raw {
		return AdlerStart
	}
	return Adler(data)
}

// AppendHeader starts a stream of a level from 1 to 9.
func (f Frame) AppendHeader(dst []byte, level int) []byte {
	if f == Raw {
		return dst
	}
	return AppendHeader(dst, level)
}

// AppendTrailer ends a stream whose content has the given [Frame.Sum].
func (f Frame) AppendTrailer(dst []byte, sum uint32) []byte {
	if f == Raw {
		return dst
	}
	return binary.BigEndian.AppendUint32(dst, sum)
}
