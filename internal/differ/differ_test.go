package differ

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
	"pgregory.net/rapid"
)

func encode(t fixture.Failer, known, fresh []byte, threads int) (encoded []byte, read []Span) {
	var out bytes.Buffer
	all := slices.Concat(known, fresh)
	game.Must(t, Encode(context.Background(), &out, bytes.NewReader(all), int64(len(known)), int64(len(all)), threads, func(s Span) { read = append(read, s) }))
	return out.Bytes(), read
}

// A growing is a stream that the decoder adds to.
type growing struct{ formats.Buffer }

func (g *growing) Write(b []byte) (int, error) { return g.WriteAt(b, g.Size()) }

func decode(encoded, known []byte, size int) ([]byte, error) {
	var stream growing
	_, _ = stream.Write(known)
	err := Decode(context.Background(), &stream, bytes.NewReader(encoded), &stream, int64(len(known)), int64(len(known)+size))
	return stream.Bytes()[len(known):], err
}

// roundTrip gives the decoder only those known bytes that the encoder says it reads. It returns the encoded size.
func roundTrip(t fixture.Failer, known, fresh []byte) int {
	t.Helper()
	encoded, read := encode(t, known, fresh, 2)
	told := make([]byte, len(known))
	for _, s := range read {
		if s.Start < int64(len(known)) {
			copy(told[s.Start:], known[s.Start:min(s.End, int64(len(known)))])
		}
	}
	if got, err := decode(encoded, told, len(fresh)); err != nil || !bytes.Equal(got, fresh) {
		t.Fatalf("decoding gives other bytes, or %v", err)
	}
	return len(encoded)
}

func TestAnyEditsAreUndone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.SampledFrom([]int{0, 5, 100, 9000}).Draw(t, "size")
		known := slices.Concat(fixture.Prose(1, size), make([]byte, size/3), fixture.Noise(2, size))
		var fresh []byte
		for range rapid.IntRange(0, 12).Draw(t, "pieces") {
			start := rapid.IntRange(0, len(known)).Draw(t, "start")
			piece := slices.Clone(known[start:rapid.IntRange(start, len(known)).Draw(t, "end")])
			for at, stride := 0, rapid.IntRange(1, 60).Draw(t, "stride"); at < len(piece) && stride < 50; at += stride {
				piece[at]++
			}
			fresh = slices.Concat(fresh, piece, rapid.SliceOf(rapid.Byte()).Draw(t, "inserted"))
		}
		roundTrip(t, known, fresh)
	})
}

// As in a program that has grown, every sixth word is an address that has moved.
func TestBytesThatMoveALittleCostLittle(t *testing.T) {
	known := fixture.Noise(1, 240_000)
	fresh := slices.Clone(known)
	for at := 0; at < len(fresh); at += 24 {
		binary.LittleEndian.PutUint32(fresh[at:], binary.LittleEndian.Uint32(fresh[at:])+16)
	}
	if size := roundTrip(t, known, slices.Insert(fresh, 100_000, []byte("sixteen new bytes")...)); size > 3000 {
		t.Errorf("10,000 addresses cost %d bytes", size)
	}
}

func TestLargeEditsAndFarRepeatsCostLittle(t *testing.T) {
	data := fixture.Noise(1, blockSize+1000)
	edited := slices.Concat(data[5000:4<<20], []byte("inserted"), game.Damaged(data[4<<20:], 70_000), data[:5000])
	if size := roundTrip(t, data, edited); size > 200 {
		t.Errorf("three edits cost %d bytes", size)
	}
	twice := slices.Concat(data, data[:1<<20])
	if size := roundTrip(t, nil, twice); size > len(data)+1000 {
		t.Errorf("a repeat costs %d bytes", size-len(data))
	}
	one, _ := encode(t, nil, twice, 1)
	if many, _ := encode(t, nil, twice, 4); !bytes.Equal(one, many) {
		t.Error("the threads change the bytes")
	}
}

func block(s sections) (out []byte) {
	for _, section := range s {
		out = append(binary.AppendUvarint(out, uint64(2*len(section))), section...)
	}
	return out
}

func TestForgedBlocksAreRefused(t *testing.T) {
	const size = 64
	zeros, ones := make([]byte, size), bytes.Repeat([]byte{1}, size)
	for name, encoded := range map[string][]byte{
		"steps of one byte":       block(sections{literalCounts: zeros, copyCounts: ones, jumps: zeros}),
		"steps of nothing":        block(sections{literalCounts: zeros, copyCounts: zeros, jumps: zeros}),
		"a copy before the start": block(sections{literalCounts: {0}, copyCounts: {size}, jumps: {1}}),
		"a copy of itself":        block(sections{literalCounts: {0}, copyCounts: {size}, jumps: {2}}),
		"a correction too many":   block(sections{literalCounts: {0}, copyCounts: {size}, jumps: {0}, gaps: {size}, corrections: {1}}),
		"a section of 1 TiB":      binary.AppendUvarint(nil, 2<<40),
		"a frame of 2^62 bytes":   []byte("\x21\x28\xb5\x2f\xfd\xe0\x00\x00\x00\x00\x00\x00\x00\x40\x01\x00\x00"),
	} {
		if _, err := decode(encoded, zeros, size); !errors.Is(err, formats.ErrCorrupt) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := decode(block(sections{literalCounts: {0}, copyCounts: {size}, jumps: {0}}), zeros, size); err != nil {
		t.Errorf("an honest block: %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	known := fixture.Prose(1, 300)
	fresh := slices.Concat(game.Damaged(known[100:], 50), fixture.Prose(2, 100), known[:90])
	encoded, _ := encode(f, known, fresh, 1)
	f.Add(encoded, uint16(len(fresh)))
	f.Fuzz(func(t *testing.T, encoded []byte, size uint16) {
		if got, err := decode(encoded, known, int(size)); err != nil && !errors.Is(err, formats.ErrCorrupt) || err == nil && len(got) != int(size) {
			t.Errorf("%d bytes, and %v", len(got), err)
		}
	})
}
