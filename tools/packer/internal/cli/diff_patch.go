package cli

import (
	"context"
	"errors"
	"os"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/atomicfile"
	"github.com/rules-pak/rules_pak/tools/packer/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// patchSize returns how many bytes "packer patch" would write to get from before
// to after, or nil where no patch can do that.
func patchSize(ctx context.Context, con *console.Console, before, after side, differ bool) (*int64, error) {
	if before.archive != nil && before.archive.Format() == "vfs" {
		return nil, nil
	}
	if !differ {
		return new(int64), nil
	}
	var packs [2]*fores.Reader
	for i, s := range []side{before, after} {
		if pack, isFores := s.archive.(archive.Fores); isFores {
			packs[i] = pack.Reader
			continue
		}
		files := archive.Files(s.entries)
		options := fores.DefaultOptions()
		if options.ForceNames = true; fores.Check(files, options) != nil {
			return nil, nil
		}
		temp, err := os.CreateTemp("", atomicfile.TempName())
		if err != nil {
			return nil, err
		}
		defer func() { _ = errors.Join(temp.Close(), os.Remove(temp.Name())) }()
		err = con.Track("packing", formats.TotalSize(files), func(work formats.Work) error {
			options.Work = work
			size, err := fores.Write(ctx, temp, files, options)
			if err == nil {
				packs[i], err = fores.NewReader(temp, size)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	options := fores.DefaultPatchOptions()
	options.Threads = con.Threads
	plan, err := fores.PlanPatch(ctx, packs[0], packs[1], options)
	if err != nil {
		return nil, err
	}
	return new(plan.WriteSize()), nil
}
