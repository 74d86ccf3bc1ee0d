package install

import (
	"context"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/site"
)

// byPayloads fetches a pack's catalog, and then the payloads whose contents the
// installed pair lacks. They go to their own offsets in a sparse copy of the pack.
func (d *download) byPayloads(ctx context.Context) error {
	out, err := d.archivePart()
	if err != nil {
		return err
	}
	resumed := out.size() > 0
	remote, err := d.fetchCatalog(ctx, out)
	if err != nil {
		return err
	}
	resources, all := slices.Collect(remote.All()), delta.Contents{Files: remote.Files(), Sums: make([]delta.Sum, remote.Len())}
	if formats.TotalSize(all.Files) != d.Unpacked {
		return ErrMismatch
	}
	if err := d.decodeInstalled(ctx); err != nil {
		return err
	}
	lacking := d.useInstalled(resources, all.Sums)
	// sumFetched leaves in lacking those payloads that are not whole yet.
	sumFetched := func() error {
		files := make([]formats.File, len(lacking))
		for n, i := range lacking {
			files[n] = all.Files[i]
		}
		sums, err := delta.Sums(ctx, files, d.Threads)
		for n, i := range lacking {
			all.Sums[i] = sums[n]
		}
		lacking = slices.DeleteFunc(lacking, func(i int) bool { return all.Sums[i] != delta.Sum{} })
		return err
	}
	// A server without ranges has sent all of it by now.
	if resumed || d.target.downloaded >= d.Size {
		if err := sumFetched(); err != nil {
			return err
		}
	}
	spans := make([]fetch.Span, len(lacking))
	for n, i := range lacking {
		spans[n] = fetch.Span{Start: resources[i].Offset, End: resources[i].Offset + resources[i].StoredSize}
	}
	if spans = fetch.Merge(spans); fetch.Total(spans) > 8*d.Chunks.Size {
		// A large payload may have changed only in part, or have arrived in part.
		missing, err := d.missingChunks(ctx, out, spans)
		if err != nil {
			return err
		}
		if missing != nil {
			spans = fetch.Common(spans, missing)
		}
	}
	if err := d.fetchArchive(ctx, out, spans, false); err != nil {
		return err
	}
	if err := sumFetched(); err != nil {
		return err
	}
	if site.Sum(all.Sum()) != d.Contents {
		return ErrMismatch
	}
	d.target.view, err = fores.Compose(resources)
	return err
}

func (d *download) fetchCatalog(ctx context.Context, out *part) (*fores.Reader, error) {
	if remote, err := fores.NewReader(out, d.Size); err == nil {
		return remote, nil
	}
	const headerSize = 80
	spans := fetch.Merge([]fetch.Span{{End: min(headerSize, d.Size)}, {Start: d.Catalog, End: d.Size}})
	if err := d.fetch(ctx, out, d.Name, d.Blob, spans, false); err != nil {
		return nil, err
	}
	return fores.NewReader(out, d.Size)
}

// useInstalled swaps resources for intact installed ones of the same hash and
// size, notes their sums, and returns the numbers of the rest. If hashes collide,
// the proof of the whole fails.
func (d *download) useInstalled(resources []fores.Resource, sums []delta.Sum) (lacking []int) {
	type id struct {
		hash uint64
		size int64
	}
	intact := make(map[id]int, len(d.old.Sums))
	for i, sum := range d.old.Sums {
		if local := d.have.pair.At(i); sum != (delta.Sum{}) {
			intact[id{local.Hash, local.Size}] = i
		}
	}
	for i, wanted := range resources {
		if at, found := intact[id{wanted.Hash, wanted.Size}]; found {
			resources[i], sums[i] = d.have.pair.At(at), d.old.Sums[at]
			resources[i].Path = wanted.Path
		} else {
			lacking = append(lacking, i)
		}
	}
	return lacking
}
