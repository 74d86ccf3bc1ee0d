package delta

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
	"pgregory.net/rapid"
)

func contentsOf(t fixture.Failer, files []formats.File) Contents {
	sums, err := Sums(context.Background(), files, 1)
	game.Must(t, err)
	return Contents{files, sums}
}

func write(t fixture.Failer, old, next []formats.File) []byte {
	change, err := Compare(contentsOf(t, old), contentsOf(t, next))
	game.Must(t, err)
	var out bytes.Buffer
	game.Must(t, change.Write(context.Background(), &out, 6, new(formats.Buffer)))
	return out.Bytes()
}

func apply(delta []byte, old []formats.File, size int64) (*Result, error) {
	return Apply(context.Background(), io.NewSectionReader(bytes.NewReader(delta), 0, int64(len(delta))), old, size, new(formats.Buffer))
}

// roundTrip returns the size of the delta.
func roundTrip(t fixture.Failer, old, next []formats.File) int {
	t.Helper()
	delta := write(t, old, next)
	made, err := apply(delta, old, formats.TotalSize(next))
	game.Must(t, err)
	if !slices.EqualFunc(made.Files, next, func(got, want formats.File) bool {
		if got.Path != want.Path || got.Size != want.Size || got.IsDir != want.IsDir || !got.ModTime.Equal(want.ModTime) {
			return false
		} else if got.IsDir {
			return true
		}
		equal, _ := content.EqualSources(got.Source, want.Source)
		return equal
	}) {
		t.Fatalf("the delta makes other files")
	}
	return len(delta)
}

func TestDeltaMakesTheNextFiles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old := game.Merged(fixture.DrawTree(t), fixture.Tree{"prose": fixture.Prose(1, 3000)})
		next, paths := maps.Clone(old), rapid.SampledFrom(slices.Sorted(maps.Keys(old)))
		for range rapid.IntRange(0, 6).Draw(t, "edits") {
			path, from := paths.Draw(t, "path"), old[paths.Draw(t, "from")]
			start := rapid.IntRange(0, len(from)).Draw(t, "start")
			switch rapid.IntRange(0, 3).Draw(t, "edit") {
			case 0:
				delete(next, path)
			case 1:
				next[path+"+"] = from
			case 2:
				next[path] = slices.Concat(from[:start], rapid.SliceOf(rapid.Byte()).Draw(t, "inserted"), from[start:])
			default:
				next[path] = slices.Concat(from[start:], next[path], from[:start])
			}
		}
		roundTrip(t, old.Files(), next.Files())
	})
}

// sample has every kind of record.
func sample() (old, next []formats.File) {
	text := fixture.Prose(1, 2000)
	old = fixture.Tree{"edited": text, "kept": {1}, "moved": {2}, "touched": {3}}.Files()
	next = fixture.Tree{"edited": slices.Concat(text[:900], []byte("new"), text[900:]), "kept": {1}, "renamed": {2}, "touched": {3}, "x": {4}, "y": {4}}.Files()
	next[3].ModTime = time.Unix(1e9, 500)
	return old, append(next, formats.File{Path: "z", IsDir: true})
}

func TestTimesAndFolders(t *testing.T) {
	old, next := sample()
	roundTrip(t, old, next)
}

func TestEditsInALargeFileCostLittle(t *testing.T) {
	data := fixture.Noise(1, 2*batchSize+1000)
	edited := slices.Concat(data[5000:batchSize], []byte("inserted"), game.Damaged(data[batchSize:], 70_000), data[:5000])
	if size := roundTrip(t, fixture.Tree{"a": data}.Files(), fixture.Tree{"b": edited}.Files()); size > 200 {
		t.Errorf("the delta has %d bytes", size)
	}
}

func TestOtherOldBytesAreFound(t *testing.T) {
	old, next := sample()
	delta := write(t, old, next)
	old[0] = formats.FromBytes(old[0].Path, game.Damaged(fixture.Prose(1, 2000), 10))
	if _, err := apply(delta, old, formats.TotalSize(next)); !errors.Is(err, formats.ErrCorrupt) {
		t.Errorf("Apply: %v", err)
	}
}

func TestChunksOutlastAnInsertion(t *testing.T) {
	split := func(data []byte) (list []byte) {
		game.Must(t, Split(t.Context(), bytes.NewReader(data), func(data []byte) error {
			chunk := ChunkOf(data)
			list = append(list, chunk[:]...)
			return nil
		}))
		return list
	}
	data := fixture.Noise(1, 3<<20)
	old, err := ParseChunks(split(data), int64(len(data)))
	game.Must(t, err)
	next, err := ParseChunks(split(slices.Insert(data, 100_000, 0)), int64(len(data)+1))
	game.Must(t, err)
	if changed := slices.DeleteFunc(next, func(c Chunk) bool { return slices.Contains(old, c) }); len(changed) != 1 {
		t.Errorf("%d of %d chunks have changed", len(changed), len(old))
	}
}

// FuzzApply compresses its input, or few mutations would get past Zstandard.
func FuzzApply(f *testing.F) {
	old, next := sample()
	delta := write(f, old, next)
	head := delta[: len(magic)+1 : len(magic)+1]
	decoder, err := zstd.NewReader(nil)
	game.Must(f, err)
	defer decoder.Close()
	body, err := decoder.DecodeAll(delta[len(head):], nil)
	game.Must(f, err)
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	game.Must(f, err)
	f.Add(body, uint16(formats.TotalSize(next)))
	f.Add(delta, uint16(formats.TotalSize(next)))
	f.Fuzz(func(t *testing.T, data []byte, size uint16) {
		if !bytes.HasPrefix(data, []byte(magic)) {
			data = encoder.EncodeAll(data, head)
		}
		made, err := apply(data, old, int64(size))
		if err != nil && !errors.Is(err, formats.ErrCorrupt) || err == nil && formats.TotalSize(made.Files) != int64(size) {
			t.Errorf("Apply: %v", err)
		}
	})
}
