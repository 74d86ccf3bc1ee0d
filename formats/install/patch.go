package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// Patch appends to the file patch what takes it and the file base to target,
// and creates it if need be. It writes nothing if the pair is current. The base
// may lie in an APK. An index beside the patch is rebuilt.
func Patch(ctx context.Context, base, patch string, target *fores.Reader, options fores.PatchOptions) (Outcome, error) {
	if err := gamedir.CheckWhole(target.Patch()); err != nil {
		return Outcome{}, fmt.Errorf("the target: %w", err)
	}
	f, err := lockFolder(filepath.Dir(patch))
	if err != nil {
		return Outcome{}, err
	}
	defer f.unlock()
	pair, err := gamedir.OpenPair(base, patch)
	if err != nil {
		return Outcome{}, err
	}
	var plan *fores.PatchPlan
	if err = checkPatchOf(pair, patch); err == nil {
		plan, err = fores.PlanPatch(ctx, pair.Reader, target, options)
	}
	_ = pair.Close() // Windows cannot remove an open file
	if err != nil {
		return Outcome{}, err
	}
	if plan.Current() {
		return Outcome{Name: filepath.Base(base), Action: Unchanged}, nil
	}
	if err := confirmBase(pair.BaseFile); err != nil {
		return Outcome{}, err
	}
	if err := f.appendTo(ctx, filepath.Base(patch), plan, pair.Patch().Bound); err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Name: filepath.Base(base), Action: Patched, Copied: plan.CopySize(), Written: plan.WriteSize()}
	if pair.PatchFile != nil && !pair.Patch().Bound {
		outcome.Reason = "the old patch had a damaged header"
	}
	if filepath.Base(patch) == fores.PatchPath(outcome.Name) {
		_, err = f.refreshIndex(base, options.Compression)
	}
	return outcome, err
}

// appendTo applies plan to the patch name.
func (f folder) appendTo(ctx context.Context, name string, plan *fores.PatchPlan, bound bool) error {
	open := f.Edit
	if !bound {
		// Truncating it would harm a reader of an older base.
		if err := f.drop(name); err != nil {
			return err
		}
		open = f.Create
	}
	file, err := open(name)
	if err != nil {
		return err
	}
	if err := errors.Join(plan.Apply(ctx, file), file.Close()); err != nil {
		return fmt.Errorf("%s: %w", f.Join(name), err)
	}
	return f.Sync()
}

// confirmBase catches a writer that ignores the lock, such as a file manager.
func confirmBase(planned *gamedir.File) error {
	file, err := gamedir.Open(planned.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	before, _ := planned.Stat() // cannot fail
	if now, _ := file.Stat(); now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime()) {
		return fmt.Errorf("%s: %w", file.Path, fores.ErrChanged)
	}
	return nil
}

// checkPatchOf keeps a mistyped path from costing a file, or from giving a game
// a patch that it would ignore.
func checkPatchOf(pair *gamedir.Pair, patch string) error {
	if pair.Patch().Foreign {
		return fmt.Errorf("%s belongs to another base; name the very file that was shipped, or delete the patch if no player has it", patch)
	}
	if gamedir.IsPatch(patch) {
		// A game takes the base beside the patch, if there is one.
		if beside, err := gamedir.OpenPair(patch[:len(patch)-len(fores.PatchExt)]+fores.Ext, ""); err == nil {
			defer beside.Close()
			if beside.PackHash() != pair.PackHash() {
				return fmt.Errorf("%s would not fit %s beside it; name that as the base, or write the patch elsewhere", patch, beside.BaseFile.Path)
			}
		}
	}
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
