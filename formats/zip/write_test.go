package zip_test

import (
	stdzip "archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/zip"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/golden"
	"pgregory.net/rapid"
)

type writeFunc func(context.Context, formats.Output, []formats.File, zip.Options) (int64, error)

func written(t fixture.Failer, write writeFunc, files []formats.File, options zip.Options) []byte {
	t.Helper()
	out := formats.NewBuffer(bytes.Repeat([]byte("what was there before"), 100))
	if size, err := write(context.Background(), out, files, options); err != nil || size != out.Size() {
		t.Fatalf("wrote %d bytes, %v; the output has %d", size, err, out.Size())
	}
	return out.Bytes()
}

func membersOf(t fixture.Failer, archive []byte) []formats.File {
	t.Helper()
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)), zip.ReadOptions{})
	if err != nil {
		t.Fatalf("NewReader: %v", err)
	}
	return reader.Files()
}

func openByTheBook(t fixture.Failer, archive []byte) *stdzip.Reader {
	t.Helper()
	reader, err := stdzip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatalf("archive/zip: %v", err)
	}
	return reader
}

// everyWay takes every way through the writer.
func everyWay() fixture.Tree {
	const piece = codec.PieceSize
	return fixture.Tree{
		"empty":                 nil,
		"звук.ogg":              fixture.Noise(1, 5000),
		"maps/a":                fixture.Prose(1, 5000),
		"maps/b":                fixture.Prose(2, 5000),
		"maps/twin":             fixture.Prose(1, 5000),
		"starts badly":          slices.Concat(fixture.Noise(2, piece), fixture.Prose(3, piece+9)),
		"starts badly, twin":    slices.Concat(fixture.Noise(2, piece), fixture.Prose(3, piece+9)),
		"starts well, and only": slices.Concat(fixture.Prose(4, piece/8), fixture.Noise(5, 3*piece)),
		"z, last":               fixture.Prose(5, piece+1),
	}
}

func TestGoldenAndReadByTheStandardLibrary(t *testing.T) {
	tree := everyWay()
	files := append(tree.Files(), formats.File{Path: "maps", IsDir: true}, formats.File{Path: "void", IsDir: true})
	for _, threads := range []int{1, 8} {
		var listing []byte
		for _, level := range []int{0, 6} {
			archive := written(t, zip.Write, files, zip.Options{Level: level, MinGain: 5, Work: formats.Work{Threads: threads}})
			reader := openByTheBook(t, archive)
			tree.Check(t, reader)
			listing = fmt.Appendf(listing, "level %d: sha256 %x\n", level, sha256.Sum256(archive))
			for _, m := range reader.File {
				listing = fmt.Appendf(listing, "  %v flags %#x method %d %7d of %7d %s\n", m.Mode(), m.Flags, m.Method, m.CompressedSize64, m.UncompressedSize64, m.Name)
			}
		}
		golden.Check(t, "sums.txt", listing)
	}
}

func TestAnyTreeIsWrittenAndLinkedAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tree := fixture.DrawTree(t)
		options := zip.Options{Level: rapid.IntRange(0, 9).Draw(t, "level"), MinGain: rapid.SampledFrom([]int{0, 5, 100}).Draw(t, "gain")}
		archive := written(t, zip.Write, tree.Files(), options)
		tree.Check(t, openByTheBook(t, archive))

		files := tree.Files()
		for i, member := range membersOf(t, archive) {
			if rapid.Bool().Draw(t, "linked") {
				files[i] = member
			}
		}
		options.Threads = rapid.SampledFrom([]int{1, 8}).Draw(t, "threads")
		if !bytes.Equal(written(t, zip.Link, rapid.Permutation(files).Draw(t, "order"), options), archive) {
			t.Fatalf("linking gives other bytes")
		}
	})
}

func TestLinkOfShardsGivesTheBytesOfWrite(t *testing.T) {
	options, files := zip.DefaultOptions(), everyWay().Files()
	want := written(t, zip.Write, files, options)
	for _, count := range []int{1, 3} {
		shards := make([][]formats.File, count)
		for i, file := range files {
			file.Path = "shard/" + file.Path
			shards[i%count] = append(shards[i%count], file)
		}
		var linked []formats.File
		for _, shard := range shards {
			for _, member := range membersOf(t, written(t, zip.Write, shard, options)) {
				member.Path, member.Source = strings.TrimPrefix(member.Path, "shard/"), formats.WithOrigin(member.Source, "elsewhere")
				linked = append(linked, member)
			}
		}
		// At level 0, only what is copied can come out deflated.
		if !bytes.Equal(written(t, zip.Link, linked, zip.Options{}), want) {
			t.Errorf("%d shards give other bytes", count)
		}
	}
}

func TestBadPathsAreRefused(t *testing.T) {
	for path, forceable := range map[string]bool{
		"../up": false, "/absolute": false, "dir/": false, `back\slash`: false, "é": false, "é/below": false, strings.Repeat("a", 1<<16): false,
		"É": true, "e\u0301": true, "C:": true, "bad\xff": true,
	} {
		files := []formats.File{formats.FromBytes("é", nil), formats.FromBytes(path, nil)}
		var out formats.Buffer
		if _, err := zip.Write(t.Context(), &out, files, zip.DefaultOptions()); err == nil || out.Size() > 0 || errors.Is(err, formats.ErrStrictName) != forceable {
			t.Errorf("%.20q: %v", path, err)
		}
		if err := zip.Check(files, zip.Options{ForceNames: true}); (err == nil) != forceable {
			t.Errorf("%.20q, forced: %v", path, err)
		}
	}
	if err := zip.Check(nil, zip.Options{Level: 10}); err == nil {
		t.Error("level 10 is accepted")
	}
}

func TestFullDisk(t *testing.T) {
	files := fixture.Tree{"a": fixture.Noise(1, 1000)}.Files()
	for _, room := range []int64{0, int64(len(written(t, zip.Write, files, zip.Options{}))) - 1} {
		if _, err := zip.Write(t.Context(), &fixture.Limited{Room: room}, files, zip.Options{}); !errors.Is(err, fixture.ErrFull) {
			t.Errorf("with room for %d bytes: %v", room, err)
		}
	}
}

func TestArchivePast4GiB(t *testing.T) {
	const huge = 1<<32 + 3
	var out fixture.Sparse
	size, err := zip.Write(t.Context(), &out, []formats.File{fixture.Zeros("a", huge), formats.FromBytes("b", []byte("far"))}, zip.Options{})
	if err != nil {
		t.Fatal(err)
	}
	reader, err := stdzip.NewReader(&out, size)
	if err != nil {
		t.Fatal(err)
	}
	far, err := reader.Open("b")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(far); string(got) != "far" || err != nil || reader.File[0].CompressedSize64 != huge {
		t.Errorf("got %q, %v after %+v", got, err, reader.File[0].FileHeader)
	}
}

// The first release named DOS as the creator, and gave large files a data descriptor.
func TestArchiveOfTheFirstReleaseIsReadAndLinked(t *testing.T) {
	old, err := os.ReadFile("testdata/first_release.zip")
	if err != nil {
		t.Fatal(err)
	}
	tree := fixture.Tree{"empty": nil, "maps/zeros": make([]byte, 2*codec.PieceSize), "tür.txt": []byte("knock\n")}
	for _, write := range []writeFunc{zip.Write, zip.Link} {
		tree.Check(t, openByTheBook(t, written(t, write, membersOf(t, old), zip.DefaultOptions())))
	}
}
