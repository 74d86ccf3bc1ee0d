package publish

import (
	"cmp"
	"context"
	"slices"

	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/fnv"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/site"
)

// small is the size below which files share a delta.
const small = 256 << 10

// group returns the files that each delta is to make. The groups of small files
// end where a name says so, and so most stay the same when files come and go.
func group(files []*file) (groups [][]*file) {
	const usualSize, mostSize, leastCost = 4 << 20, 16 << 20, 2 << 10
	type open struct {
		number int
		size   int64
	}
	byPart, seen := map[string]*open{}, map[content.Sum]bool{}
	for _, f := range files {
		if seen[f.ID()] || f.Size == 0 {
			continue
		}
		if seen[f.ID()] = true; f.Size >= small {
			groups = append(groups, []*file{f})
			continue
		}
		g := byPart[f.Part]
		if g == nil {
			g, groups = &open{number: len(groups)}, append(groups, nil)
		}
		groups[g.number], byPart[f.Part] = append(groups[g.number], f), g
		const spreader = 0x9e3779b97f4a7c15
		if g.size += f.Size + leastCost; int64(fnv.Sum([]byte(f.Name))*spreader>>32)%usualSize < f.Size+leastCost || g.size > mostSize {
			delete(byPart, f.Part)
		}
	}
	return groups
}

// addDeltas lists the deltas of the earlier sites, and makes those that lead from each to this release.
func (p *publisher) addDeltas(ctx context.Context) error {
	// A pack that is stored anew keeps its ID, and its old bundle would give the old bytes.
	listed, storedAnew := map[content.Sum]bool{}, map[content.Sum]bool{}
	for _, f := range p.files {
		old, isPast := p.past[f.ID()]
		storedAnew[f.ID()] = isPast && old.SHA256 != f.SHA256
	}
	for _, old := range p.earlier {
		for _, d := range old.Deltas {
			if !listed[d.SHA256] && (len(d.From) > 0 || !slices.ContainsFunc(d.To, func(id content.Sum) bool { return storedAnew[id] })) {
				listed[d.SHA256], p.inventory.Deltas = true, append(p.inventory.Deltas, d)
			}
		}
	}
	slices.SortStableFunc(p.inventory.Deltas, func(a, b site.Delta) int { return cmp.Compare(a.Number, b.Number) })
	for _, old := range p.earlier {
		if err := p.addDeltasFrom(ctx, old); err != nil {
			return err
		}
	}
	return nil
}

func (p *publisher) addDeltasFrom(ctx context.Context, old *earlier) error {
	had := idsOf(old.Files)
	groups := group(slices.DeleteFunc(slices.Clone(p.files), func(f *file) bool { return had[f.ID()] }))
	if len(groups) == 0 {
		return nil
	}
	files, ids, err := p.openPool(ctx, old)
	defer func() {
		for _, f := range files {
			_ = f.Inside.Close() // only read from
		}
	}()
	if err != nil {
		return err
	}
	return p.writeDeltas(ctx, &maker{publisher: p, ids: ids, pool: delta.NewPool(files)}, groups)
}

// addBundles makes deltas from nothing, which new players take in place of the files.
func (p *publisher) addBundles(ctx context.Context) error {
	groups := slices.DeleteFunc(group(p.files), p.needsNoBundle)
	return p.writeDeltas(ctx, &maker{publisher: p, pool: delta.NewPool(nil)}, groups)
}

// needsNoBundle spares a small edit to a large file the time of compressing all of that again.
func (p *publisher) needsNoBundle(files []*file) bool {
	if f := files[0]; f.Size < small {
		return slices.ContainsFunc(p.inventory.Deltas, func(d site.Delta) bool {
			return len(d.From) == 0 && slices.EqualFunc(d.To, files, func(id content.Sum, f *file) bool { return id == f.ID() && f.isOld })
		})
	}
	const negligible = 20 // a twentieth
	f, bundled, later, isNew := files[0], int64(0), int64(0), false
	for _, d := range site.Route(p.inventory.Deltas, hasNothing, map[content.Sum]int64{f.ID(): f.Price()}) {
		if len(d.From) == 0 {
			bundled, isNew = bundled+d.Size, d.Number == p.Number
		} else {
			later += d.Price()
		}
	}
	if bundled > 0 {
		return later <= bundled/negligible && (later > 0 || f.isOld || isNew)
	}
	// If there was no gain in compressing it last time, there is none after a small edit.
	wasTried := len(p.earlier) > 0 && p.earlier[len(p.earlier)-1].text != nil
	return f.isOld || wasTried && slices.ContainsFunc(p.inventory.Deltas, func(d site.Delta) bool {
		return d.Number == p.Number && len(d.From) == 1 && slices.Contains(d.To, f.ID()) && d.Size <= f.Size/negligible &&
			len(site.Route(p.inventory.Deltas, hasNothing, map[content.Sum]int64{d.From[0]: p.past[d.From[0]].Price()})) == 0
	})
}

func hasNothing(content.Sum) bool { return false }

// writeDeltas lists a delta for each group whose players gain by it.
func (p *publisher) writeDeltas(ctx context.Context, m *maker, groups [][]*file) error {
	const mostAtOnce = 4 // each has several threads of its own, and takes about 100 MiB
	made := make([]*site.Delta, len(groups))
	err := parallel.For(ctx, min(parallel.Threads(p.work.Threads), mostAtOnce, fetch.Connections()), len(groups), func(i int) (err error) {
		made[i], err = m.best(ctx, groups[i])
		return err
	})
	for _, d := range made {
		if d != nil && !slices.ContainsFunc(p.inventory.Deltas, func(other site.Delta) bool {
			return other.Blob == d.Blob && slices.Equal(other.From, d.From) && slices.Equal(other.To, d.To)
		}) {
			p.inventory.Deltas = append(p.inventory.Deltas, *d)
		}
	}
	return err
}
