package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

// A step takes one archive from what is installed to the new release.
type step struct {
	Outcome
	location

	plan       *fores.PatchPlan
	baseInfo   fs.FileInfo // as it was when this was decided; nil unless a pack opened
	baseSum    site.Sum    // zero unless the source has hashed it
	patchBound bool
	dropPatch  bool
	// staged has the new archive, or the payloads that the plan appends.
	staged *part
}

// decide works out the step for one archive of a source, and has stage write
// what the step needs while the target is open. It leaves no file open, since a
// game can have more packs than a process has descriptors.
func decide(ctx context.Context, from source, name string, at location, options fores.PatchOptions, stage func(*step, *target) error) (*step, error) {
	s, have, t := &step{Outcome: Outcome{Name: name, Action: Unchanged}, location: at}, &installed{location: at}, new(target)
	if gamedir.IsPack(name) && at.base != "" {
		pair, err := gamedir.OpenPair(at.base, at.patch)
		if err != nil && !errors.Is(err, formats.ErrCorrupt) { // damage to what is installed is no error
			return nil, err
		} else if err == nil {
			defer pair.Close()
			have.pair, s.patchBound = pair, pair.Patch().Bound
			s.baseInfo, _ = pair.BaseFile.Stat() // cannot fail
		}
	}
	defer t.close()
	err := from.open(ctx, name, have, t)
	if errors.Is(err, errDryRun) {
		if s.Action, s.Copied = Added, t.downloaded; at.base != "" {
			s.Action = Outdated
		}
		return s, nil
	} else if err != nil {
		return nil, err
	}
	s.baseSum = have.baseSum
	if err = s.choose(ctx, have, t, options); err == nil && s.Action != Unchanged {
		err = stage(s, t)
	}
	if errors.Is(err, formats.ErrCorrupt) {
		err = fmt.Errorf("%s: %w", t.origin, err)
	}
	if t.fromSite {
		s.Copied = t.downloaded
	}
	return s, err
}

// choose applies the engine's rule.
func (s *step) choose(ctx context.Context, have *installed, t *target, options fores.PatchOptions) (err error) {
	const damaged = "it was damaged"
	pair := have.pair
	switch {
	case t.view == nil && t.current:
		s.dropPatch = s.patch != ""
		return nil
	case t.view == nil:
		s.replace("", t.size)
		return nil
	case pair == nil:
		s.replace(damaged, t.size)
		return nil
	}
	if !have.intact {
		err = pair.VerifyPackHash(ctx)
	}
	if errors.Is(err, formats.ErrCorrupt) {
		s.replace(damaged, t.size)
		return nil
	}
	if err == nil && !t.current {
		s.plan, err = fores.PlanPatch(ctx, pair.Reader, t.view, options)
	}
	switch {
	case err != nil:
		return err
	case t.current || s.plan.Current():
		s.dropPatch = s.patch != "" && !s.patchBound
		if s.patchBound && checkWhole(pair.Patch()) != nil {
			s.replace("its patch ended in an update that was given up", t.size)
		}
	case s.plan.Size() >= t.size:
		s.replace("a patch would be no smaller", t.size)
	default:
		s.Action, s.Copied, s.Written = Patched, s.plan.CopySize(), s.plan.WriteSize()
	}
	return nil
}

func (s *step) replace(reason string, size int64) {
	s.Action, s.Reason, s.dropPatch, s.plan = Replaced, reason, s.patch != "", nil
	if s.Copied, s.Written = size, size; s.base == "" {
		s.Action, s.Reason = Added, ""
	}
}
