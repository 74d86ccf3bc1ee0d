package fores

import (
	"context"
	"io"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/chunk"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// Options are the settings of a pack. Start from [DefaultOptions].
type Options struct {
	Compression
	// Dedup lets non-empty files with equal bytes share one payload.
	Dedup bool
	// ForceNames allows paths that differ only in case.
	ForceNames bool
	formats.Work
}

// DefaultOptions returns the settings that the packer uses unless told otherwise.
func DefaultOptions() Options {
	return Options{Compression: DefaultCompression(), Dedup: true}
}

// Write replaces the contents of out with a base pack of files, and returns
// its size. The order of files does not matter, and folders are left out. Bad
// paths are refused, all together, before anything is written.
func Write(ctx context.Context, out formats.Output, files []formats.File, options Options) (int64, error) {
	return write(ctx, out, files, options, false)
}

// Link is [Write], but copies the payload of every file whose source is, or
// embeds, a [Resource], without decoding or checking it. If the resources were
// written with the same options, so are the bytes the same as Write's.
func Link(ctx context.Context, out formats.Output, files []formats.File, options Options) (int64, error) {
	return write(ctx, out, files, options, true)
}

// A writer runs chunks of files through two stages: encode reads, hashes and
// deflates on all threads, and commit puts the results in the pack in order.
type writer struct {
	Options
	files   []formats.File
	entries []Entry // of files, filled in by the stages
	data    *dataSection
}

func write(ctx context.Context, out formats.Output, files []formats.File, options Options, link bool) (int64, error) {
	if err := options.check(); err != nil {
		return 0, err
	}
	files, err := arrange(files, options)
	if err != nil {
		return 0, err
	}
	w := &writer{options, files, make([]Entry, len(files)), newDataSection(out, options.Dedup)}
	for i, file := range files {
		w.entries[i] = Entry{Path: file.Path, Size: file.Size}
		if from, ok := resourceOf(file.Source); ok && link {
			w.entries[i] = Entry{Path: file.Path, Size: from.Size, Hash: from.Hash, Codec: from.Codec}
			files[i].Size, files[i].Source = from.StoredSize, encodedSource{file.Source, from.payload(from.file)}
		}
	}
	if err := w.writePayloads(ctx, 0, len(files), undecided); err != nil {
		return 0, err
	}
	stored, location := newCatalog(w.entries).encode(w.data.end.offset, options.Compression)
	if err := w.data.append(stored); err != nil {
		return 0, err
	}
	if _, err := out.WriteAt(header{w.data.end.hash, location}.encode(), 0); err != nil {
		return 0, err
	}
	return w.data.end.offset, out.Truncate(w.data.end.offset)
}

// A slot carries one chunk from encode to commit.
type slot struct {
	data     []byte // a run's payloads, or a piece as it was read
	deflated []byte // scratch for a run; a piece's deflate blocks, if any
	window   []byte // the bytes before a piece
	adler    uint32 // of a deflated piece
}

// writePayloads writes files[first:end]. Large files get the given codec.
func (w *writer) writePayloads(ctx context.Context, first, end int, largeCodec Codec) error {
	plan := chunk.NewPlan(w.files[first:end], codec.PieceSize)
	defer plan.Close()
	large := map[int]*largeFile{}
	for i := range plan {
		if plan[i].First += first; plan[i].IsPiece() && plan[i].Offset == 0 {
			large[plan[i].First] = w.newLargeFile(plan[i].First, largeCodec)
		}
	}
	return parallel.Ordered(ctx, w.Threads, len(plan), func(i int, s *slot) error {
		if plan[i].IsPiece() {
			return large[plan[i].First].encode(&plan[i], s)
		}
		return w.encodeRun(&plan[i], s)
	}, func(i int, s *slot) error {
		if largeCodec == undecided {
			w.Report(int64(plan[i].Size))
		}
		if plan[i].IsPiece() {
			return large[plan[i].First].commit(ctx, &plan[i], s)
		}
		return w.commitRun(&plan[i], s)
	})
}

func (r Resource) resource() Resource { return r }

func resourceOf(source formats.Source) (Resource, bool) {
	switch source := source.(type) {
	case interface{ resource() Resource }:
		return source.resource(), true
	case interface{ Unwrap() formats.Source }:
		return resourceOf(source.Unwrap())
	}
	return Resource{}, false
}

// An encodedSource gives a payload as it is stored.
type encodedSource struct {
	formats.Source
	payload payload
}

func (s encodedSource) Open() (io.ReadCloser, error) {
	return io.NopCloser(s.payload.stored()), nil
}

func isEncoded(file formats.File) bool {
	_, encoded := file.Source.(encodedSource)
	return encoded
}
