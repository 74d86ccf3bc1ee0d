package delta

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// An Old is a file of an earlier release.
type Old struct {
	Name string
	// Part is the optional part that has it, if any. Only a file of that part can draw on it.
	Part string
	// Whole is nil for a pack, whose bytes differ from player to player. Inside
	// is nil for what is no archive.
	Whole, Inside *View
	// Changed is set if the next release lacks these bytes, and Dropped if it lacks the name.
	Changed, Dropped bool
}

func (o *Old) view() *View { return cmp.Or(o.Inside, o.Whole) }

// A Pool is an earlier release, arranged to find the entries that new ones equal or resemble.
type Pool struct {
	byName map[string]*Old
	owners map[*View]*Old
	// byPath and byBase have the entries of the changed files, by path and by its last part.
	byPath, byBase map[string][]entry
	dropped        []entry
	// unhashed has the larger entries of all files by size, until a new entry
	// of that size asks for them. Then they move to bySum.
	unhashed map[int64][]entry
	bySum    map[content.Sum][]entry
}

// leastForeign is the size from which an entry is worth making a delta depend on one more file.
const leastForeign = 2 << 10

// NewPool reads no entry.
func NewPool(files []*Old) *Pool {
	p := &Pool{
		byName: map[string]*Old{}, owners: map[*View]*Old{}, byPath: map[string][]entry{}, byBase: map[string][]entry{},
		unhashed: map[int64][]entry{}, bySum: map[content.Sum][]entry{},
	}
	const mostOfAName = 4
	note := func(index map[string][]entry, key string, e entry) {
		if len(index[key]) < mostOfAName {
			index[key] = append(index[key], e)
		}
	}
	for _, file := range files {
		p.byName[file.Name], p.owners[file.Whole], p.owners[file.Inside] = file, file, file
		for i := range file.view().Entries {
			e := entry{file.view(), i}
			if size := e.get().Size; size >= leastForeign {
				p.unhashed[size] = append(p.unhashed[size], e)
			}
			if file.Changed {
				name := cmp.Or(e.get().Path, file.Name)
				note(p.byPath, name, e)
				note(p.byBase, path.Base(name), e)
			}
			if file.Dropped {
				p.dropped = append(p.dropped, e)
			}
		}
	}
	return p
}

// predecessor returns the old file of the target's name, seen as the target is.
// The result has no entries if there is none.
func (p *Pool) predecessor(t *Target) *View {
	switch old := p.byName[t.Name]; {
	case old == nil:
		return new(View)
	case t.Format == "" && old.Whole != nil:
		return old.Whole
	default:
		return old.view()
	}
}

// serves reports whether a player who wants the target has had the entry.
func (p *Pool) serves(e entry, t *Target) bool {
	old := p.owners[e.view]
	return old.Part == "" || old.Part == t.Part || old.Name == t.Name
}

// atPath returns the old entries that have the path of a target's entry, its predecessor's first.
func (p *Pool) atPath(t *Target, next entry) (found []entry) {
	before, name := p.predecessor(t), next.get().Path
	if i, has := before.find(name); has {
		found = append(found, entry{before, i})
	}
	for _, e := range p.byPath[cmp.Or(name, t.Name)] {
		if e.view != before && p.serves(e, t) && (len(found) == 0 || e.get().Size >= leastForeign) {
			found = append(found, e)
		}
	}
	return found
}

// findEqual returns for each entry of a target an old one with its bytes, or the zero entry.
func (p *Pool) findEqual(ctx context.Context, t *Target, threads int) ([]entry, error) {
	equal := make([]entry, len(t.Entries))
	// An old entry has one path, so no two threads hash the same.
	err := parallel.For(ctx, threads, len(equal), func(i int) error {
		for _, old := range p.atPath(t, entry{t.View, i}) {
			if same, err := old.equals(ctx, entry{t.View, i}); same || err != nil {
				equal[i] = old
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var sameSize []entry
	for i := range equal {
		if size := t.Entries[i].Size; equal[i].view == nil {
			sameSize = append(sameSize, p.unhashed[size]...)
			if len(sameSize) > 0 { // an empty pool is never written to, and so can be shared
				delete(p.unhashed, size)
			}
		}
	}
	if err := parallel.For(ctx, threads, len(sameSize), func(i int) error { return sameSize[i].view.hash(ctx, sameSize[i].number) }); err != nil {
		return nil, err
	}
	for _, e := range sameSize {
		p.bySum[e.sum()] = append(p.bySum[e.sum()], e)
	}
	before := p.predecessor(t)
	for i := range equal {
		if equal[i].view != nil || t.Entries[i].IsDir {
			continue
		}
		for _, old := range p.bySum[t.sums[i]] {
			if p.serves(old, t) && (equal[i].view == nil || old.view == before) {
				equal[i] = old
			}
		}
	}
	return equal, nil
}

// findSimilar chooses the old entries in which the differ looks for the fresh ones.
// The likeliest come first, and the others only as far as they are worth the time.
func (p *Pool) findSimilar(targets []Target, fresh [][]entry, kept map[entry]bool) (similar []entry) {
	const timesTheFresh = 6
	var budget int64
	taken := map[entry]bool{}
	take := func(e entry, t *Target, cost int64) {
		if e.get().Size > 0 && !taken[e] && cost <= budget && p.serves(e, t) {
			similar, taken[e], budget = append(similar, e), true, budget-cost
		}
	}
	each := func(visit func(t *Target, fresh []entry)) {
		for i := range targets {
			if len(fresh[i]) > 0 {
				visit(&targets[i], fresh[i])
			}
		}
	}
	var unheard [][2]int // the fresh entries whose paths are new, by the numbers of target and entry
	for i := range targets {
		for j, next := range fresh[i] {
			budget += timesTheFresh * next.get().Size
			if earlier := p.atPath(&targets[i], next); len(earlier) > 0 {
				take(earlier[0], &targets[i], min(earlier[0].get().Size, next.get().Size))
			} else {
				unheard = append(unheard, [2]int{i, j})
			}
		}
	}
	for _, at := range unheard {
		t := &targets[at[0]]
		for _, e := range p.byBase[path.Base(cmp.Or(fresh[at[0]][at[1]].get().Path, t.Name))] {
			take(e, t, e.get().Size)
		}
	}
	ofPredecessors := func(wanted func(e entry, folders map[string]bool) bool) {
		each(func(t *Target, fresh []entry) {
			before, folders := p.predecessor(t), map[string]bool{}
			for _, next := range fresh {
				folders[path.Dir(next.get().Path)] = true
			}
			for i := range before.Entries {
				if e := (entry{before, i}); wanted(e, folders) {
					take(e, t, e.get().Size)
				}
			}
		})
	}
	ofPredecessors(func(e entry, _ map[string]bool) bool { return !kept[e] })
	// All targets of a delta are of one part, so any of them can ask.
	for _, e := range p.dropped {
		if !kept[e] && len(unheard) > 0 {
			take(e, &targets[0], e.get().Size)
		}
	}
	if len(unheard) > 0 {
		ofPredecessors(func(e entry, folders map[string]bool) bool { return folders[path.Dir(e.get().Path)] })
		ofPredecessors(func(entry, map[string]bool) bool { return true })
	}
	return similar
}

func (v *View) find(path string) (int, bool) {
	return slices.BinarySearchFunc(v.Entries, path, func(e archive.Entry, path string) int { return strings.Compare(e.Path, path) })
}
