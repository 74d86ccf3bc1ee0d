package install

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/locked"
	"github.com/rules-pak/rules_pak/internal/packfile"
)

func (u *update) rebuildIndex() error {
	existed := u.has(fores.IndexName)
	packs, err := u.indexedPacks()
	if err != nil {
		return err
	}
	if packs == nil {
		if existed {
			u.outcomes = append(u.outcomes, Outcome{Name: fores.IndexName, Action: Removed, Reason: "the order of the packs is unknown; the game rebuilds it"})
		}
		return u.drop(fores.IndexName)
	}
	defer packs.Close()
	outcome := Outcome{Name: fores.IndexName, Action: Unchanged}
	if !isSound(u.join(fores.IndexName), packs.List) {
		if outcome.Action = Added; existed {
			outcome.Action = Replaced
		}
		err := u.replace(fores.IndexName, func(out locked.File) (err error) {
			outcome.Written, err = packs.WriteIndex(out, u.options.Compression)
			return err
		})
		if err != nil {
			return err
		}
	}
	u.outcomes = append(u.outcomes, outcome)
	return nil
}

// indexedPacks opens the installed packs that the newest usable index lists:
// only an index tells the game's order. It returns nil if there is none.
func (u *update) indexedPacks() (*packfile.Packs, error) {
	for _, dir := range slices.Backward(append(slices.Clone(u.dirs), u.release)) {
		index, err := packfile.ReadIndex(filepath.Join(dir, fores.IndexName))
		if err == nil {
			packs := new(packfile.Packs)
			if err = packs.AddInstalled(u.dirs, index.Packs()...); err == nil {
				return packs, nil
			}
			_ = packs.Close()
		}
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, formats.ErrCorrupt) {
			return nil, err
		}
	}
	return nil, nil //nolint:nilnil // a game need not have an index
}

func isSound(path string, packs []fores.Pack) bool {
	file, err := packfile.ReadIndex(path)
	if err != nil {
		return false
	}
	index, err := file.Over(packs)
	return err == nil && index.Verify() == nil
}
