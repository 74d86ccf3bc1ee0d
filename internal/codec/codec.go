// Package codec writes and reads one zlib stream whose pieces are deflated
// independently, so that they can be made on all cores and joined:
//
//	AppendHeader  piece  piece ... last piece  Adler-32, big-endian
//
// Each piece comes from [Compression.TryPiece] or [AppendStored].
//
// The bytes are the same on every platform. The compressor has floating-point
// size estimates, but the only products in them that a compiler may fuse with an
// addition are exact, so fusing rounds nothing differently. Check that again
// (go tool objdump, arm64, FMADD and its kin) before taking a new version.
package codec

import (
	"encoding/binary"
	"math"
)

const (
	// PieceSize is the length of every piece of a stream but the last.
	PieceSize = 1 << 20
	// WindowSize is how far back a piece can refer.
	WindowSize = 32 << 10
	// Overhead is the size of a stream's header and trailer together.
	Overhead = headerSize + trailerSize

	headerSize  = 2
	trailerSize = 4

	maxStoredBlock   = math.MaxUint16
	storedHeaderSize = 5
)

// AppendHeader appends the zlib header for a level from 1 to 9.
func AppendHeader(dst []byte, level int) []byte {
	const deflateWith32KiBWindow = 0x78
	switch {
	case level < 2:
		return append(dst, deflateWith32KiBWindow, 0x01)
	case level < 6:
		return append(dst, deflateWith32KiBWindow, 0x5e)
	case level == 6:
		return append(dst, deflateWith32KiBWindow, 0x9c)
	default:
		return append(dst, deflateWith32KiBWindow, 0xda)
	}
}

// AppendStored appends piece as deflate blocks that compress nothing. The last
// piece ends the stream's blocks.
func AppendStored(dst, piece []byte, last bool) []byte {
	for {
		n := min(len(piece), maxStoredBlock)
		var final byte
		if last && n == len(piece) {
			final = 1
		}
		dst = append(dst, final)
		dst = binary.LittleEndian.AppendUint16(dst, uint16(n))
		dst = binary.LittleEndian.AppendUint16(dst, ^uint16(n))
		dst = append(dst, piece[:n]...)
		if piece = piece[n:]; len(piece) == 0 {
			return dst
		}
	}
}

// StoredSize returns how many bytes [AppendStored] appends for a piece of n bytes.
func StoredSize(n int) int { return n + storedBlocks(n)*storedHeaderSize }

func storedBlocks(n int) int { return max(1, (n+maxStoredBlock-1)/maxStoredBlock) }
