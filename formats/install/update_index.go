package install

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

func (u *update) rebuildIndex() error {
	existed := u.has(fores.IndexName)
	names, err := u.indexedNames()
	if err != nil {
		return err
	}
	if names == nil {
		if existed {
			u.outcomes = append(u.outcomes, Outcome{Name: fores.IndexName, Action: Removed, Reason: "the order of the packs is unknown; the game rebuilds it"})
		}
		return u.drop(fores.IndexName)
	}
	outcome, open := Outcome{Name: fores.IndexName, Action: Unchanged}, gamedir.Installed(u.dirs)
	if old, err := gamedir.ReadIndex(u.Join(fores.IndexName)); err != nil || !slices.Equal(old.Packs(), names) || gamedir.VerifyIndex(old, open) != nil {
		if outcome.Action = Added; existed {
			outcome.Action = Replaced
		}
		outcome.Written, err = u.replace(fores.IndexName, func(out disk.File) error {
			return gamedir.WriteIndex(out, names, open, u.options.Compression)
		})
		if err != nil {
			return err
		}
	}
	u.outcomes = append(u.outcomes, outcome)
	return nil
}

// indexedNames returns the packs of the newest index that lists only installed
// ones, since only an index tells the game's order. It returns nil if there is none.
func (u *update) indexedNames() ([]string, error) {
	isMissing := func(name string) bool {
		base, _ := gamedir.Find(u.dirs, name+fores.Ext)
		return base == ""
	}
	for _, dir := range slices.Backward(append(slices.Clone(u.dirs), u.release)) {
		index, err := gamedir.ReadIndex(filepath.Join(dir, fores.IndexName))
		if err == nil && !slices.ContainsFunc(index.Packs(), isMissing) {
			return index.Packs(), nil
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, formats.ErrCorrupt) {
			return nil, err
		}
	}
	return nil, nil
}
