package buildfile

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// Written is what a BUILD file says of one pack.
type Written struct {
	// Base is the manifest's folder, from the repository's root.
	Base string
	// Folders and Exclude are its entries in the attributes packs and exclude.
	Folders, Exclude []string
	// Selected names those of the attributes manifest and packs that are a select().
	Selected []string
}

// AgreeOnPacks returns an error unless a call declares just the files that the manifest
// makes. Selected is as in [Written].
func AgreeOnPacks(m *manifest.Manifest, declared, selected []string) error {
	err := checkDeclared(m, declared)
	if err != nil && slices.Contains(selected, "manifest") {
		err = fmt.Errorf("%w\nthe manifests of one select() must name the same archives; for others, write a second call with its own out_dir and target_prefix", err)
	}
	return err
}

// Agree returns an error if BUILD and the manifest disagree on a pack. Any such
// disagreement could drop assets in silence.
func Agree(pack manifest.Pack, w Written) error {
	var problems formats.Problems
	if err := checkFolders(pack, w); err != nil {
		problems = append(problems, err)
	}
	for _, pattern := range w.Exclude {
		for _, source := range pack.Sources {
			if !covers(source, path.Join(w.Base, source.Dir), path.Join(w.Base, pattern)) {
				problems.Addf("BUILD excludes files of %q that the manifest does not; remove %q from exclude[%q], or exclude them in the manifest too",
					source.Dir, pattern, pack.FileName())
			}
		}
	}
	return problems.Err()
}

// checkFolders lets a select() leave out a folder that the pack can do without.
func checkFolders(pack manifest.Pack, w Written) error {
	written := folderSet(w.Folders)
	isChosen := slices.Contains(w.Selected, "packs")
	expected := pack
	expected.Sources = slices.DeleteFunc(slices.Clone(pack.Sources), func(source manifest.Source) bool {
		return isChosen && source.AllowEmpty && !slices.Contains(written, source.Dir)
	})
	if slices.Equal(written, foldersOf(expected)) {
		return nil
	}
	hint := ""
	if slices.Contains(w.Selected, "manifest") {
		hint = ", with a select() for the folders in which the manifests differ"
	} else if isChosen {
		hint = `; a select() can leave out only a source that has "allow_empty: true"`
	}
	return fmt.Errorf("BUILD has other folders for %s than the manifest; write %s in packs%s", pack.Name, packsEntry(pack), hint)
}

func checkDeclared(m *manifest.Manifest, declared []string) error {
	var problems formats.Problems
	hasIndex := false
	unmatched := map[string][]string{} // by the pack's name, in lower case
	for _, name := range declared {
		if name == fores.IndexName {
			hasIndex = true
		} else {
			key := strings.ToLower(TargetName(name))
			unmatched[key] = append(unmatched[key], name)
		}
	}
	if hasIndex && len(m.Index) == 0 {
		problems.Addf("%s has no index, but BUILD does; remove index = True, or add an index to the manifest", m.Path)
	} else if !hasIndex && len(m.Index) > 0 {
		problems.Addf("%s has an index, but BUILD does not; write index = True in asset_packs", m.Path)
	}
	for _, pack := range m.Packs {
		key := strings.ToLower(pack.Name)
		if len(unmatched[key]) == 0 {
			problems = append(problems, pack.At.Errorf("BUILD lacks the pack %s; add %s to packs", pack.Name, packsEntry(pack)))
			continue
		}
		if name := unmatched[key][0]; name != pack.FileName() {
			problems = append(problems, pack.At.Errorf("BUILD has another file name for %s; write %q in place of %q", pack.Name, pack.FileName(), name))
		}
		unmatched[key] = unmatched[key][1:]
	}
	for _, name := range sortedSet(slices.Concat(slices.Collect(maps.Values(unmatched))...)) {
		problems.Addf("%s lacks a pack that BUILD has; remove %q from packs, or add it to the manifest", m.Path, name)
	}
	return problems.Err()
}

func folderSet(folders []string) []string {
	set := make([]string, len(folders))
	for i, folder := range folders {
		set[i] = path.Clean(folder)
	}
	return sortedSet(set)
}

// packsEntry is what BUILD should say of a pack.
func packsEntry(pack manifest.Pack) string {
	return fmt.Sprintf("%q: [%s]", pack.FileName(), Quote(foldersOf(pack)))
}
