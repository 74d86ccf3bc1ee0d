package fores_test

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"pgregory.net/rapid"
)

func mustWrite(t fixture.Failer, tree fixture.Tree, options fores.Options) []byte {
	t.Helper()
	out := formats.NewBuffer([]byte("what was there before"))
	if size, err := fores.Write(context.Background(), out, tree.Files(), options); err != nil || size != out.Size() {
		t.Fatalf("Write = %d, %v; the output has %d bytes", size, err, out.Size())
	}
	return out.Bytes()
}

func mustRead(t fixture.Failer, pack []byte) *fores.Reader {
	t.Helper()
	reader, err := fores.NewReader(bytes.NewReader(pack), int64(len(pack)))
	if err != nil {
		t.Fatalf("NewReader: %v", err)
	}
	return reader
}

func plainFNV(b []byte) uint64 {
	hash := fnv.New64a()
	hash.Write(b)
	return hash.Sum64()
}

// checkByTheBook holds a pack's payloads to the format's rules, with the
// standard library's zlib and FNV in place of ours.
func checkByTheBook(t fixture.Failer, pack []byte, tree fixture.Tree, options fores.Options) {
	t.Helper()
	reader := mustRead(t, pack)
	tree.Check(t, reader)
	next, placed := int64(80), map[string]int64{}
	for r := range reader.All() {
		want := tree[r.Path]
		if earlier, shared := placed[string(want)]; shared && options.Dedup && r.Size > 0 {
			if r.Offset != earlier {
				t.Fatalf("%q is at %d, and its twin at %d", r.Path, r.Offset, earlier)
			}
			continue
		}
		if r.Offset != next {
			t.Fatalf("%q is at %d, want %d", r.Path, r.Offset, next)
		}
		placed[string(want)], next = next, next+r.StoredSize
		got := pack[r.Offset:next]
		if r.Codec == fores.Deflated {
			if options.Level == 0 || r.Size < 64 || r.StoredSize >= r.Size-r.Size*int64(options.MinGain)/100 {
				t.Fatalf("%q should be stored: %+v", r.Path, r.Entry)
			}
			got = inflateExactly(t, got)
		}
		if !bytes.Equal(got, want) || r.Hash != plainFNV(want) {
			t.Fatalf("%q has the wrong payload or hash", r.Path)
		}
	}
	if int64(binary.LittleEndian.Uint64(pack[16:])) != next || reader.PackHash() != plainFNV(pack[80:]) {
		t.Fatalf("the catalog offset or the PackHash is wrong")
	}
}

func inflateExactly(t fixture.Failer, stream []byte) []byte {
	t.Helper()
	in := bytes.NewReader(stream)
	decoder, err := zlib.NewReader(in)
	if err != nil {
		t.Fatalf("zlib: %v", err)
	}
	data, err := io.ReadAll(decoder)
	if err != nil || in.Len() > 0 {
		t.Fatalf("zlib: %v, with %d bytes left", err, in.Len())
	}
	return data
}

func TestAnyTreeIsPackedByTheBook(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tree := fixture.DrawTree(t)
		options := fores.Options{Dedup: rapid.Bool().Draw(t, "dedup")}
		options.Level = rapid.IntRange(0, 9).Draw(t, "level")
		options.MinGain = rapid.SampledFrom([]int{0, 5, 60, 100}).Draw(t, "gain")
		pack := mustWrite(t, tree, options)
		checkByTheBook(t, pack, tree, options)

		options.Threads = rapid.SampledFrom([]int{1, 8}).Draw(t, "threads")
		var again formats.Buffer
		_, err := fores.Write(t.Context(), &again, rapid.Permutation(tree.Files()).Draw(t, "order"), options)
		if err != nil || !bytes.Equal(again.Bytes(), pack) {
			t.Fatalf("another order and thread count give other bytes (%v)", err)
		}
	})
}

func TestGainRuleIsExact(t *testing.T) {
	for _, size := range []int{1000, codec.PieceSize + 1000} {
		tree := fixture.Tree{"a": fixture.Prose(1, size)}
		options := fores.DefaultOptions()
		deflated := int(mustRead(t, mustWrite(t, tree, options)).At(0).StoredSize)
		for deflated < size-size*options.MinGain/100 {
			options.MinGain++
		}
		for _, want := range []fores.Codec{fores.Stored, fores.Deflated} {
			if got := mustRead(t, mustWrite(t, tree, options)).At(0).Codec; got != want {
				t.Errorf("%d of %d bytes at a gain of %d%%: %v, want %v", deflated, size, options.MinGain, got, want)
			}
			options.MinGain--
		}
	}
}

func TestCollidingFilesShareNothing(t *testing.T) {
	for _, tail := range []int{0, codec.PieceSize} {
		tree := fixture.Tree{}
		for i, path := range []string{"a", "b", "c", "d"} {
			// Equal states stay equal, so any common tail keeps the collision.
			tree[path] = append([]byte(fixture.Colliding[i%2]), fixture.Noise(1, tail)...)
		}
		pack := mustWrite(t, tree, fores.DefaultOptions())
		if reader := mustRead(t, pack); reader.At(0).Hash != reader.At(1).Hash {
			t.Fatal("the files do not collide")
		}
		checkByTheBook(t, pack, tree, fores.DefaultOptions())
	}
}

func TestLinkGivesTheBytesOfWrite(t *testing.T) {
	tree := largeTree()
	for path, data := range smallTree() {
		tree[path] = data
	}
	var files []formats.File
	for i, file := range tree.Files() {
		if i%4 > 0 { // the rest is encoded by Link itself
			file = mustRead(t, mustWrite(t, fixture.Tree{file.Path: tree[file.Path]}, fores.DefaultOptions())).At(0).File()
		}
		files = append(files, file)
	}
	var linked formats.Buffer
	if _, err := fores.Link(t.Context(), &linked, files, fores.DefaultOptions()); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(linked.Bytes(), mustWrite(t, tree, fores.DefaultOptions())) {
		t.Error("the linked pack differs")
	}
}

// The first release wrote paths with U+FFFD, and the engine's writer takes both a and a/b.
func TestPacksThatWeWouldNotWriteAreReadAndLinked(t *testing.T) {
	for _, name := range []string{"first_release_fffd.fores", "file_and_folder.fores"} {
		pack, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		options, files := fores.Options{}, mustRead(t, pack).Files()
		if fores.Check(files, options) == nil {
			t.Errorf("%s passes as strict", name)
		}
		options.ForceNames = true
		var linked formats.Buffer
		if _, err := fores.Link(t.Context(), &linked, files, options); err != nil || !bytes.Equal(linked.Bytes(), pack) {
			t.Errorf("%s: linked to other bytes, %v", name, err)
		}
	}
}

func TestBadPathsAreAllNamed(t *testing.T) {
	for _, c := range []struct {
		paths  []string
		want   []string
		forced bool // whether ForceNames lets them in
	}{
		{[]string{".", "/abs", "a//b", "a/../b", "a/./b", "dir/"}, []string{"6 problems", `"/abs"`, `"a/../b"`}, false},
		{[]string{"C:x", "nul\x00", "bad\xff"}, []string{"contains ':'", `contains '\x00'`, "not valid UTF-8"}, false},
		{[]string{"garbled\ufffd"}, []string{"U+FFFD"}, false},
		{[]string{`a\b`, "a/b"}, []string{`both have the path "a/b"`}, false},
		{[]string{"a", "a.txt", "a/b"}, []string{`"a" is both a file`}, false},
		{[]string{strings.Repeat("a/", formats.MaxDepth+1) + "a"}, []string{"nested over"}, false},
		{[]string{"UI", "ui.txt", "ui/a"}, []string{`"ui" differs only in case from "UI"`}, true},
		{[]string{"Меч", "меч"}, []string{"only in case"}, true},
		{[]string{"UI/a", "UI/b", "ui/c", "ui/d"}, []string{`"ui" differs only in case from "UI"`}, true},
	} {
		var files []formats.File
		for _, path := range c.paths {
			files = append(files, formats.FromBytes(path, nil))
		}
		var out formats.Buffer
		_, err := fores.Write(t.Context(), &out, files, fores.DefaultOptions())
		if err == nil || out.Size() > 0 || errors.Is(err, formats.ErrStrictName) != c.forced {
			t.Fatalf("%q: %v, with %d bytes written", c.paths, err, out.Size())
		}
		for _, want := range c.want {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%q: the error lacks %s: %v", c.paths, want, err)
			}
		}
		if err := fores.Check(files, fores.Options{ForceNames: true}); (err == nil) != c.forced {
			t.Errorf("%q, forced: %v", c.paths, err)
		}
	}
}

func TestLimitsAreRefused(t *testing.T) {
	files := slices.Repeat([]formats.File{{Path: strings.Repeat("a", 1<<20)}}, 129)
	if err := fores.Check(files, fores.Options{}); !errors.Is(err, formats.ErrTooLarge) {
		t.Errorf("a huge catalog: %v", err)
	}
	for _, compression := range []fores.Compression{{Level: -1}, {Level: 10}, {MinGain: 101}} {
		if _, err := fores.Write(t.Context(), new(formats.Buffer), nil, fores.Options{Compression: compression}); err == nil {
			t.Errorf("%+v is accepted", compression)
		}
	}
}

func TestFailuresEndTheWrite(t *testing.T) {
	files := largeTree().Files()
	for _, room := range []int64{0, 100, codec.PieceSize, 3 * codec.PieceSize} {
		if _, err := fores.Write(t.Context(), &fixture.Limited{Room: room}, files, fores.DefaultOptions()); !errors.Is(err, fixture.ErrFull) {
			t.Errorf("with room for %d bytes: %v", room, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	options := fores.DefaultOptions()
	options.Progress = func(int64) { cancel() }
	if _, err := fores.Write(ctx, new(formats.Buffer), files, options); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestProgressCountsEveryByteOnce(t *testing.T) {
	tree := largeTree()
	var done atomic.Int64
	options := fores.DefaultOptions()
	options.Progress = func(bytes int64) { done.Add(bytes) }
	mustWrite(t, tree, options)
	if want := formats.TotalSize(tree.Files()); done.Load() != want {
		t.Errorf("reported %d bytes, want %d", done.Load(), want)
	}
}

func TestPackPast4GiB(t *testing.T) {
	if testing.Short() {
		t.Skip("hashes 8 GiB")
	}
	const huge = 1<<32 + 3
	var out fixture.Sparse
	size, err := fores.Write(t.Context(), &out, []formats.File{fixture.Zeros("a", huge), formats.FromBytes("b", []byte("far"))}, fores.Options{})
	if err != nil {
		t.Fatal(err)
	}
	reader, err := fores.NewReader(&out, size)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := reader.ReadFile("b"); string(got) != "far" || reader.At(0).Size != huge || reader.At(1).Offset != 80+huge {
		t.Errorf("got %q, %v from %+v", got, err, reader.At(1).Entry)
	}
}
