package gamedir

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
)

// NameForIndex returns the names by which the index at a path knows the bases at
// paths, and how a game would open them. A base below the game's folder or
// baseDir is named by its path from there, and any other by its file. Those that
// the index does not cover are left out, and need not exist.
func NameForIndex(paths []string, index, baseDir string) (names []string, open Opener, err error) {
	dir, roots := filepath.Dir(index), []string{baseDir}
	// No game reads an index of another name, so its folder need not be a game's.
	if filepath.Base(index) == fores.IndexName {
		roots = []string{dir, baseDir}
	}
	for i, path := range slices.Backward(paths) {
		if filepath.Base(path) == fores.Embedded || Stem(path) == fores.Embedded {
			paths = paths[i+1:]
			break
		}
	}
	pathOf := map[string]string{}
	for _, path := range paths {
		name, err := PackName(path)
		if err != nil {
			return nil, nil, err
		}
		for _, root := range roots {
			if below, found := relative(root, path); found && root != "" {
				name = strings.TrimSuffix(below, fores.Ext)
			}
		}
		names, pathOf[name] = append(names, name), path
	}
	return names, func(name string) (*Pair, error) {
		return openForIndex(pathOf[name], filepath.Join(dir, name+fores.Ext))
	}, nil
}

func relative(root, path string) (string, bool) {
	root, rootErr := filepath.Abs(root)
	path, pathErr := filepath.Abs(path)
	below, err := filepath.Rel(root, path)
	return filepath.ToSlash(below), rootErr == nil && pathErr == nil && err == nil && filepath.IsLocal(below) && !InAPK(below)
}

// openForIndex opens the base at path. A game looks first at the place beside
// the index, so what lies there must agree.
func openForIndex(path, place string) (*Pair, error) {
	patch := fores.PatchPath(place)
	if _, err := os.Lstat(patch); err != nil {
		patch = fores.PatchPath(path)
	}
	pair, err := OpenPair(path, patch)
	if err != nil {
		return nil, err
	}
	if found, err := OpenPair(place, fores.PatchPath(place)); err == nil {
		defer found.Close()
		if found.PackHash() != pair.PackHash() || found.Patch().CatalogHash != pair.Patch().CatalogHash {
			_ = pair.Close()
			return nil, fmt.Errorf("a game would read %s, which differs from %s; name that one, or write the index elsewhere", place, path)
		}
	}
	return pair, nil
}
