package delta

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/squeeze"
	"pgregory.net/rapid"
)

// A sample is a delta between two archives, with what applying it takes.
type sample struct {
	delta, want []byte
	job         Job
}

func store(t fixture.Failer, path string, format archive.Format, files []formats.File) *View {
	var out formats.Buffer
	_, err := Rebuild(context.Background(), &out, format, files, 6, 1)
	game.Must(t, errors.Join(err, os.WriteFile(path, out.Bytes(), 0o666)))
	v, err := Open(gamedir.Location{Base: path})
	game.Must(t, err)
	return v
}

func newSample(t fixture.Failer, dir string, from, to archive.Format, old, next []formats.File) sample {
	ctx, before, after := context.Background(), store(t, filepath.Join(dir, "old"), from, old), store(t, filepath.Join(dir, "next"), to, next)
	defer before.Close()
	defer after.Close()
	_, err := after.Sums(ctx, 1)
	game.Must(t, err)
	change := NewPool([]*Old{{Name: "a", Inside: before, Changed: true}}).NewChange()
	if added, err := change.Add(ctx, Target{Name: "a", View: after}, !to.Spec().TakesPatches, new(formats.Buffer), 2); !added {
		t.Fatalf("its entries do not give the archive: %v", err)
	}
	var out bytes.Buffer
	summary, err := change.Write(ctx, &out, new(formats.Buffer), 2)
	game.Must(t, err)
	s := sample{delta: out.Bytes(), job: Job{Targets: []Sizes{{Unpacked: after.Unpacked()}}, ScratchSize: summary.Scratch, Threads: 1}}
	if len(summary.Sources) > 0 {
		s.job.Sources = []Source{{Location: before.at}}
	}
	s.want, err = os.ReadFile(after.at.Base)
	game.Must(t, err)
	return s
}

// apply returns the archive, and fails the test if the delta has taken more room than it said.
func (s sample) apply(t fixture.Failer, delta []byte) ([]byte, error) {
	var scratch, out formats.Buffer
	s.job.Delta, s.job.Scratch = io.NewSectionReader(bytes.NewReader(delta), 0, int64(len(delta))), &scratch
	result, err := Apply(context.Background(), s.job)
	if scratch.Size() > s.job.ScratchSize {
		t.Fatalf("the scratch file has %d bytes, and may have %d", scratch.Size(), s.job.ScratchSize)
	}
	if err != nil {
		return nil, err
	}
	defer result.Close()
	if made := result.Files[0]; made.Format != "" {
		_, err = Rebuild(context.Background(), &out, made.Format, made.Entries, made.Level, 1)
	}
	return out.Bytes(), err
}

func TestDeltaMakesTheNextArchive(outer *testing.T) {
	dir := outer.TempDir()
	rapid.Check(outer, func(t *rapid.T) {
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
		next["kept"] = fixture.Prose(2, 500) // so that a pack's catalog is compressed as its publisher's was
		format := rapid.SampledFrom([]archive.Format{archive.Zip, archive.VFS, archive.Fores})
		s := newSample(t, dir, format.Draw(t, "old format"), format.Draw(t, "new format"), old.Files(), next.Files())
		if got, err := s.apply(t, s.delta); err != nil || !bytes.Equal(got, s.want) {
			t.Fatalf("the delta makes another archive, or %v", err)
		}
	})
}

// everyRecord has every kind of record.
func everyRecord(t testing.TB) sample {
	text := fixture.Prose(1, 3000)
	old := fixture.Tree{"edited": text, "kept": {1}, "moved": fixture.Noise(1, 3000), "touched": {3}}.Files()
	next := fixture.Tree{"edited": slices.Concat(text[:900], []byte("new"), text[900:]), "kept": {1}, "renamed": fixture.Noise(1, 3000), "touched": {3}, "x": {4}, "y": {4}}.Files()
	next[3].ModTime = time.Unix(1e9, 500)
	return newSample(t, t.TempDir(), archive.VFS, archive.VFS, old, append(next, formats.File{Path: "z", IsDir: true}))
}

func TestTimesAndFolders(t *testing.T) {
	s := everyRecord(t)
	if got, err := s.apply(t, s.delta); err != nil || !bytes.Equal(got, s.want) || len(s.delta) > 200 {
		t.Errorf("a delta of %d bytes makes another archive, or %v", len(s.delta), err)
	}
}

func TestOtherOldBytesAreFound(t *testing.T) {
	s := everyRecord(t)
	old, err := os.ReadFile(s.job.Sources[0].Base)
	game.Must(t, errors.Join(err, os.WriteFile(s.job.Sources[0].Base, game.Damaged(old, bytes.Index(old, fixture.Prose(1, 3000))), 0o666)))
	if _, err := s.apply(t, s.delta); !errors.Is(err, formats.ErrCorrupt) {
		t.Errorf("Apply: %v", err)
	}
}

// FuzzApply compresses the recipe itself, or few mutations would get past Zstandard.
func FuzzApply(f *testing.F) {
	s := everyRecord(f)
	blocks, recipe, err := split(io.NewSectionReader(bytes.NewReader(s.delta), 0, int64(len(s.delta))))
	game.Must(f, err)
	encoded, err := io.ReadAll(blocks)
	game.Must(f, err)
	f.Add(encoded, recipe)
	f.Fuzz(func(t *testing.T, blocks, recipe []byte) {
		compressed := squeeze.Compress(recipe, nil)
		_, err := s.apply(t, binary.LittleEndian.AppendUint32(slices.Concat([]byte(magic), blocks, compressed), uint32(len(compressed))))
		if err != nil && !errors.Is(err, formats.ErrCorrupt) {
			t.Errorf("Apply: %v", err)
		}
	})
}
