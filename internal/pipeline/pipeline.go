// Package pipeline is what the writers of .fores and ZIP share: the checks on
// paths, and the way from a list of files to their payloads.
//
// Files travel in chunks, each a run of small files or a piece of a large one,
// through three steps:
//
//	encode   reads, sums and deflates, on all threads
//	commit   writes, in order
//	sum      sums what was written, in order, if the format wants that
//
// The bytes depend only on the files, the [Format] and the compression.
package pipeline

import (
	"context"
	"io"
	"runtime"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/chunk"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// A Format says how an archive lays out its payloads.
type Format struct {
	// Start is the offset of the first byte to write.
	Start    int64
	Frame    codec.Frame
	Checksum Checksum
	// SumAll asks for [Data.Sum], and Share lets non-empty files with equal
	// bytes have one payload. Neither goes with Headers.
	SumAll, Share bool
	// Headers, if set, gives each payload a header before it.
	Headers Headers
	// Linker, if set, finds the payloads that can be copied as they are.
	Linker Linker
}

// A Checksum is the way in which a format sums bytes.
type Checksum struct {
	Start  uint64
	Update func(sum uint64, b []byte) uint64
	// SumEach sets sums[i] to the sum of inputs[i].
	SumEach func(sums []uint64, inputs [][]byte)
}

// Headers makes the headers of payloads.
type Headers interface {
	// Size is asked before the file is read.
	Size(file File) int
	Append(dst []byte, file File, payload Payload) []byte
}

// A Payload is a file as it is stored.
type Payload struct {
	Offset, StoredSize int64
	Sum                uint64 // of the content
	Deflated           bool
}

// Data is what [Write] has written.
type Data struct {
	Payloads []Payload // of each file
	End      int64     // the output may hold leftovers after this offset
	Sum      uint64    // of all from the start to End
}

// Write writes the payloads of files, in the order of the list.
func Write(ctx context.Context, out formats.Output, files []File, format Format, compression codec.Compression, work formats.Work) (Data, error) {
	work.Threads = usefulThreads(work.Threads, compression)
	w := &writer{
		Format: format, Compression: compression, Work: work,
		files:      files,
		payloads:   make([]Payload, len(files)),
		linked:     make([]bool, len(files)),
		duplicates: duplicates{originalOfLarge: map[int]int{}, first: make(map[uint32]int32, len(files)), colliding: map[collision]int{}},
		out:        appender{Output: out, end: format.Start},
		sum:        format.Checksum.Start,
	}
	w.findLinked()
	if err := w.findLargeDuplicates(ctx); err != nil {
		return Data{}, err
	}
	err := w.write(ctx, 0, len(files), undecided)
	return Data{w.payloads, w.out.end, w.sum}, err
}

// usefulThreads limits a wish, as a thread holds about 5 MB, and 25 MB at level 9.
func usefulThreads(wish int, compression codec.Compression) int {
	if compression.IsSlow() {
		return min(parallel.Threads(wish), runtime.GOMAXPROCS(0))
	}
	return chunk.Threads(wish)
}

type writer struct {
	Format
	codec.Compression
	formats.Work
	files      []File
	payloads   []Payload // filled in by the steps
	linked     []bool    // whether each payload is copied from another archive
	duplicates duplicates
	out        appender

	sum, sumBefore uint64 // of the output so far, and before the current file or run
}

// A slot carries one chunk through the steps.
type slot struct {
	data     []byte // a run's headers and payloads, or a piece as it was read
	deflated []byte // scratch for a run; a piece's deflate blocks, if any
	window   []byte // the bytes before a piece
	frameSum uint32 // of a deflated piece

	contents  [][]byte // of the files of a run that need encoding
	sums      []uint64 // of contents
	originals []int    // for each file of a run, the earlier one that it equals, or noOriginal

	// written is what the commit appended. If it did more than append, then
	// readBack is all that the run or the large file has left in the output.
	written  [][]byte
	readBack *io.SectionReader
}

// write writes the files from first up to end. Large files get the given form.
func (w *writer) write(ctx context.Context, first, end int, form form) error {
	plan := chunk.NewPlan(w.input, first, end, w.pieceSize())
	defer plan.Close()
	large, longest := map[int]*largeFile{}, 0
	for i := range plan {
		longest = max(longest, plan[i].Size)
		if c := &plan[i]; c.IsPiece() && c.Offset == 0 {
			large[c.First] = w.newLargeFile(c.First, form)
		}
	}
	encode := func(i int, s *slot) error {
		if s.data == nil {
			// Growing step by step would leave several times as much garbage.
			room := longest + longest/64
			s.data, s.deflated = make([]byte, 0, room), make([]byte, 0, room*min(w.Level, 1))
		}
		if plan[i].IsPiece() {
			return large[plan[i].First].encode(&plan[i], s)
		}
		return w.encodeRun(&plan[i], s)
	}
	isFirstTry := form == undecided
	commit := func(i int, s *slot) error {
		s.written, s.readBack = s.written[:0], nil
		if isFirstTry {
			w.Report(w.contentSize(&plan[i]))
		}
		if plan[i].IsPiece() {
			return large[plan[i].First].commit(ctx, &plan[i], s)
		}
		return w.commitRun(ctx, &plan[i], s)
	}
	if !w.SumAll || !isFirstTry {
		return parallel.Ordered(ctx, w.Threads, len(plan), encode, commit)
	}
	return parallel.Ordered(ctx, w.Threads, len(plan), encode, commit, func(i int, s *slot) error { return w.sumWritten(ctx, &plan[i], s) })
}

// pieceSize decides the bytes only of what is deflated.
func (w *writer) pieceSize() int {
	if w.Level == 0 {
		return chunk.CopySize
	}
	return codec.PieceSize
}

// input returns what is to be read for file i.
func (w *writer) input(i int) formats.File {
	if _, isDuplicate := w.duplicates.originalOfLarge[i]; isDuplicate {
		return formats.File{}
	}
	return w.encodedOrPlain(i)
}

// inputSize is the size of [writer.input].
func (w *writer) inputSize(i int) int64 {
	if _, isDuplicate := w.duplicates.originalOfLarge[i]; isDuplicate {
		return 0
	}
	if w.linked[i] {
		return w.payloads[i].StoredSize
	}
	return w.files[i].Size
}

// contentSize returns how much of the files' sizes a chunk stands for.
func (w *writer) contentSize(c *chunk.Job) (size int64) {
	if c.IsPiece() {
		// The pieces of a linked payload do not add up to its file's size.
		left := max(w.files[c.First].Size-c.Offset, 0)
		if c.IsLastPiece() {
			return left
		}
		return min(int64(c.Size), left)
	}
	for _, file := range w.files[c.First:c.End] {
		size += file.Size
	}
	return size
}

func (w *writer) headerSize(i int) int {
	if w.Headers == nil {
		return 0
	}
	return w.Headers.Size(w.files[i])
}
