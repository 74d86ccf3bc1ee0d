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

// rebuildIndex covers the installed packs of all products, in the order in which
// those were installed. If none has an index, the one that is there keeps its order.
func (u *update) rebuildIndex() ([]Outcome, error) {
	var names []string
	hasIndex, isListed := false, map[string]bool{}
	for _, p := range u.record.Products {
		for _, name := range p.Index {
			if hasIndex = true; p.Files[name+fores.Ext] == nil || isListed[name] {
				continue
			}
			// A player may have deleted a pack of another product.
			if pair, err := gamedir.Installed(u.searched())(name); err == nil {
				names, isListed[name] = append(names, name), true
				_ = pair.Close() // only read from
			}
		}
	}
	if !hasIndex {
		var err error
		if names, err = indexedNames(u.searched()); err != nil {
			return nil, err
		}
	}
	return u.writeIndex(names, u.searched(), u.Compression)
}

// writeIndex makes the index fresh for the named packs, or removes it if names is nil.
func (f folder) writeIndex(names, dirs []string, compression fores.Compression) ([]Outcome, error) {
	existed := f.has(fores.IndexName)
	if names == nil {
		if !existed {
			return nil, nil
		}
		return []Outcome{{Name: fores.IndexName, Action: Removed, Reason: "its packs are gone, or their order is unknown; the game rebuilds it"}}, f.drop(fores.IndexName)
	}
	outcome, open := Outcome{Name: fores.IndexName, Action: Unchanged}, gamedir.Installed(dirs)
	if old, err := gamedir.ReadIndex(f.Join(fores.IndexName)); err != nil || !slices.Equal(old.Packs(), names) || gamedir.VerifyIndex(old, open) != nil {
		if outcome.Action = Added; existed {
			outcome.Action = Replaced
		}
		outcome.Written, err = f.replace(fores.IndexName, func(out disk.File) error {
			return gamedir.WriteIndex(out, names, open, compression)
		})
		if err != nil {
			return nil, err
		}
	}
	return []Outcome{outcome}, nil
}

// indexedNames returns the packs of the newest index that lists only installed
// ones, since only an index tells the game's order. It returns nil if there is none.
func indexedNames(dirs []string) ([]string, error) {
	isMissing := func(name string) bool {
		base, _ := gamedir.Find(dirs, name+fores.Ext)
		return base == ""
	}
	for _, dir := range slices.Backward(dirs) {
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

// refreshIndex follows a change to the pack whose base lies at path. An index
// that names packs which are not at hand cannot be rebuilt, and is removed.
func (f folder) refreshIndex(path string, compression fores.Compression) ([]Outcome, error) {
	index, err := gamedir.ReadIndex(f.Join(fores.IndexName))
	if err != nil || !slices.Contains(index.Packs(), gamedir.Stem(path)) {
		return nil, nil //nolint:nilerr // the change has not made it any worse
	}
	dirs := []string{filepath.Dir(path), f.path}
	names, err := indexedNames(dirs)
	if err != nil {
		return nil, err
	}
	return f.writeIndex(names, dirs, compression)
}
