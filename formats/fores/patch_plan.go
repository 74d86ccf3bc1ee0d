package fores

import (
	"context"
	"slices"

	"github.com/rules-pak/rules_pak/internal/fnv"
)

// PatchOptions are the settings of an append. Start from [DefaultPatchOptions].
type PatchOptions struct {
	// Compression is that of the new catalog. Payloads keep the target's.
	Compression
	// Threads is the number of goroutines to use; 0 means one for each CPU.
	Threads int
}

// DefaultPatchOptions returns the engine's settings.
func DefaultPatchOptions() PatchOptions { return PatchOptions{Compression: DefaultCompression()} }

// A PatchPlan is the commit that takes a pair to a target. Making it writes
// nothing; [PatchPlan.Apply] does.
type PatchPlan struct {
	pair    *Reader
	threads int

	copies  []Resource // of the target, in the order of their places
	from    int64      // where the first of them goes
	catalog []byte
	commit  footer // zero if the pair is current
}

// PlanPatch works out what to append to the patch of pair, which may be a base
// alone, so that it holds what target holds.
//
// The plan reuses what the pair has, under whatever path, and the payloads that
// an interrupted append left whole. It checks all of that, and takes what is
// damaged from the target again. An error that wraps [formats.ErrCorrupt] is
// therefore always about the target.
func PlanPatch(ctx context.Context, pair, target *Reader, options PatchOptions) (*PatchPlan, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	// A reader falls back from a damaged patch to an earlier commit, and the
	// pair would be taken to that older release.
	if target.patch.Damage != nil {
		return nil, blameTarget(target.patch.Damage)
	}
	p := &planner{PatchOptions: options, pair: pair, target: target}
	plan := &PatchPlan{pair: pair, threads: options.Threads, from: pair.patch.end()}
	if current, err := p.isCurrent(ctx); err != nil {
		return nil, err
	} else if current {
		return plan, nil
	}
	entries, copies, err := p.place(ctx)
	if err != nil {
		return nil, err
	}
	kept, err := p.resume(ctx, copies)
	if err != nil {
		return nil, err
	}
	plan.copies, plan.from = copies[kept:], plan.from+storedSize(copies[:kept])
	plan.catalog, plan.commit.catalog = newCatalog(entries).encode(plan.from+plan.CopySize(), options.Compression, options.Threads)
	plan.commit.catalogHash = fnv.Sum(plan.catalog)
	return plan, nil
}

// Current reports whether the pair holds the target's contents already, intact.
func (p *PatchPlan) Current() bool { return p.commit == footer{} }

// Size returns the size of the patch once the plan is applied.
func (p *PatchPlan) Size() int64 {
	if p.Current() {
		return p.pair.patch.Size
	}
	return p.commit.end()
}

// CopySize returns how many bytes of payloads Apply takes from the target.
func (p *PatchPlan) CopySize() int64 { return storedSize(p.copies) }

// WriteSize returns how many bytes Apply writes in all.
func (p *PatchPlan) WriteSize() int64 {
	switch {
	case p.Current():
		return 0
	case p.pair.patch.Bound:
		return p.Size() - p.from
	}
	return p.Size()
}

func storedSize(resources []Resource) (size int64) {
	for i := range resources {
		size += resources[i].StoredSize
	}
	return size
}

// A contentID is what the format knows a resource's bytes by.
type contentID struct {
	hash uint64
	size int64
}

func (e Entry) contentID() contentID { return contentID{e.Hash, e.Size} }

// firstWith maps each content to the first entry that has it.
func (c catalog) firstWith() map[contentID]int {
	first := make(map[contentID]int, c.count)
	for i := c.count - 1; i >= 0; i-- {
		first[c.entry(i).contentID()] = i
	}
	return first
}

type planner struct {
	PatchOptions
	pair, target  *Reader
	targetChecked bool
}

func (p *planner) isCurrent(ctx context.Context) (bool, error) {
	if p.pair.ContentHash() != p.target.ContentHash() || p.pair.Len() != p.target.Len() {
		return false, nil
	}
	var distinct []int
	seen := make(map[[2]Entry]bool, p.pair.Len())
	for i := range p.pair.Len() {
		local, wanted := p.pair.catalog.entry(i), p.target.catalog.entry(i)
		if local.Path != wanted.Path || local.contentID() != wanted.contentID() {
			return false, nil
		}
		if both := [2]Entry{local.pathless(), wanted.pathless()}; !seen[both] {
			seen[both], distinct = true, append(distinct, i)
		}
	}
	intact := make([]bool, len(distinct))
	err := p.each(ctx, len(distinct), func(job int) (err error) {
		intact[job], err = holds(ctx, p.pair.At(distinct[job]), p.target.At(distinct[job]))
		return err
	})
	return !slices.Contains(intact, false), err
}

// place returns the new catalog, and the payloads that it expects after the
// last commit.
func (p *planner) place(ctx context.Context) (entries []Entry, copies []Resource, err error) {
	// Paths that share a payload in the target follow the first of them.
	var leaders []int
	leaderOf := make(map[Entry]int, p.target.Len())
	for i := range p.target.Len() {
		payload := p.target.catalog.entry(i).pathless()
		if _, led := leaderOf[payload]; !led {
			leaderOf[payload], leaders = i, append(leaders, i)
		}
	}
	entries = make([]Entry, p.target.Len())
	if err := p.reuse(ctx, leaders, entries); err != nil {
		return nil, nil, err
	}
	end, firstCopied := p.pair.patch.end(), map[contentID]int{}
	for i := range entries {
		wanted := p.target.At(i)
		twin := leaderOf[wanted.pathless()]
		if twin == i && entries[i] == (Entry{}) {
			earlier, copied := firstCopied[wanted.contentID()]
			if !copied {
				firstCopied[wanted.contentID()] = i
			} else if copied, err = haveEqualBytes(p.target.At(earlier), wanted); err != nil {
				return nil, nil, err
			}
			if copied {
				twin = earlier
			} else {
				entries[i], copies = wanted.at(end), append(copies, wanted)
				end += wanted.StoredSize
			}
		}
		entries[i] = entries[twin]
		entries[i].Path = wanted.Path
	}
	return entries, copies, nil
}

// at returns the entry as it is once its payload lies at offset in the patch.
func (e Entry) at(offset int64) Entry {
	e.InPatch, e.Offset = true, offset
	return e
}

// reuse fills in those of the wanted entries whose bytes the pair has.
func (p *planner) reuse(ctx context.Context, wanted []int, entries []Entry) error {
	base := p.pair.Base()
	inBase := base.catalog.firstWith()
	var inCommit map[contentID]int
	if p.pair.patch.Committed > 0 {
		inCommit = p.pair.catalog.firstWith()
	}
	return p.each(ctx, len(wanted), func(job int) error {
		resource := p.target.At(wanted[job])
		candidates := make([]Resource, 0, 3)
		if i, found := inBase[resource.contentID()]; found {
			candidates = append(candidates, base.At(i))
		}
		if i, found := inCommit[resource.contentID()]; found {
			candidates = append(candidates, p.pair.At(i))
		}
		// This is reached only if the first of a content is damaged or a collision.
		if local, found := p.pair.Lookup(resource.Path); found && local.contentID() == resource.contentID() {
			candidates = append(candidates, local)
		}
		for _, local := range slices.CompactFunc(candidates, func(a, b Resource) bool { return a.pathless() == b.pathless() }) {
			usable, err := holds(ctx, local, resource)
			if usable {
				entries[wanted[job]] = local.Entry
			}
			if usable || err != nil {
				return err
			}
		}
		return nil
	})
}

// resume returns how many of copies an interrupted append has written already.
func (p *planner) resume(ctx context.Context, copies []Resource) (kept int, err error) {
	if !p.pair.patch.Bound {
		return 0, nil
	}
	var left []Resource
	offset := p.pair.patch.end()
	for _, wanted := range copies {
		if wanted.StoredSize > p.pair.patch.Size-offset {
			break
		}
		left = append(left, p.pair.withFile(wanted.at(offset)))
		offset += wanted.StoredSize
	}
	whole := make([]bool, len(left)+1)
	err = p.each(ctx, len(left), func(i int) (err error) {
		whole[i], err = holds(ctx, left[i], copies[i])
		return err
	})
	return slices.Index(whole, false), err
}
