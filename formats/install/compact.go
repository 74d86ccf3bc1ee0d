package install

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/disk"
)

// Compact writes the view of base through patch as one full pack at the path
// out, which may be that of base. It removes the patch beside out, and rebuilds
// an index there. Payloads are checked and copied, not compressed again.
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
	outcome.Written, err = f.replace(name, func(file disk.File) error {
		var t target
		defer t.close()
		if err := t.read(location{base, patch}, true); err != nil {
			return err
		}
		if _, err := compactTo(ctx, file, t.view, options); err != nil {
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

func compactTo(ctx context.Context, out formats.Output, view *fores.Reader, options fores.Options) (int64, error) {
	options.ForceNames = true // the view has them already
	size, err := fores.Link(ctx, out, view.Files(), options)
	if err != nil {
		return 0, err
	}
	copied, err := fores.NewReader(out, size)
	if err != nil {
		return 0, err
	}
	// The new PackHash would vouch for whatever damage was copied.
	return size, copied.Verify(ctx, options.Work)
}
