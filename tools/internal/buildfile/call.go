// Package buildfile works out the asset_packs call that builds a manifest. It
// is the one account of that: Gazelle and "packer init" write what it says, and
// the rules hold a BUILD file to it.
package buildfile

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// FolderName is the name that a new asset_folder gets.
const FolderName = "asset_folder"

// A Call holds the attributes that follow from a manifest. The maps are keyed
// by an archive's file name, and only Packs has keys with nothing to list.
type Call struct {
	Packs   map[string][]string
	Exclude map[string][]string
	Bases   map[string][]manifest.Base
	Index   bool
}

// For returns the call for a manifest.
func For(m *manifest.Manifest) Call {
	call := Call{Packs: map[string][]string{}, Exclude: map[string][]string{}, Bases: map[string][]manifest.Base{}, Index: len(m.Index) > 0}
	for _, pack := range m.Packs {
		call.Packs[pack.FileName()] = foldersOf(pack)
		if len(pack.Bases) > 0 {
			call.Bases[pack.FileName()] = pack.Bases
		}
		if globs := excludeGlobs(pack.Sources); len(globs) > 0 {
			call.Exclude[pack.FileName()] = sortedSet(globs)
		}
	}
	return call
}

// foldersOf returns the folders that BUILD has to glob for a pack.
func foldersOf(pack manifest.Pack) []string {
	var folders []string
	for _, source := range pack.Sources {
		folders = append(folders, source.Dir)
	}
	return sortedSet(folders)
}

// Folders returns an archive's folders as seen from where the manifest is in dir.
func (c Call) Folders(archive, dir string) []string {
	var folders []string
	for _, folder := range c.Packs[archive] {
		folders = append(folders, path.Join(dir, folder))
	}
	return folders
}

// Name returns a name for the call that neither its packs nor the package's
// other targets and files have taken.
func (c Call) Name(taken []string) string {
	taken = slices.Clone(taken)
	for archive := range c.Packs {
		taken = append(taken, TargetName(archive))
	}
	name := "assets"
	for slices.Contains(taken, name) {
		name += "_packs"
	}
	return name
}

// TargetName returns the name of the target that builds an archive.
func TargetName(archive string) string { return strings.TrimSuffix(archive, path.Ext(archive)) }

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}

// Quote returns items as the inside of a Starlark list.
func Quote(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(item)
	}
	return strings.Join(quoted, ", ")
}
