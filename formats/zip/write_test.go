package zip

import (
	"archive/zip"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/golden"
)

func TestGoldenAndReadByTheStandardLibrary(t *testing.T) {
	tree := fixture.Tree{
		"empty":     nil,
		"звук.ogg":  fixture.Noise(1, 5000),
		"maps/a":    fixture.Prose(1, 5000),
		"maps/b":    fixture.Prose(2, 5000),
		"maps/huge": slices.Concat(fixture.Noise(2, codec.PieceSize), fixture.Prose(3, codec.PieceSize+9)),
	}
	files := append(tree.Files(), formats.File{Path: "maps", IsDir: true}, formats.File{Path: "void", IsDir: true})
	for _, threads := range []int{1, 8} {
		var sums []byte
		for _, level := range []int{0, 6} {
			out, err := os.Create(filepath.Join(t.TempDir(), "a.zip"))
			if err != nil {
				t.Fatal(err)
			}
			defer out.Close()
			size, writeErr := Write(t.Context(), out, files, Options{Level: level, MinGain: 5, Work: formats.Work{Threads: threads}})
			reader, readErr := zip.NewReader(out, size)
			data, err := os.ReadFile(out.Name())
			if err := errors.Join(writeErr, readErr, err); err != nil {
				t.Fatal(err)
			}
			tree.Check(t, reader)
			sums = fmt.Appendf(sums, "level %d: %d members, %d bytes, sha256 %x\n", level, len(reader.File), size, sha256.Sum256(data))
		}
		golden.Check(t, "sums.txt", sums)
	}
}

func TestBadPathsAreRefused(t *testing.T) {
	for _, path := range []string{"../up", "/absolute", "a", "a/below"} {
		if _, err := arrange([]formats.File{formats.FromBytes("a", nil), formats.FromBytes(path, nil)}); err == nil {
			t.Errorf("%q is accepted", path)
		}
	}
}
