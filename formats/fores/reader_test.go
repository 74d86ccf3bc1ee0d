package fores_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/fixture"
)

var le = binary.LittleEndian

// A forgery is a pack made by hand, with checksums that match whatever it says.
type forgery struct {
	data    []byte
	catalog []byte
	count   uint32
	// stored replaces the catalog in the file, as a zlib stream.
	stored []byte
	// size replaces the catalog's decoded size.
	size uint64
}

func forge(data []byte, entries ...fores.Entry) *forgery {
	f := &forgery{data: data, count: uint32(len(entries))}
	var pool []byte
	for _, e := range entries {
		f.catalog, _ = binary.Append(f.catalog, le, struct {
			PathOffset, PathLength   uint32
			Offset, StoredSize, Size int64
			Codec, Source            uint32
			Hash                     uint64
		}{uint32(48*len(entries) + len(pool)), uint32(len(e.Path)), e.Offset, e.StoredSize, e.Size, uint32(e.Codec), 0, e.Hash})
		pool = append(pool, e.Path...)
	}
	f.catalog = append(f.catalog, pool...)
	return f
}

func (f *forgery) with(change func(*forgery)) *forgery {
	change(f)
	return f
}

func (f *forgery) bytes() []byte {
	content := le.AppendUint32(nil, f.count)
	for i := range min(int64(f.count), int64(len(f.catalog)/48)) {
		entry := f.catalog[48*i:]
		content = append(append(append(content, entry[4:8]...), entry[24:32]...), entry[40:48]...)
		if from, n := uint64(le.Uint32(entry)), uint64(le.Uint32(entry[4:])); from+n <= uint64(len(f.catalog)) && len(content) < 1<<20 {
			content = append(content, f.catalog[from:from+n]...)
		}
	}
	stored, codec, size := f.catalog, uint32(0), uint64(len(f.catalog))
	if f.stored != nil {
		stored, codec = f.stored, 1
	}
	if f.size != 0 {
		size = f.size
	}
	body, dataSize := slices.Concat(f.data, stored), uint64(len(f.data))
	header, _ := binary.Append([]byte("FORS\x02\x00\x00\x00"), le, []uint64{
		plainFNV(body), 80 + dataSize, uint64(len(stored)), size, uint64(codec) | uint64(f.count)<<32, 80, dataSize, plainFNV(content),
	})
	return slices.Concat(le.AppendUint64(header, plainFNV(header)), body)
}

func deflate(data []byte) []byte {
	var stream bytes.Buffer
	w, _ := zlib.NewWriterLevel(&stream, zlib.BestSpeed)
	_, _ = w.Write(data)
	_ = w.Close()
	return stream.Bytes()
}

func storedEntry(path string, offset int64, content string) fores.Entry {
	size := int64(len(content))
	return fores.Entry{Path: path, Offset: offset, Size: size, StoredSize: size, Hash: plainFNV([]byte(content))}
}

func TestReaderIsAnFS(t *testing.T) {
	reader := mustRead(t, mustWrite(t, smallTree(), fores.DefaultOptions()))
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			if err := fstest.TestFS(reader, "empty", "maps.txt", "maps/twin.map", "звук/bell.ogg"); err != nil {
				t.Error(err)
			}
		})
	}
	readers.Wait()
	if _, err := reader.Open("MAPS.txt"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("another case of letters: %v", err)
	}
	if err := fstest.TestFS(mustRead(t, mustWrite(t, nil, fores.DefaultOptions()))); err != nil {
		t.Errorf("an empty pack: %v", err)
	}
}

func TestReadsWhatOtherWritersMay(t *testing.T) {
	text := strings.Repeat("x", 1<<20)
	stream := deflate([]byte(text))
	f := forge(append([]byte("gap late early"), stream...),
		storedEntry("a", 89, "early"), storedEntry("b", 84, "late"), storedEntry("c", 84, "late"),
		fores.Entry{Path: "d", Offset: 94, StoredSize: int64(len(stream)), Size: 1 << 20, Codec: fores.Deflated, Hash: plainFNV([]byte(text))})
	f.stored = deflate(f.catalog)
	reader := mustRead(t, f.bytes())
	fixture.Tree{"a": []byte("early"), "b": []byte("late"), "c": []byte("late"), "d": []byte(text)}.Check(t, reader)
	if err := reader.Verify(t.Context(), formats.Work{}); err != nil {
		t.Error(err)
	}
}

func TestEveryCutAndFlippedBitIsNoticed(t *testing.T) {
	pack := mustWrite(t, smallTree(), fores.DefaultOptions())
	for i := range pack {
		if _, err := fores.NewReader(bytes.NewReader(pack[:i]), int64(i)); !errors.Is(err, formats.ErrCorrupt) {
			t.Fatalf("cut at %d: %v", i, err)
		}
		damaged := bytes.Clone(pack)
		damaged[i] ^= 1 << (i % 8)
		reader, err := fores.NewReader(bytes.NewReader(damaged), int64(len(damaged)))
		if err == nil {
			err = reader.Verify(t.Context(), formats.Work{})
		}
		if !errors.Is(err, formats.ErrCorrupt) {
			t.Fatalf("damage at %d: %v", i, err)
		}
	}
}

func TestHostileCatalogsAreRefused(t *testing.T) {
	one := func(change func(*fores.Entry)) *forgery {
		entry := storedEntry("a", 80, "data")
		change(&entry)
		return forge([]byte("data"), entry)
	}
	sound := func() *forgery { return one(func(*fores.Entry) {}) }
	for name, c := range map[string]struct {
		pack *forgery
		want string
	}{
		"parent path":       {one(func(e *fores.Entry) { e.Path = "../a" }), `".."`},
		"backslash":         {one(func(e *fores.Entry) { e.Path = `..\a` }), "contains"},
		"a million deep":    {one(func(e *fores.Entry) { e.Path = strings.Repeat("a/", 1_000_000) + "a" }), "nested over"},
		"drive":             {one(func(e *fores.Entry) { e.Path = "C:/a" }), "contains"},
		"unknown codec":     {one(func(e *fores.Entry) { e.Codec = 2 }), "unknown codec"},
		"in the header":     {one(func(e *fores.Entry) { e.Offset = 79 }), "outside"},
		"into the catalog":  {one(func(e *fores.Entry) { e.Offset = 81 }), "outside"},
		"overflowing":       {one(func(e *fores.Entry) { e.Size, e.StoredSize = math.MaxInt64, math.MaxInt64 }), "outside"},
		"negative":          {one(func(e *fores.Entry) { e.Size, e.StoredSize = -1, -1 }), "cannot give"},
		"two sizes":         {one(func(e *fores.Entry) { e.Size = 5 }), "cannot give"},
		"a terabyte":        {one(func(e *fores.Entry) { e.Size, e.Codec = 1<<40, fores.Deflated }), "cannot give"},
		"patch source":      {sound().with(func(f *forgery) { f.catalog[36] = 1 }), "unknown source"},
		"path past pool":    {sound().with(func(f *forgery) { f.catalog[4] = 2 }), "does not fit"},
		"path before pool":  {sound().with(func(f *forgery) { f.catalog[0] = 47 }), "does not fit"},
		"billions of files": {sound().with(func(f *forgery) { f.count = math.MaxUint32 }), "do not fit"},
		"declares 4 GiB":    {sound().with(func(f *forgery) { f.stored, f.size = deflate(f.catalog), math.MaxUint32 }), "the limit is"},
		"declares 100 MiB":  {sound().with(func(f *forgery) { f.stored, f.size = deflate(f.catalog), 100<<20 }), "cannot give"},
		"inflates further":  {sound().with(func(f *forgery) { f.stored = deflate(append(f.catalog, make([]byte, 1<<20)...)) }), "catalog"},
		"unsorted":          {forge(nil, storedEntry("b", 80, ""), storedEntry("a", 80, "")), "out of order"},
		"repeated":          {forge(nil, storedEntry("a", 80, ""), storedEntry("a", 80, "")), "repeated"},
		"one huge pool range": {forge(nil, slices.Repeat([]fores.Entry{storedEntry("", 80, "")}, 10_000)...).with(func(f *forgery) {
			for i := range 10_000 {
				le.PutUint32(f.catalog[48*i+4:], uint32(1<<20+i))
			}
			f.catalog = append(f.catalog, bytes.Repeat([]byte("a"), 2<<20)...)
		}), "does not fit"},
	} {
		pack := c.pack.bytes()
		var err error
		allocated := fixture.Allocated(func() { _, err = fores.NewReader(bytes.NewReader(pack), int64(len(pack))) })
		if !errors.Is(err, formats.ErrCorrupt) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
		if allocated > 2*len(pack)+1<<20 {
			t.Errorf("%s: %d bytes were allocated for a pack of %d", name, allocated, len(pack))
		}
	}
}

func TestBadPayloadsNeverPassForGood(t *testing.T) {
	for _, size := range []int{100, 1 << 20} { // decoded at once, and as a stream
		content := make([]byte, size)
		stream := deflate(content)
		for name, c := range map[string]struct {
			stream   []byte
			declared []byte
		}{
			"inflates further": {stream, content[:size-1]},
			"ends early":       {stream, append(content, 0)},
			"cut":              {stream[:len(stream)-1], content},
			"trailing byte":    {append(bytes.Clone(stream), 0), content},
			"other content":    {stream, append([]byte{1}, content[1:]...)},
		} {
			entry := fores.Entry{Path: "a", Offset: 80, StoredSize: int64(len(c.stream)), Size: int64(len(c.declared)), Codec: fores.Deflated, Hash: plainFNV(c.declared)}
			reader := mustRead(t, forge(c.stream, entry).bytes())
			_, wholeErr := reader.ReadFile("a")
			file, _ := reader.Open("a")
			_, fullErr := io.ReadFull(iotest.HalfReader(file), make([]byte, len(c.declared)))
			for _, err := range []error{wholeErr, fullErr, reader.Verify(t.Context(), formats.Work{})} {
				if !errors.Is(err, formats.ErrCorrupt) || !strings.Contains(err.Error(), "read a:") {
					t.Errorf("%s, %d bytes: %v", name, size, err)
				}
			}
		}
	}
}
