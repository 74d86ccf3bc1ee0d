package vfs_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/vfs"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/golden"
	"pgregory.net/rapid"
)

func mustWrite(t fixture.Failer, files []formats.File, options vfs.Options) []byte {
	t.Helper()
	out := formats.NewBuffer(make([]byte, 1000))
	if size, err := vfs.Write(context.Background(), out, files, options); err != nil || size != out.Size() {
		t.Fatalf("Write = %d, %v; the output has %d bytes", size, err, out.Size())
	}
	return out.Bytes()
}

func mustRead(t fixture.Failer, archive []byte) *vfs.Reader {
	t.Helper()
	reader, err := vfs.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatalf("NewReader: %v", err)
	}
	return reader
}

func sampleFiles() []formats.File {
	return append(fixture.Tree{
		"large.bin":                        []byte("the largest goes last"),
		"b.txt":                            []byte("b"),
		"C.txt":                            []byte("C"),
		"_.txt":                            []byte("_"),
		"nothing":                          nil,
		"Sea/gull#2.tex":                   []byte("gull"),
		"Sea/deep/@fish":                   []byte("fish"),
		"land/" + strings.Repeat("w", 200): []byte("wide"),
	}.Files(), formats.File{Path: "_void/below", IsDir: true}, formats.File{Path: "Sea", IsDir: true})
}

func TestGolden(t *testing.T) {
	archive := mustWrite(t, sampleFiles(), vfs.Options{})
	golden.Check(t, "sample.vfs", archive)
	// Files by size and then as stricmp has it; folders by name.
	if want := "_bCthe largest goes lastwidegullfish"; !bytes.HasSuffix(archive, []byte(want)) {
		t.Errorf("the payloads are %q, want %q", archive[len(archive)-len(want):], want)
	}
}

func TestAnyTreeComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tree := fixture.DrawTree(t)
		tree["large"] = fixture.Noise(1, rapid.SampledFrom([]int{0, 512 << 10, 512<<10 + 1, 1<<20 + 7}).Draw(t, "large"))
		archive := mustWrite(t, tree.Files(), vfs.Options{Work: formats.Work{Threads: 1}})
		reader := mustRead(t, archive)
		tree.Check(t, reader)

		entries := slices.DeleteFunc(slices.Collect(reader.All()), func(e vfs.Entry) bool { return e.IsDir })
		slices.SortFunc(entries, func(a, b vfs.Entry) int { return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Size, b.Size)) })
		if want := int64(len(archive)) - formats.TotalSize(tree.Files()); entries[0].Offset != want || reader.Verify() != nil {
			t.Fatalf("the payloads start at %d, want %d; Verify: %v", entries[0].Offset, want, reader.Verify())
		}

		threads := rapid.SampledFrom([]int{2, 8}).Draw(t, "threads")
		if !bytes.Equal(archive, mustWrite(t, rapid.Permutation(tree.Files()).Draw(t, "order"), vfs.Options{Work: formats.Work{Threads: threads}})) {
			t.Fatal("another order and thread count give other bytes")
		}
	})
}

func TestTimes(t *testing.T) {
	own, fixed := time.Date(2005, 6, 9, 1, 2, 3, 400, time.UTC), time.Date(1601, 1, 2, 0, 0, 0, 0, time.UTC)
	file := formats.FromBytes("a", nil)
	file.ModTime = own
	for want, options := range map[time.Time]vfs.Options{vfs.DefaultTime(): {}, fixed: {Time: fixed}, own: {KeepTimes: true}} {
		if entry, _ := mustRead(t, mustWrite(t, []formats.File{file}, options)).Lookup("a"); !entry.ModTime().Equal(want) {
			t.Errorf("got %v, want %v", entry.ModTime(), want)
		}
	}
}

func TestBadNamesAreAllNamed(t *testing.T) {
	for _, c := range []struct {
		paths  []string
		want   string
		forced int // how many warnings ForceNames makes of them; 0 if it refuses too
	}{
		{[]string{"a b", "my-dir/ok", "my-dir/fine", "меч", "\xff"}, "4 problems", 4},
		{[]string{"меч"}, `contains "м"`, 1},
		{[]string{"", "/a", "b/../c", `d\e`, "nul\x00", "f/."}, "7 problems", 0},
		{[]string{strings.Repeat("n", vfs.MaxNameLength+1)}, "over 32767 bytes", 0},
		{[]string{"a.txt", "A.TXT"}, "one name to the game", 0},
		{[]string{"a", "a"}, "one name to the game", 0},
		{[]string{"UI/a", "ui/b"}, `"UI" (from "UI/a") and "ui" (from "ui/b")`, 0},
		{[]string{strings.Repeat("d/", 1_000_000) + "a"}, "nested over", 0},
		{[]string{"a", "a/b"}, "one name to the game", 0},
		{[]string{strings.Repeat("d/", formats.MaxDepth+1) + "a"}, "nested over", 0},
	} {
		var files []formats.File
		for _, path := range c.paths {
			files = append(files, formats.FromBytes(path, nil))
		}
		var out formats.Buffer
		if _, err := vfs.Write(t.Context(), &out, files, vfs.Options{}); err == nil || !strings.Contains(err.Error(), c.want) || out.Size() > 0 {
			t.Errorf("%.40q: %.900v; want %q and no output", c.paths, err, c.want)
		}
		var forced formats.Problems
		_, err := vfs.Write(t.Context(), &out, files, vfs.Options{ForceNames: true, OnForced: func(p formats.Problems) { forced = p }})
		if (err == nil) != (c.forced > 0) || len(forced) != c.forced {
			t.Errorf("%.40q, forced: %.200v, with %d warnings", c.paths, err, len(forced))
		}
	}
}

func TestWhatIsWrittenAtTheLimitsCanBeRead(t *testing.T) {
	tree := fixture.Tree{strings.Repeat("d/", formats.MaxDepth) + "a": []byte("deep"), strings.Repeat("n", vfs.MaxNameLength): []byte("long")}
	tree.Check(t, mustRead(t, mustWrite(t, tree.Files(), vfs.Options{})))
}

func TestSizeLimit(t *testing.T) {
	const header = 4 + 8 + 2*(2+16)
	fits := []formats.File{fixture.Zeros("a", 1<<31), fixture.Zeros("b", 1<<31-1-header)}
	if err := vfs.Check(fits, vfs.Options{}); err != nil {
		t.Errorf("the largest archive: %v", err)
	}
	fits[1].Size++
	if _, err := vfs.Write(t.Context(), &fixture.Limited{}, fits, vfs.Options{}); !errors.Is(err, formats.ErrTooLarge) {
		t.Errorf("one byte more: %v", err)
	}
}

func TestFullDisk(t *testing.T) {
	if _, err := vfs.Write(t.Context(), &fixture.Limited{Room: 1 << 20}, []formats.File{fixture.Zeros("a", 4<<20)}, vfs.Options{}); !errors.Is(err, fixture.ErrFull) {
		t.Error(err)
	}
}
