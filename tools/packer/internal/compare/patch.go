package compare

import (
	"context"
	"errors"
	"os"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/disk"
)

// PatchSize returns how many bytes "packer patch" would write to get from before
// to after, or nil where no patch can do that.
func PatchSize(ctx context.Context, before, after Side, differ bool, work formats.Work) (*int64, error) {
	if before.Archive != nil && !before.Archive.Format().Spec().TakesPatches {
		return nil, nil
	}
	if !differ {
		return new(int64), nil
	}
	var packs [2]*fores.Reader
	for i, s := range []Side{before, after} {
		if pack := archive.PairOf(s.Archive); pack != nil {
			packs[i] = pack.Reader
			continue
		}
		files := archive.Files(s.Entries)
		options := fores.DefaultOptions()
		if options.ForceNames = true; fores.Check(files, options) != nil {
			return nil, nil
		}
		temp, err := os.CreateTemp("", disk.TempName())
		if err != nil {
			return nil, err
		}
		defer func() { _ = errors.Join(temp.Close(), os.Remove(temp.Name())) }()
		options.Work = work
		size, err := fores.Write(ctx, temp, files, options)
		if err == nil {
			packs[i], err = fores.NewReader(temp, size)
		}
		if err != nil {
			return nil, err
		}
	}
	options := fores.DefaultPatchOptions()
	options.Threads = work.Threads
	plan, err := fores.PlanPatch(ctx, packs[0], packs[1], options)
	if err != nil {
		return nil, err
	}
	return new(plan.WriteSize()), nil
}
