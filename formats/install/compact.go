package install

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// Compact writes the view of base through patch as one full pack at the path
// out, which may be that of base, and removes the patch beside out. Payloads
// are checked and copied, not compressed again.
func Compact(ctx context.Context, base, patch, out string, options fores.Options) ([]Outcome, error) {
	f, err := lockFolder(filepath.Dir(out))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	name := filepath.Base(out)
	outcome := Outcome{Name: name, Action: Added}
	if f.has(name) {
		outcome.Action = Replaced
	}
	_, err = f.replace(name, func(file disk.File) error {
		pair, err := gamedir.OpenPair(base, patch)
		if err != nil {
			return err
		}
		defer pair.Close()
		if damage := pair.Patch().Damage; damage != nil {
			return fmt.Errorf("%s: %w", patch, damage)
		}
		outcome.Written, err = compactTo(ctx, file, pair, options)
		return err
	})
	if err != nil {
		return nil, err
	}
	outcomes := []Outcome{outcome}
	if old := fores.PatchPath(name); f.has(old) {
		if err := f.drop(old); err != nil {
			return outcomes, err
		}
		outcomes = append(outcomes, Outcome{Name: old, Action: Removed, Reason: outdatedPatch})
	}
	return outcomes, nil
}

func compactTo(ctx context.Context, out formats.Output, pair *gamedir.Pair, options fores.Options) (int64, error) {
	options.ForceNames = true // the pair has them already
	size, err := fores.Link(ctx, out, pair.Files(), options)
	if err != nil {
		return 0, err
	}
	// The new PackHash would vouch for whatever damage was copied.
	return size, checkCopy(out, size, pair, func(copied *fores.Reader) error { return copied.Verify(ctx, options.Work) })
}
