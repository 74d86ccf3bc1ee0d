package compare

import (
	"context"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
)

// SizeOfPatch returns how many bytes "packer patch" would write to take before to
// after. It returns nil unless both are packs that it accepts.
func SizeOfPatch(ctx context.Context, before, after Side, changes []Change, work formats.Work) (*int64, error) {
	from, to := archive.PairOf(before.archive), archive.PairOf(after.archive)
	switch {
	case from == nil || to == nil || to.Patch().Damage != nil:
		return nil, nil
	case len(changes) == 0:
		return new(int64), nil
	}
	options := fores.DefaultPatchOptions()
	options.Threads = work.Threads
	plan, err := fores.PlanPatch(ctx, from.Reader, to.Reader, options)
	if err != nil {
		return nil, err
	}
	size := plan.WriteSize()
	return &size, nil
}
