package download

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/patchhead"
)

// finishFile takes a staged file that is the entry's whole version.
func (r *run) finishFile(ctx context.Context, e *Entry, file Result) error {
	if !e.IsPack {
		r.finish(e, file)
		return nil
	}
	target, err := gamedir.OpenPair(r.Staging.Path(file.Staged), "")
	if err != nil {
		return err
	}
	defer target.Close()
	r.heavy.Lock()
	defer r.heavy.Unlock()
	return r.takeResources(ctx, e, slices.Collect(target.All()), func() (Result, error) { return file, nil })
}

// openSource refuses a plain folder's pack whose patch is not whole, since an older release would pass for it.
func (e *Entry) openSource(from gamedir.Location) (*gamedir.Pair, error) {
	pair, err := from.OpenPair()
	if err != nil || from != e.From {
		return pair, err
	}
	if err := gamedir.CheckWhole(pair.Patch()); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", from.Patch, err), pair.Close())
	}
	return pair, nil
}

// takePack takes a pack that lies on this machine. No sum vouches for one in a
// plain folder, so that is checked by the means of its format.
func (r *run) takePack(ctx context.Context, e *Entry, from gamedir.Location, name string) error {
	target, err := e.openSource(from)
	if err != nil {
		return err
	}
	defer target.Close()
	r.heavy.Lock()
	defer r.heavy.Unlock()
	var copyBase func() (Result, error)
	isBase := target.Patch().Committed == 0
	if isBase && (from != e.Have.Location || e.Have.Sound) {
		copyBase = func() (Result, error) { return r.stageCopy(ctx, name, from, content.Sum{}) }
	}
	if isBase && from == e.From {
		err = target.VerifyPackHash(ctx)
	} else if from == e.From {
		err = target.Verify(ctx, formats.Work{Threads: r.Threads})
	}
	if err == nil {
		err = r.takeResources(ctx, e, slices.Collect(target.All()), copyBase)
	}
	if errors.Is(err, formats.ErrCorrupt) {
		return fmt.Errorf("%s: %w", from, err)
	}
	return err
}

// takeResources stages what gives a pack these resources. Like the engine, it
// patches the installed base unless that is damaged or the patch would be no
// smaller than a new one. That comes from full, or if that is nil from the resources.
func (r *run) takeResources(ctx context.Context, e *Entry, resources []fores.Resource, full func() (Result, error)) error {
	reason := ""
	if e.Have.Sound {
		result, err := r.stagePatch(ctx, e, resources)
		if result != nil && err == nil {
			r.finish(e, *result)
		}
		if result != nil || err != nil {
			return err
		}
		reason = "a patch would be no smaller"
	} else if e.Have.Base != "" {
		reason = "it was damaged"
	}
	if full == nil {
		full = func() (Result, error) { return r.stageBase(ctx, e, resources) }
	}
	result, err := full()
	if result.Reason = reason; err == nil {
		r.finish(e, result)
	}
	return err
}

func (r *run) stageBase(ctx context.Context, e *Entry, resources []fores.Resource) (Result, error) {
	files := make([]formats.File, len(resources))
	for i := range resources {
		files[i] = resources[i].File()
	}
	options := fores.DefaultOptions()
	options.ForceNames, options.Threads = true, r.Threads
	return r.stage(ctx, fmt.Sprint(e.staged(), ".", e.number, ".base"), func(out disk.File) (int64, error) { return fores.Link(ctx, out, files, options) })
}

// stagePatch appends to a copy of the installed patch. It returns nil if a new base is better.
func (r *run) stagePatch(ctx context.Context, e *Entry, resources []fores.Resource) (*Result, error) {
	pair, err := e.Have.OpenPair()
	if err != nil {
		return nil, err
	}
	defer pair.Close()
	plan, err := fores.PlanPatchOf(ctx, pair.Reader, resources, r.PatchOptions)
	switch {
	case err != nil:
		return nil, err
	case plan.Current() && !e.Have.TornPatch:
		return &Result{}, nil
	case !plan.Current() && plan.Size() >= e.Size:
		return nil, nil
	}
	result, err := r.stage(ctx, fmt.Sprint(e.staged(), ".", e.number, ".patch"), func(out disk.File) (int64, error) {
		old := pair.Patch()
		if old.Bound {
			if err := content.Copy(ctx, out, content.NewSection(pair.PatchFile, 0, old.Size), nil); err != nil {
				return 0, err
			}
		}
		if size := max(old.Committed, patchhead.Size); plan.Current() { // only the torn end has to go
			return size, out.Truncate(size)
		}
		return plan.Size(), plan.Apply(ctx, unsynced{out})
	})
	result.IsPatch, result.Taken = true, plan.CopySize()
	return &result, err
}

// unsynced hides a file's Sync. Staged files are synced together, before the commit.
type unsynced struct{ formats.Output }

// A payloadID is what a pack knows the bytes of a resource by.
type payloadID struct {
	hash uint64
	size int64
}

// compareWithFolder reports whether a pack holds what the one in a plain folder
// does, and else notes about how much of that it lacks.
func (p *Plan) compareWithFolder(ctx context.Context, e *Entry) (isCurrent bool, err error) {
	pair, err := e.Have.OpenPair()
	if err != nil {
		return false, err
	}
	defer pair.Close()
	target, err := e.openSource(e.From)
	if err != nil {
		return false, err
	}
	defer target.Close()
	if pair.ContentHash() == target.ContentHash() {
		plan, err := fores.PlanPatch(ctx, pair.Reader, target.Reader, p.PatchOptions)
		if err != nil {
			return false, fmt.Errorf("%s: %w", e.From, err)
		}
		isCurrent = plan.Current() && !e.Have.TornPatch
	}
	held := make(map[payloadID]bool, pair.Len())
	for resource := range pair.All() {
		held[payloadID{resource.Hash, resource.Size}] = true
	}
	e.lacking = 0
	for resource := range target.All() {
		if id := (payloadID{resource.Hash, resource.Size}); !held[id] {
			held[id], e.lacking = true, e.lacking+resource.StoredSize
		}
	}
	return isCurrent, nil
}
