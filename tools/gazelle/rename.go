package gazelle

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
	"github.com/rules-pak/rules_pak/tools/internal/buildfile"
)

// findRenames returns the new file name of each archive that the call names and
// the manifest now calls otherwise. A pack is known again by its name, as when its
// format changed, or else by its folders.
func (c *call) findRenames() map[string]string {
	gone, fresh := map[string][]string{}, maps.Clone(c.want.Packs)
	listed := entriesOf(c.rule.Attr("packs"))
	for _, attr := range dictAttributes {
		for archive := range entriesOf(c.rule.Attr(attr)) {
			if _, isWanted := c.want.Packs[archive]; !isWanted {
				gone[archive] = nil
				for _, folder := range build.Strings(listed[archive]) {
					gone[archive] = append(gone[archive], path.Clean(folder))
				}
				slices.Sort(gone[archive])
			}
		}
	}
	renames := pairUp(gone, fresh, func(archive string, _ []string) []string {
		return []string{strings.ToLower(buildfile.TargetName(archive))}
	})
	maps.DeleteFunc(fresh, func(archive string, _ []string) bool { return listed[archive] != nil })
	maps.Copy(renames, pairUp(gone, fresh, func(_ string, folders []string) []string { return []string{buildfile.Quote(folders)} }))
	maps.Copy(renames, pairUp(gone, fresh, func(_ string, folders []string) []string { return folders }))
	return renames
}

// pairUp takes out of gone and fresh, which give each archive's folders, the
// pairs that share a trait with each other alone.
func pairUp(gone, fresh map[string][]string, traits func(archive string, folders []string) []string) map[string]string {
	byTrait := func(packs map[string][]string) map[string][]string {
		archives := map[string][]string{}
		for archive, folders := range packs {
			for _, trait := range traits(archive, folders) {
				archives[trait] = append(archives[trait], archive)
			}
		}
		return archives
	}
	goneBy, freshBy, pairs := byTrait(gone), byTrait(fresh), map[string]string{}
	for _, old := range slices.Sorted(maps.Keys(gone)) {
		var matches []string
		for _, trait := range traits(old, gone[old]) {
			if len(goneBy[trait]) == 1 && len(freshBy[trait]) == 1 {
				matches = append(matches, freshBy[trait][0])
			}
		}
		if matches = slices.Compact(matches); len(matches) == 1 && fresh[matches[0]] != nil {
			pairs[old] = matches[0]
			delete(gone, old)
			delete(fresh, matches[0])
		}
	}
	return pairs
}
