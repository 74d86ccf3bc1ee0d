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
// out, which may be that of base. It removes the patch beside out, and rebuilds
// an index there. Payloads are checked and copied, not compressed again.
func Compact(ctx context.Context, base, patch, out string, options fores.Options) ([]Outcome, error) {
	f, err := lockFolder(filepath.Dir(out))
	if err != nil {
		return nil, err
	}
	defer f.unlock()
	name := filepath.Base(out)
	outcome := Outcome{Name: name, Action: Added}
	if f.has(name) {
		outcome.Action = Replaced
	}
	outcome.Written, err = f.replace(name, func(file disk.File) error {
		pair, err := gamedir.OpenPair(base, patch)
		if err != nil {
			return err
		}
		defer pair.Close()
		if err := gamedir.CheckWhole(pair.Patch()); err != nil {
			return fmt.Errorf("%s: %w", patch, err)
		}
		if err := compactTo(ctx, file, pair.Reader, options); err != nil {
			return fmt.Errorf("from %s: %w", base, err)
		}
		return nil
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
	index, err := f.refreshIndex(out, options.Compression)
	return append(outcomes, index...), err
}

func compactTo(ctx context.Context, out formats.Output, view *fores.Reader, options fores.Options) error {
	options.ForceNames = true // the view has them already
	size, err := fores.Link(ctx, out, view.Files(), options)
	if err != nil {
		return err
	}
	copied, err := fores.NewReader(out, size)
	if err != nil {
		return err
	}
	// The new PackHash would vouch for whatever damage was copied.
	return copied.Verify(ctx, options.Work)
}
