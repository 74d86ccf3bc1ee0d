package install

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// byChunks puts the very file together from the chunks that this machine has,
// even in a damaged archive, and fetches the rest.
func (d *download) byChunks(ctx context.Context) error {
	out, err := d.archivePart()
	if err != nil {
		return err
	}
	err = d.complete(ctx, out, d.Name, d.Blob, func(again bool) (spans []fetch.Span, err error) {
		if len(d.seeds) > 0 || out.size() > 0 {
			spans, err = d.missingChunks(ctx, out, []fetch.Span{{End: d.Size}})
		}
		if d.seeds = nil; spans == nil && !again {
			spans = rest(out, d.Size)
		}
		return fetch.Merge(spans), err
	})
	if err != nil {
		return err
	}
	return d.adopt(out)
}

// missingChunks looks at the chunks that touch the needed spans. It copies into
// out those that the seeds have, and returns where the others lie. It returns nil
// if there is no chunk list.
func (d *download) missingChunks(ctx context.Context, out *part, needed []fetch.Span) ([]fetch.Span, error) {
	chunks, err := d.chunkList(ctx)
	if chunks == nil {
		return nil, err
	}
	wanted := make([]wantedChunk, 0, len(chunks))
	var offset int64
	var buf []byte
	for held := out.size(); len(chunks) > 0; offset, chunks = offset+chunks[0].Size(), chunks[1:] {
		chunk := chunks[0]
		for len(needed) > 0 && needed[0].End <= offset {
			needed = needed[1:]
		}
		if len(needed) == 0 || needed[0].Start >= offset+chunk.Size() {
			continue
		}
		if offset+chunk.Size() <= held {
			buf = slices.Grow(buf[:0], int(chunk.Size()))[:chunk.Size()]
			if n, err := out.ReadAt(buf, offset); n < len(buf) || ctx.Err() != nil {
				return nil, errors.Join(err, ctx.Err())
			}
			if delta.ChunkOf(buf) == chunk {
				continue
			}
		}
		wanted = append(wanted, wantedChunk{Chunk: chunk, offset: offset})
	}
	slices.SortFunc(wanted, func(a, b wantedChunk) int { return a.compare(b.Chunk) })
	for _, seed := range d.seeds {
		if wanted, err = d.takeChunks(ctx, out, seed, wanted); err != nil {
			return nil, err
		}
	}
	spans := make([]fetch.Span, len(wanted))
	for i, chunk := range wanted {
		spans[i] = fetch.Span{Start: chunk.offset, End: chunk.offset + chunk.Size()}
	}
	return fetch.Merge(spans), nil
}

// A wantedChunk is a place in the archive that is still to be filled. There can
// be millions, so they are kept in a sorted list and not in a map.
type wantedChunk struct {
	delta.Chunk
	found  bool
	offset int64
}

func (w wantedChunk) compare(other delta.Chunk) int { return bytes.Compare(w.Chunk[:], other[:]) }

// chunkList returns nil if the site has none that can be used.
func (d *download) chunkList(ctx context.Context) ([]delta.Chunk, error) {
	if d.chunks != nil || d.Chunks.Size == 0 {
		return d.chunks, nil
	}
	file, err := d.fetchPart(ctx, d.Chunks)
	var list []byte
	if err == nil {
		list, err = io.ReadAll(io.NewSectionReader(file, 0, d.Chunks.Size))
	}
	if err == nil {
		d.chunks, err = delta.ParseChunks(list, d.Size)
	}
	if isDeadEnd(err) {
		d.Chunks.Size, err = 0, nil
	}
	return d.chunks, err
}

// takeChunks copies into out those of the sorted chunks that seed has, and returns the others.
func (d *download) takeChunks(ctx context.Context, out *part, seed string, wanted []wantedChunk) ([]wantedChunk, error) {
	if len(wanted) == 0 {
		return wanted, nil
	}
	file, err := gamedir.Open(seed)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	err = delta.Split(ctx, file, func(data []byte) error {
		chunk := delta.ChunkOf(data)
		i, _ := slices.BinarySearchFunc(wanted, chunk, wantedChunk.compare)
		for ; i < len(wanted) && wanted[i].Chunk == chunk && !wanted[i].found; i++ {
			wanted[i].found = true
			if d.DryRun {
				continue
			}
			if _, err := out.WriteAt(data, wanted[i].offset); err != nil {
				return err
			}
		}
		return nil
	})
	return slices.DeleteFunc(wanted, func(w wantedChunk) bool { return w.found }), err
}
