package gamedir

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rules-pak/rules_pak/formats/fores"
)

// Files has the path of each file of a game, by its name in the game's folder.
type Files map[string]string

// Names returns the names in order, without those of patches and of the index.
func (f Files) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return IsPatch(name) || name == fores.IndexName })
}

// Locate returns where a file and its patch lie.
func (f Files) Locate(name string) Location {
	if !IsPack(name) {
		return Location{Base: f[name]}
	}
	return Location{f[name], f[fores.PatchPath(name)]}
}

// OpenPack is an [Opener].
func (f Files) OpenPack(name string) (*Pair, error) {
	at := f.Locate(name + fores.Ext)
	if at.Base == "" {
		return nil, fmt.Errorf("the index names %q, and there is no %s", name, name+fores.Ext)
	}
	return at.OpenPair()
}

// CheckPatches makes sure that each patch has its base.
func (f Files) CheckPatches(cure string) error {
	wanted := map[string]bool{}
	for name := range f {
		if IsPack(name) {
			wanted[fores.PatchPath(name)] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if IsPatch(name) && !wanted[name] {
			return fmt.Errorf("%s has no base beside it; %s", f[name], cure)
		}
	}
	return nil
}

// Indexed returns the packs that the index names, or nil if there is no index.
// It fails unless the index fits those packs.
func (f Files) Indexed() ([]string, error) {
	path := f[fores.IndexName]
	if path == "" {
		return nil, nil
	}
	index, err := ReadIndex(path)
	if err != nil {
		return nil, err
	}
	if err := VerifyIndex(index, f.OpenPack); err != nil {
		return nil, fmt.Errorf("%s does not fit the packs beside it, so the release is mixed or incomplete; get or build all of it again: %w", path, err)
	}
	return append([]string{}, index.Packs()...), nil
}
