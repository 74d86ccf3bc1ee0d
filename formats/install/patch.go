package install

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// Patch appends to the file patch what takes it and the file base to target,
// and creates it if need be. It writes nothing if the pair is current. The base
// may lie in an APK.
func Patch(ctx context.Context, base, patch string, target *fores.Reader, options fores.PatchOptions) (Outcome, error) {
	f, err := lockFolder(filepath.Dir(patch))
	if err != nil {
		return Outcome{}, err
	}
	defer f.Close()
	pair, err := gamedir.OpenPair(base, patch)
	if err != nil {
		return Outcome{}, err
	}
	var plan *fores.PatchPlan
	if err = checkDisposable(pair); err == nil {
		plan, err = fores.PlanPatch(ctx, pair.Reader, target, options)
	}
	_ = pair.Close() // Windows cannot remove an open file
	if err != nil {
		return Outcome{}, err
	}
	if plan.Current() {
		return Outcome{Name: filepath.Base(base), Action: Unchanged}, nil
	}
	if err := f.appendTo(ctx, filepath.Base(patch), plan, pair.Patch().Bound, base, stampOf(pair.BaseFile, 0)); err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Name: filepath.Base(base), Action: Patched, Copied: plan.CopySize(), Written: plan.WriteSize()}
	if pair.PatchFile != nil && !pair.Patch().Bound {
		outcome.Reason = "the old patch did not belong to this base"
	}
	return outcome, nil
}

// checkDisposable keeps a mistyped path from being deleted as a damaged patch.
func checkDisposable(pair *gamedir.Pair) error {
	file := pair.PatchFile
	if file == nil || gamedir.IsPatch(file.Path) {
		return nil
	}
	magic, err := io.ReadAll(io.NewSectionReader(file, 0, int64(len(fores.PatchMagic))))
	if err == nil && !strings.HasPrefix(fores.PatchMagic, string(magic)) {
		return fmt.Errorf("%s exists and is not a patch; choose another name", file.Path)
	}
	return err
}
