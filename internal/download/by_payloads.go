package download

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// payloads are the parts of a host's pack whose contents the installed one lacks.
// Its catalog tells which. Chunks alone would find nothing in common between two
// packs that are compressed at different levels.
type payloads struct {
	ends   *packEnds
	remote *fores.Reader
	// held has for each of its resources the number of an installed one with the same hash and size, or -1.
	held  []int
	spans []fetch.Span
}

// packEnds is a pack of which the header and the catalog are in memory.
type packEnds struct {
	header  [80]byte
	catalog []byte
	start   int64 // of the catalog
	rest    io.ReaderAt
}

// errNoRanges stops a server that sends all of the pack when it is asked for its ends.
var errNoRanges = errors.ErrUnsupported

func (p *packEnds) WriteAt(b []byte, offset int64) (int, error) {
	switch {
	case offset >= p.start:
		return copy(p.catalog[offset-p.start:], b), nil
	case offset+int64(len(b)) <= int64(len(p.header)):
		return copy(p.header[offset:], b), nil
	}
	return 0, errNoRanges
}

func (p *packEnds) ReadAt(b []byte, offset int64) (int, error) {
	switch {
	case p.rest != nil:
		return p.rest.ReadAt(b, offset)
	case offset >= p.start:
		return bytes.NewReader(p.catalog).ReadAt(b, offset-p.start)
	}
	return bytes.NewReader(p.header[:]).ReadAt(b, offset)
}

func (p *Plan) planPayloads(ctx context.Context, e *Entry) (*payloads, error) {
	ends := &packEnds{start: max(e.Catalog, int64(len(packEnds{}.header)))}
	if size := e.Size - ends.start; size < 0 || size > fores.MaxCatalogSize {
		return nil, formats.Corruptf("the catalog of %s has an impossible size", e.Name)
	}
	ends.catalog = make([]byte, e.Size-ends.start)
	spans := slices.DeleteFunc([]fetch.Span{{End: int64(len(ends.header))}, {Start: ends.start, End: e.Size}}, func(s fetch.Span) bool { return s.Size() == 0 })
	if err := p.Host.Copy(ctx, ends, fetch.Request{Name: e.Blob.Name(), Size: e.Size, Spans: spans}); err != nil {
		return nil, err
	}
	remote, err := fores.NewReader(ends, e.Size)
	if err != nil {
		return nil, err
	}
	if err := e.Have.decode(ctx, p.Threads); err != nil {
		return nil, err
	}
	pair, err := e.Have.openDecoded()
	if err != nil {
		return nil, err
	}
	defer pair.Close()
	intact := make(map[payloadID]int, pair.Len())
	for i, sum := range e.Have.sums {
		if local := pair.At(i); !sum.IsZero() {
			intact[payloadID{local.Hash, local.Size}] = i + 1
		}
	}
	found, unpacked := &payloads{ends: ends, remote: remote}, e.Unpacked
	for wanted := range remote.All() {
		held := intact[payloadID{wanted.Hash, wanted.Size}] - 1
		if found.held, unpacked = append(found.held, held), unpacked-wanted.Size; held < 0 {
			found.spans = append(found.spans, fetch.Span{Start: wanted.Offset, End: wanted.Offset + wanted.StoredSize})
		}
	}
	if found.spans = fetch.Merge(found.spans); unpacked != 0 {
		return nil, fetch.ErrMismatch
	}
	return found, nil
}

// takePayloads proves the pack that the installed resources make with those in fetched.
// If hashes collide, that fails.
func (r *run) takePayloads(ctx context.Context, e *Entry, p *payloads, fetched io.ReaderAt) error {
	pair, err := e.Have.openDecoded()
	if err != nil {
		return err
	}
	defer pair.Close()
	r.heavy.Lock()
	defer r.heavy.Unlock()
	p.ends.rest = fetched
	resources, sums := slices.Collect(p.remote.All()), make([]content.Sum, len(p.held))
	err = parallel.For(ctx, r.Threads, len(sums), func(i int) (err error) {
		if held, path := p.held[i], resources[i].Path; held >= 0 {
			resources[i], sums[i] = pair.At(held), e.Have.sums[held]
			resources[i].Path = path
			return nil
		}
		sums[i], err = delta.SumOf(ctx, resources[i].File())
		return err
	})
	if err != nil {
		return err
	}
	if delta.Contents(sums, func(i int) string { return resources[i].Path }) != e.Contents {
		return fetch.ErrMismatch
	}
	return r.takeResources(ctx, e, resources, nil)
}
