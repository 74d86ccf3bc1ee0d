package codec

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"testing"

	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/golden"
)

// mixed returns about n bytes of every kind of data, and noise.
func mixed(seed byte, n int) []byte {
	n /= len(kinds) + 1
	b := fixture.Noise(seed, n)
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		b = append(b, kinds[name](seed, n)...)
	}
	return b
}

// Archives hold these bytes, so a change here changes every user's packs.
func TestGoldenLevels(t *testing.T) {
	data := append(mixed(1, 200_000), narrowed(1, 140_000, 150)...)
	var sums []byte
	for level := 1; level <= MaxLevel; level++ {
		sums = fmt.Appendf(sums, "level %d: CRC %08x\n", level, crc32.ChecksumIEEE(stream(level, data, 180_000)))
	}
	golden.Check(t, "levels.txt", sums)
}

func TestUsedEncoderEqualsFreshOne(t *testing.T) {
	for level := 1; level <= 9; level++ {
		used := NewEncoder(level)
		for i, size := range []int{90_000, 100, 20_000, 20_000, 400, 70_000, 3000} {
			data := mixed(1, size)
			window, piece := data[:i%3*size/8], data[i%3*size/8:]
			last := i%2 == 0
			if !bytes.Equal(used.AppendPiece(nil, window, piece, last), NewEncoder(level).AppendPiece(nil, window, piece, last)) {
				t.Errorf("level %d, piece %d differs", level, i)
			}
		}
	}
}

func TestSkewedBytesShrinkWithoutMatches(t *testing.T) {
	data := narrowed(1, 200_000, 128)
	for level := 1; level <= 9; level++ {
		if got := len(NewEncoder(level).AppendPiece(nil, nil, data, true)); got > len(data)*89/100 {
			t.Errorf("level %d: %d bytes of 7 bits each deflate to %d", level, len(data), got)
		}
	}
}

func TestPieceRefersToItsWindow(t *testing.T) {
	window := fixture.Prose(1, 20_000)
	for level := 1; level <= 9; level++ {
		if got := len(NewEncoder(level).AppendPiece(nil, window, window, true)); got > len(window)/10 {
			t.Errorf("level %d: a copy of the window deflates to %d bytes", level, got)
		}
	}
}

// The fast levels count positions in 31 bits across resets, and renumber their
// tables when those run out. A reset uses up one window of positions.
func TestEncoderOutlivesItsPositionCounter(t *testing.T) {
	const resets = 1<<31/WindowSize - 70
	data := mixed(1, PieceSize)
	for level := 1; level <= lastFastLevel; level++ {
		used := NewEncoder(level)
		want := used.AppendPiece(nil, nil, data, true)
		for range resets {
			used.deflater.Reset(nil)
		}
		for round := range 3 {
			if !bytes.Equal(used.AppendPiece(nil, nil, data, true), want) {
				t.Errorf("level %d differs in round %d", level, round)
			}
		}
	}
}
