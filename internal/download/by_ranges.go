package download

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

// ranges put a copy of the host's file together, from stretches of files on this
// machine and spans that are fetched. With payloads, the copy has holes.
type ranges struct {
	stretches []stretch
	spans     []fetch.Span
	payloads  *payloads
}

// A stretch says that a span of the copy lies in a file on this machine, at offset.
type stretch struct {
	fetch.Span
	path   string
	offset int64
}

func (r *ranges) price() (price int64) {
	for _, span := range r.spans {
		price += site.Blob{Size: span.Size()}.Price()
	}
	return price
}

// whole fetches all of the file.
func (e *Entry) whole() *ranges { return &ranges{spans: fetch.Merge([]fetch.Span{{End: e.Size}})} }

// planRanges is told how many bytes an earlier run has left in the copy.
func (p *Plan) planRanges(ctx context.Context, e *Entry, staged int64) (r *ranges, err error) {
	if staged == e.Size && !e.mismatched {
		if sum, _ := content.SumOf(ctx, content.Path(p.Staging.Path(e.staged()))); sum == e.SHA256 {
			return &ranges{}, nil
		}
	}
	r = e.whole()
	if e.IsPack && !e.Have.ID.IsZero() && !e.payloadsFailed {
		if r.payloads, err = p.planPayloads(ctx, e); err == nil {
			r.spans = r.payloads.spans
		} else if !isDeadEnd(err) {
			return nil, err
		}
	}
	// A large payload, too, may have changed only in part, or have arrived in part.
	const timesTheList = 8
	if e.Chunks.Size > 0 && fetch.Total(r.spans) > timesTheList*e.Chunks.Size {
		if err := p.findChunks(ctx, e, r, staged); err != nil && !isDeadEnd(err) {
			return nil, err
		}
	}
	if e.mismatched && len(r.spans) == 0 { // chunks can collide
		r = e.whole()
	}
	return r, nil
}

// A wantedChunk is a place in the copy that is still to be filled. There can be
// millions, so they are kept in a sorted list and not in a map.
type wantedChunk struct {
	site.Chunk
	found  bool
	offset int64
}

func (w wantedChunk) compare(other site.Chunk) int { return bytes.Compare(w.Chunk[:], other[:]) }
func (w wantedChunk) span() fetch.Span             { return fetch.Span{Start: w.offset, End: w.offset + w.Size()} }

// findChunks narrows the spans to the chunks that are neither in the copy nor in
// the installed file, which may well be damaged.
func (p *Plan) findChunks(ctx context.Context, e *Entry, r *ranges, staged int64) error {
	list, err := site.ReadBlob(ctx, p.Host, e.Chunks)
	if err != nil {
		return err
	}
	chunks, err := site.ParseChunks(list, e.Size)
	if err != nil {
		return err
	}
	var wanted []wantedChunk
	for offset, needed := int64(0), r.spans; len(chunks) > 0 && len(needed) > 0; {
		if next := (wantedChunk{Chunk: chunks[0], offset: offset}); needed[0].End <= offset {
			needed = needed[1:]
		} else if offset, chunks = next.span().End, chunks[1:]; needed[0].Start < offset {
			wanted = append(wanted, next)
		}
	}
	if staged > 0 {
		if wanted, err = withoutStaged(ctx, wanted, p.Staging.Path(e.staged())); err != nil {
			return err
		}
	}
	slices.SortFunc(wanted, func(a, b wantedChunk) int { return a.compare(b.Chunk) })
	var stretches []stretch
	for _, path := range []string{e.Have.Base, e.Have.Patch} {
		if path != "" && len(wanted) > 0 {
			if stretches, err = appendStretches(ctx, stretches, wanted, path); err != nil {
				return err
			}
			wanted = slices.DeleteFunc(wanted, func(w wantedChunk) bool { return w.found })
		}
	}
	missing := make([]fetch.Span, len(wanted))
	for i := range wanted {
		missing[i] = wanted[i].span()
	}
	r.stretches, r.spans = stretches, fetch.Common(r.spans, fetch.Merge(missing))
	return nil
}

func withoutStaged(ctx context.Context, wanted []wantedChunk, path string) ([]wantedChunk, error) {
	file, err := gamedir.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var buf []byte
	return slices.DeleteFunc(wanted, func(w wantedChunk) bool {
		buf = slices.Grow(buf[:0], int(w.Size()))[:w.Size()]
		n, _ := file.ReadAt(buf, w.offset) // what cannot be read is fetched
		return n == len(buf) && site.ChunkOf(buf) == w.Chunk
	}), ctx.Err()
}

// appendStretches marks the wanted chunks that the file at path has, and appends where.
func appendStretches(ctx context.Context, stretches []stretch, wanted []wantedChunk, path string) ([]stretch, error) {
	file, err := gamedir.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var offset int64
	err = site.SplitChunks(ctx, file, func(data []byte) error {
		chunk := site.ChunkOf(data)
		i, _ := slices.BinarySearchFunc(wanted, chunk, wantedChunk.compare)
		for ; i < len(wanted) && wanted[i].Chunk == chunk && !wanted[i].found; i++ {
			wanted[i].found = true
			if n := len(stretches) - 1; n >= 0 && stretches[n].path == path && stretches[n].End == wanted[i].offset && stretches[n].offset+stretches[n].Size() == offset {
				stretches[n].End += chunk.Size()
			} else {
				stretches = append(stretches, stretch{wanted[i].span(), path, offset})
			}
		}
		offset += chunk.Size()
		return nil
	})
	return stretches, err
}

// takeRanges leaves the entry without a result if there is another thing to try.
func (r *run) takeRanges(ctx context.Context, e *Entry) error {
	plan := cmp.Or(e.ranges, e.whole())
	out, _, err := r.Staging.Resume(e.staged())
	if err != nil {
		return err
	}
	var taken atomic.Int64
	if err = copyStretches(ctx, out, plan.stretches); err == nil {
		err = r.Host.Copy(ctx, out, fetch.Request{Name: e.Blob.Name(), Size: e.Size, Spans: plan.spans, Uncached: e.mismatched, Progress: func(bytes int64) {
			taken.Add(bytes)
			r.advance(bytes)
		}})
	}
	if err == nil && plan.payloads != nil {
		err = r.takePayloads(ctx, e, plan.payloads, out)
	} else if err == nil {
		err = whileSyncing(out, e.Size, func() error { return site.Prove(ctx, r.Host, e.Blob, out) })
	}
	if err = cmp.Or(err, out.Close()); err == nil && plan.payloads == nil {
		err = r.finishFile(ctx, e, Result{Staged: e.staged(), Size: e.Size, Sum: e.SHA256})
	}
	switch e.ranges = nil; {
	case err == nil:
		e.Result.Taken = taken.Load()
	case plan.payloads != nil && isDeadEnd(err):
		e.payloadsFailed = true
	case errors.Is(err, fetch.ErrMismatch) && !e.mismatched:
		e.mismatched = true
	default:
		return fmt.Errorf("%s: %w", e.Name, err)
	}
	return nil
}

func copyStretches(ctx context.Context, out io.WriterAt, stretches []stretch) error {
	if len(stretches) == 0 {
		return nil
	}
	file, err := gamedir.Open(stretches[0].path)
	if err != nil {
		return err
	}
	defer file.Close()
	for ; len(stretches) > 0 && stretches[0].path == file.Path; stretches = stretches[1:] {
		s := stretches[0]
		if err := content.Copy(ctx, io.NewOffsetWriter(out, s.Start), content.NewSection(file, s.offset, s.Size()), nil); err != nil {
			return err
		}
	}
	return copyStretches(ctx, out, stretches)
}
