package pipeline_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fnv"
	"github.com/rules-pak/rules_pak/internal/pipeline"
)

func listOf(files []formats.File) []pipeline.File {
	list := make([]pipeline.File, len(files))
	for i := range files {
		list[i] = pipeline.File{Path: files[i].Path, File: &files[i]}
	}
	return list
}

func TestNamesAreComposedUnlessForced(t *testing.T) {
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	for _, c := range []struct {
		paths, want []string
		problem     string
	}{
		{paths: []string{decomposed + "/a", "caff"}, want: []string{"caff", composed + "/a"}},
		{paths: []string{"a/X", "a/b/x", "b/x", "x"}, want: []string{"a/X", "a/b/x", "b/x", "x"}},
		{paths: []string{"a/X", "a/b/c/d", "a/x/y"}, problem: `"a/x" differs only in case from "a/X"`},
		{paths: []string{decomposed, composed}, problem: `"caf\u00e9" and "cafe\u0301" are two Unicode forms`},
		{paths: []string{decomposed + "/a", composed + "/b"}, problem: "two Unicode forms"},
		{paths: []string{decomposed, composed + "/b"}, problem: "two Unicode forms"},
		{paths: []string{"x/" + decomposed, "x/" + strings.ToUpper(composed)}, problem: "only in case"},
	} {
		for _, force := range []bool{false, true} {
			var files []formats.File
			for _, path := range c.paths {
				files = append(files, formats.FromBytes(path, nil))
			}
			list := listOf(files)
			err := pipeline.Arrange(list, pipeline.Names{Check: pipeline.CheckParts, Force: force})
			var got []string
			for _, file := range list {
				got = append(got, file.Path)
			}
			switch {
			case force && (err != nil || !slices.Equal(got, slices.Sorted(slices.Values(c.paths)))),
				!force && c.problem == "" && (err != nil || !slices.Equal(got, c.want)),
				!force && c.problem != "" && (!errors.Is(err, formats.ErrStrictName) || !strings.Contains(err.Error(), c.problem)):
				t.Errorf("%+q, forced %v: got %+q, %v", c.paths, force, got, err)
			}
		}
	}
}

// counting is an output that counts the reads of it.
type counting struct {
	formats.Buffer
	reads atomic.Int64
}

func (c *counting) ReadAt(b []byte, offset int64) (int, error) {
	c.reads.Add(1)
	return c.Buffer.ReadAt(b, offset)
}

func TestFilesWithOneSumAreNotAllCompared(t *testing.T) {
	const count = 1000
	var files []formats.File
	for i := range 2 * count {
		files = append(files, formats.FromBytes("", fmt.Appendf(nil, "%8d", i%count)))
	}
	useless := pipeline.Checksum{SumEach: func(sums []uint64, _ [][]byte) { clear(sums) }}
	var out counting
	data, err := pipeline.Write(t.Context(), &out, listOf(files), pipeline.Format{Checksum: useless, Share: true}, codec.Compression{}, formats.Work{})
	if err != nil || out.reads.Load() > 4*count {
		t.Fatalf("%d reads, %v", out.reads.Load(), err)
	}
	for i, payload := range data.Payloads {
		if want := int64(i % count * 8); payload.Offset != want {
			t.Fatalf("file %d is at %d, want %d", i, payload.Offset, want)
		}
	}
}

func TestLargeDuplicatesAreEncodedOnce(t *testing.T) {
	const size = codec.PieceSize + 100
	// They start alike, so the first look cannot tell them apart.
	a := fixture.Prose(1, size)
	b := append(bytes.Clone(a[:size-1]), '!')
	contents := [][]byte{a, b, a, b, b, a}
	var files []formats.File
	for _, data := range contents {
		files = append(files, formats.FromBytes("", data))
	}
	for _, share := range []bool{false, true} {
		var summed atomic.Int64
		checksum := pipeline.Checksum{SumEach: fnv.SumEach, Update: func(sum uint64, b []byte) uint64 {
			summed.Add(int64(len(b)))
			return fnv.Update(sum, b)
		}}
		var out formats.Buffer
		format := pipeline.Format{Frame: codec.Zlib, Checksum: checksum, Share: share, SumAll: true}
		data, err := pipeline.Write(t.Context(), &out, listOf(files), format, codec.Compression{Level: 1}, formats.Work{})
		if err != nil || summed.Load() != 2*size+data.End || data.Sum != fnv.Update(0, out.Bytes()[:data.End]) {
			t.Fatalf("share %v: summed %d bytes for an output of %d, %v", share, summed.Load(), data.End, err)
		}
		for i, payload := range data.Payloads {
			got, err := io.ReadAll(codec.NewReader(io.NewSectionReader(&out, payload.Offset, payload.StoredSize)))
			if err != nil || !bytes.Equal(got, contents[i]) {
				t.Errorf("share %v: file %d is wrong, %v", share, i, err)
			}
		}
	}
}

func TestManyThreadsHoldLittleMemory(t *testing.T) {
	files := listOf([]formats.File{fixture.Zeros("", 100<<20)})
	format := pipeline.Format{Checksum: pipeline.Checksum{Update: fnv.Update}, SumAll: true}
	var err error
	allocated := fixture.Allocated(func() {
		_, err = pipeline.Write(t.Context(), new(fixture.Sparse), files, format, codec.Compression{}, formats.Work{Threads: 64})
	})
	if err != nil || allocated > 16<<20 {
		t.Errorf("%d bytes are allocated, %v", allocated, err)
	}
}
