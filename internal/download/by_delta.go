package download

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/site"
)

// The staged files that each delta works in.
const scratchName, encodedName = "scratch", "encoded"

// applyDeltas waits for each delta in turn. None is tried twice, so one that leads nowhere
// is left out of the next plan.
func (r *run) applyDeltas(ctx context.Context, arrivals []chan error, entries []*Entry) error {
	wanted, last := make(map[content.Sum]*Entry, len(entries)), r.lastUses()
	for _, e := range entries {
		wanted[e.ID()] = e
	}
	onTheWay := map[content.Sum]bool{}
	var taken int64
	for i, d := range r.deltas {
		var err error
		select {
		case err = <-arrivals[i]:
		case <-ctx.Done():
			return ctx.Err()
		}
		// If an earlier delta has failed, this one may still serve the next plan.
		if err == nil && slices.ContainsFunc(d.From, func(id content.Sum) bool { _, isHere := r.locate(id); return !isHere }) {
			continue
		}
		targets := make([]*Entry, len(d.To))
		for n, id := range d.To {
			if _, isHere := r.locate(id); wanted[id] != nil && wanted[id].Result == nil {
				targets[n] = wanted[id]
			} else if !isHere && last[id] > i {
				targets[n], onTheWay[id] = &Entry{Want: &Want{File: site.File{Version: r.versions[id]}}}, true
			}
			delete(wanted, id)
		}
		if err == nil {
			err = r.apply(ctx, d, targets)
		}
		if r.spentDeltas[d.SHA256] = true; err != nil && !isDeadEnd(err) {
			return err
		}
		taken += d.Size
		for n, e := range targets {
			if e != nil && e.Result != nil && !onTheWay[d.To[n]] {
				e.Result.Taken, taken = taken, 0
			}
		}
		// The delta stays. If this run fails, the next may have to make a patch again.
		spent := []string{scratchName, encodedName}
		for _, id := range d.From {
			if onTheWay[id] && last[id] == i && err == nil {
				r.note(id, gamedir.Location{})
				spent = append(spent, id.String())
			}
		}
		for _, name := range spent {
			if err := r.Staging.Remove(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// apply gives a result to each of the delta's targets that is not nil.
func (r *run) apply(ctx context.Context, d site.Delta, targets []*Entry) error {
	blob, err := gamedir.Open(r.Staging.Path(d.Name()))
	if err != nil {
		return err
	}
	defer blob.Close()
	scratch, err := r.Staging.Create(scratchName)
	if err != nil {
		return err
	}
	closeScratch := sync.OnceValue(scratch.Close)
	defer closeScratch() //nolint:errcheck // its bytes no longer matter
	job := delta.Job{Delta: io.NewSectionReader(blob, 0, d.Size), Scratch: scratch, ScratchSize: d.Scratch, Threads: r.Threads}
	for _, id := range d.From {
		at, _ := r.locate(id)
		job.Sources = append(job.Sources, delta.Source{Location: at, Size: r.versions[id].Size})
	}
	for _, id := range d.To {
		job.Targets = append(job.Targets, delta.Sizes{Size: r.versions[id].Size, Unpacked: r.versions[id].Unpacked})
	}
	made, err := delta.Apply(ctx, job)
	if err != nil {
		return err
	}
	defer made.Close()

	// A large file that is all fresh need not be copied once more.
	if e := targets[0]; len(targets) == 1 && e != nil && made.FreshSum == e.SHA256 {
		if err := errors.Join(scratch.Truncate(e.Size), closeScratch()); err != nil {
			return err
		}
		if err := r.Staging.Rename(scratchName, e.staged()); err != nil {
			return err
		}
		return r.finishFile(ctx, e, Result{Staged: e.staged(), Size: e.Size, Sum: e.SHA256})
	}
	return parallel.For(ctx, r.Threads, len(targets), func(i int) error {
		if targets[i] == nil {
			return nil
		}
		return r.takeMade(ctx, targets[i], made.Files[i])
	})
}

func (r *run) takeMade(ctx context.Context, e *Entry, made delta.Made) error {
	if made.Format == "" {
		result, err := r.stageCopy(ctx, e.staged(), made.Entries[0].Source, e.SHA256)
		if err != nil {
			return err
		}
		return r.finishFile(ctx, e, result)
	}
	r.heavy.Lock()
	defer r.heavy.Unlock()
	if made.Format.Spec().TakesPatches && e.Have.Sound {
		return r.takeMadePack(ctx, e, made)
	}
	result, err := r.stage(ctx, e.staged(), func(out disk.File) (int64, error) {
		return delta.Rebuild(ctx, out, made.Format, made.Entries, made.Level, r.Threads)
	})
	if err != nil {
		return err
	}
	// A pack's contents follow from those of the sources and of the delta, which are proven.
	if result.Sum != e.SHA256 && (e.Contents.IsZero() || !made.Format.Spec().TakesPatches) {
		return formats.Corruptf("the delta gives other bytes")
	}
	r.finish(e, result)
	return nil
}

// takeMadePack compresses only the entries that have no payload yet, so that a patch costs no copy of the pack.
func (r *run) takeMadePack(ctx context.Context, e *Entry, made delta.Made) error {
	out, err := r.Staging.Create(encodedName)
	if err != nil {
		return err
	}
	defer out.Close()
	var plain []formats.File
	for _, entry := range made.Entries {
		if _, hasPayload := entry.Source.(fores.Resource); !hasPayload {
			plain = append(plain, entry)
		}
	}
	size, err := delta.Rebuild(ctx, out, made.Format, plain, made.Level, r.Threads)
	if err != nil {
		return err
	}
	encoded, err := fores.NewReader(out, size)
	if err != nil {
		return err
	}
	resources := make([]fores.Resource, len(made.Entries))
	for i, entry := range made.Entries {
		var found bool
		if resources[i], found = entry.Source.(fores.Resource); !found {
			resources[i], found = encoded.Lookup(entry.Path)
		}
		made.Entries[i] = formats.File{} // frees its source
		if resources[i].Path = entry.Path; !found {
			return formats.Corruptf("the delta gives a pack the entry %.200q", entry.Path)
		}
	}
	return r.takeResources(ctx, e, resources, nil)
}
