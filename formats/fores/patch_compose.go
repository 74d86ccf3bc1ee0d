package fores

import (
	"context"
	"io"
	"sort"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/unpack"
)

// PlanPatchOf is [PlanPatch] for a target that no one pack holds: its resources may
// come from any packs, the pair among them. They must be in the order of their
// paths, which the caller may have changed.
//
// Those that the pair lacks are checked as they are copied. The others are only
// compared, so a resource of the pair that stands for itself is taken to be intact.
func PlanPatchOf(ctx context.Context, pair *Reader, resources []Resource, options PatchOptions) (*PatchPlan, error) {
	target, err := viewOf(resources)
	if err != nil {
		return nil, blameTarget(err)
	}
	return PlanPatch(ctx, pair, target, options)
}

// viewOf returns a reader that has no file of its own, and so no PackHash to verify.
func viewOf(resources []Resource) (*Reader, error) {
	whole := compose(resources)
	entries := make([]Entry, len(resources))
	for i := range resources {
		entries[i] = resources[i].Entry
		entries[i].InPatch, entries[i].Offset = false, whole.starts[i]
	}
	c, size := newCatalog(entries), whole.starts[len(resources)]
	if len(c.data) > MaxCatalogSize {
		return nil, formats.Corruptf("%w: %d paths do not fit a catalog", formats.ErrTooLarge, c.count)
	}
	if err := c.check([]region{{0, size}}); err != nil {
		return nil, err
	}
	return &Reader{base: whole, baseSize: size, catalog: c, header: header{catalog: catalogLocation{contentHash: c.contentHash()}}}, nil
}

// A composition is the payloads of resources, end to end.
type composition struct {
	resources []Resource
	starts    []int64
}

func compose(resources []Resource) composition {
	starts := make([]int64, len(resources)+1)
	for i := range resources {
		starts[i+1] = starts[i] + resources[i].StoredSize
	}
	return composition{resources, starts}
}

func (c composition) ReadAt(b []byte, offset int64) (n int, err error) {
	i := sort.Search(len(c.resources), func(i int) bool { return c.starts[i+1] > offset })
	for ; n < len(b); i++ {
		if i == len(c.resources) {
			return n, io.EOF
		}
		from, skip := &c.resources[i], offset+int64(n)-c.starts[i]
		size := int(min(int64(len(b)-n), from.StoredSize-skip))
		if err := unpack.ReadFull(from.file, b[n:n+size], from.Offset+skip); err != nil {
			return n, err
		}
		n += size
	}
	return n, nil
}
