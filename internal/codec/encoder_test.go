package codec

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"testing"

	"github.com/klauspost/compress/flate"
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
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		sums = fmt.Appendf(sums, "%s: CRC %08x\n", name, crc32.ChecksumIEEE(stream(6, kinds[name](1, 100_000), 80_000)))
	}
	golden.Check(t, "levels.txt", sums)
}

func TestUsedEncoderEqualsFreshOne(t *testing.T) {
	for _, level := range []int{flate.HuffmanOnly, 1, 2, 3, 4, 5, 6, 7, 9, flate.UltraCompression} {
		used := newEncoder(level)
		for i, size := range []int{90_000, 100, 20_000, 20_000, 400, 70_000, 3000} {
			data := mixed(1, size)
			window, piece := data[:i%3*size/8], data[i%3*size/8:]
			last := i%2 == 0
			if !bytes.Equal(used.appendPiece(nil, window, piece, last), newEncoder(level).appendPiece(nil, window, piece, last)) {
				t.Errorf("level %d, piece %d differs", level, i)
			}
		}
	}
}

func deflatedSize(level int, window, piece []byte) int {
	blocks, _ := Compression{Level: level}.TryPiece(nil, window, piece, true)
	return len(blocks)
}

// Choosing a quicker way for each kind of data must not cost much on any.
func TestDefaultLevelIsAboutAsSmallAsZlib(t *testing.T) {
	for name, kind := range kinds {
		for _, percent := range []int{10, 50, 100} {
			const size = 300_000
			data := append(kind(1, size*percent/100), narrowed(2, size-size*percent/100, 100)...)
			var theirs bytes.Buffer
			w := zlib.NewWriter(&theirs)
			_, _ = w.Write(data)
			_ = w.Close()
			if ours := deflatedSize(6, nil, data); ours > theirs.Len()+size*6/100 {
				t.Errorf("%d%% %s: %d bytes, and zlib makes %d", percent, name, ours, theirs.Len())
			}
		}
	}
}

func TestTableIsTheSameOnAnyThreads(t *testing.T) {
	table := fixture.Prose(1, PieceSize+1)
	alone, pays := Compression{Level: 6}.DeflateTable(table, 1)
	together, _ := Compression{Level: 6}.DeflateTable(table, 3)
	r, err := zlib.NewReader(bytes.NewReader(alone))
	if err != nil || !pays || !bytes.Equal(alone, together) {
		t.Fatalf("%d and %d bytes, pays %v, %v", len(alone), len(together), pays, err)
	}
	if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, table) {
		t.Errorf("it inflates to other bytes, %v", err)
	}
}

func TestSkewedBytesShrinkWithoutMatches(t *testing.T) {
	data := narrowed(1, 200_000, 128)
	for level := 1; level <= 9; level++ {
		if got := deflatedSize(level, nil, data); got > len(data)*89/100 {
			t.Errorf("level %d: %d bytes of 7 bits each deflate to %d", level, len(data), got)
		}
	}
}

func TestPieceRefersToItsWindow(t *testing.T) {
	window := fixture.Prose(1, 20_000)
	for level := 1; level <= 9; level++ {
		if got := deflatedSize(level, window, window); got > len(window)/10 {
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
		used := newEncoder(level)
		want := used.appendPiece(nil, nil, data, true)
		for range resets {
			used.deflater.Reset(nil)
		}
		for round := range 3 {
			if !bytes.Equal(used.appendPiece(nil, nil, data, true), want) {
				t.Errorf("level %d differs in round %d", level, round)
			}
		}
	}
}
