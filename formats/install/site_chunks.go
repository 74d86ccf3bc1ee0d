package install

import (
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
	wanted := map[delta.Chunk][]int64{}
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
		wanted[chunk] = append(wanted[chunk], offset)
	}
	for _, seed := range d.seeds {
		if err := d.takeChunks(ctx, out, seed, wanted); err != nil {
			return nil, err
		}
	}
	spans := []fetch.Span{}
	for chunk, offsets := range wanted {
		for _, offset := range offsets {
			spans = append(spans, fetch.Span{Start: offset, End: offset + chunk.Size()})
		}
	}
	return fetch.Merge(spans), nil
}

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

func (d *download) takeChunks(ctx context.Context, out *part, seed string, wanted map[delta.Chunk][]int64) error {
	if len(wanted) == 0 {
		return nil
	}
	file, err := gamedir.Open(seed)
	if err != nil {
		return err
	}
	defer file.Close()
	return delta.Split(ctx, file, func(data []byte) error {
		chunk := delta.ChunkOf(data)
		defer delete(wanted, chunk)
		if d.DryRun {
			return nil
		}
		for _, offset := range wanted[chunk] {
			if _, err := out.WriteAt(data, offset); err != nil {
				return err
			}
		}
		return nil
	})
}
