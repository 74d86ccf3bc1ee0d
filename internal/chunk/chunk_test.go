package chunk

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"pgregory.net/rapid"
)

// readAll reads a plan on many threads, and puts each chunk in its place.
func readAll(t *testing.T, files []formats.File, pieceSize int) ([]byte, error) {
	plan := NewPlan(func(i int) formats.File { return files[i] }, 0, len(files), pieceSize)
	defer plan.Close()
	all := make([]byte, formats.TotalSize(files))
	return all, parallel.Each(t.Context(), 8, len(plan), func(i int, buf *[]byte) (err error) {
		*buf, err = plan[i].Read(*buf, nil)
		copy(all[plan[i].Start:], *buf)
		return err
	})
}

func TestChunksCoverTheFiles(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		tree := fixture.DrawTree(r)
		var want []byte
		for _, file := range tree.Files() {
			want = append(want, tree[file.Path]...)
		}
		if got, err := readAll(t, tree.Files(), rapid.SampledFrom([]int{64, 5000, 1 << 20}).Draw(r, "piece")); err != nil || !bytes.Equal(got, want) {
			r.Fatalf("got other bytes, %v", err)
		}
	})
}

func TestFileThatChangesAfterTheScan(t *testing.T) {
	const scanned = 1000
	path := filepath.Join(t.TempDir(), "growing.log")
	if err := os.WriteFile(path, make([]byte, scanned), 0o666); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	files := []formats.File{formats.FromDisk("a", path, info)}
	for _, pieceSize := range []int{100, 300, scanned} {
		for _, size := range []int64{0, 500, scanned - 1, scanned + 1, 2 * scanned} {
			if err := os.Truncate(path, size); err != nil {
				t.Fatal(err)
			}
			if _, err := readAll(t, files, pieceSize); !errors.Is(err, formats.ErrSizeChanged) {
				t.Errorf("%d bytes in pieces of %d: %v", size, pieceSize, err)
			}
		}
	}
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	if _, err := readAll(t, files, 100); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a file that is gone: %v", err)
	}
}

// rewriter is a source whose file is saved again just after it is opened.
type rewriter struct {
	formats.Source
	save func() error
}

func (r rewriter) Open() (io.ReadCloser, error) {
	reader, err := r.Source.Open()
	return reader, errors.Join(err, r.save())
}

func TestFileThatIsRewrittenAtTheSameSize(t *testing.T) {
	for _, pieceSize := range []int{100, 1000} {
		path, earlier := filepath.Join(t.TempDir(), "a"), time.Now().Add(-time.Hour)
		save := func() error { return os.WriteFile(path, make([]byte, 1000), 0o666) }
		if err := errors.Join(save(), os.Chtimes(path, earlier, earlier)); err != nil {
			t.Fatal(err)
		}
		info, err := os.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		file := formats.FromDisk("a", path, info)
		onDisk := file.Source

		// Bazel's sandboxes link their inputs, which changes only the ctime.
		file.Source = rewriter{onDisk, func() error { return os.Link(path, path+".link") }}
		if _, err := readAll(t, []formats.File{file}, pieceSize); err != nil {
			t.Errorf("linked, in pieces of %d: %v", pieceSize, err)
		}
		file.Source = rewriter{onDisk, save}
		if _, err := readAll(t, []formats.File{file}, pieceSize); !errors.Is(err, formats.ErrRewritten) {
			t.Errorf("rewritten, in pieces of %d: %v", pieceSize, err)
		}
	}
}
