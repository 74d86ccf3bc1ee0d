package unpack

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/flate"
	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fnv"
)

// A meter counts the bytes read from an archive, and fails while it has an error.
type meter struct {
	io.ReaderAt
	bytes int64
	err   error
}

func (m *meter) ReadAt(b []byte, offset int64) (int, error) {
	if m.err != nil {
		return 0, m.err
	}
	m.bytes += int64(len(b))
	return m.ReaderAt.ReadAt(b, offset)
}

func pack(data []byte, codec Codec) (File, *meter) {
	stored := data
	if codec == Deflate {
		var out bytes.Buffer
		w, _ := flate.NewWriter(&out, flate.BestSpeed)
		_, _ = w.Write(data)
		_ = w.Close()
		stored = out.Bytes()
	}
	archive := &meter{ReaderAt: bytes.NewReader(stored)}
	extent := Extent{Archive: archive, StoredSize: int64(len(stored)), Size: int64(len(data)), Codec: codec}
	return File{Extent: extent, Path: "a", Hash: &Hash{fnv.Start, fnv.Update}, Sum: fnv.Sum(data)}, archive
}

func readAt(r *Reader, offset int64, size int) ([]byte, error) {
	if _, err := r.Seek(offset, io.SeekStart); err != nil {
		return nil, err
	}
	b := make([]byte, size)
	_, err := io.ReadFull(r, b)
	return b, err
}

func TestLargeFilesKeepTheContractsOfIO(t *testing.T) {
	data := fixture.Prose(1, 3<<20)
	for _, codec := range []Codec{Stored, Deflate} {
		file, _ := pack(data, codec)
		if err := iotest.TestReader(file.Open(), data); err != nil {
			t.Errorf("codec %d: %.300v", codec, err)
		}
	}
}

func TestSeeksAreShortAndMemoryIsBounded(t *testing.T) {
	data := fixture.Prose(1, 16<<20)
	file, archive := pack(data, Deflate)
	r := file.NewReader()
	for offset := len(data) - 100; offset > 0; offset -= 500_001 {
		archive.bytes = 0
		if got, err := readAt(r, int64(offset), 100); err != nil || !bytes.Equal(got, data[offset:][:100]) {
			t.Fatalf("wrong bytes at %d: %v", offset, err)
		}
		if isFirst := offset == len(data)-100; !isFirst && archive.bytes > file.StoredSize/32 {
			t.Fatalf("going to %d read %d of %d bytes", offset, archive.bytes, file.StoredSize)
		}
	}
	if len(r.checkpoints) > maxCheckpoints {
		t.Errorf("%d checkpoints", len(r.checkpoints))
	}
}

func TestWhichReadsAreChecked(t *testing.T) {
	const size = 1 << 20
	for name, c := range map[string]struct {
		codec   Codec
		reads   [][2]int // offset and size, before the last byte is read
		checked bool
	}{
		"stored, from the start":    {Stored, [][2]int{{0, size - 1}}, true},
		"stored, after a look back": {Stored, [][2]int{{0, 512}, {100, size - 101}}, true},
		"stored, with a gap":        {Stored, [][2]int{{0, 512}}, false},
		"deflated, the end alone":   {Deflate, nil, true},
		"deflated, to and fro":      {Deflate, [][2]int{{700_000, 9}, {5, 9}, {300_000, 9}}, true},
	} {
		file, _ := pack(fixture.Prose(1, size), c.codec)
		file.Sum++
		r := file.NewReader()
		for _, read := range c.reads {
			if _, err := readAt(r, int64(read[0]), read[1]); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
		for range 2 {
			if _, err := readAt(r, size-1, 1); errors.Is(err, formats.ErrCorrupt) != c.checked {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestFailureToReadIsNoDamageAndCanBeTriedAgain(t *testing.T) {
	data := fixture.Prose(1, 1<<20)
	file, archive := pack(data, Deflate)
	r := file.NewReader()
	for _, offset := range []int64{0, 900_000} {
		archive.err = fs.ErrPermission
		if _, err := readAt(r, offset, 10); !errors.Is(err, fs.ErrPermission) || errors.Is(err, formats.ErrCorrupt) {
			t.Error(err)
		}
		archive.err = nil
		if got, err := readAt(r, offset, 10); err != nil || !bytes.Equal(got, data[offset:][:10]) {
			t.Error(err)
		}
	}
	_ = r.Close()
	if _, err := r.Read(data); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
