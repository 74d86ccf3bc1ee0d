package gazelle

import (
	"path"
	"slices"

	"github.com/rules-pak/rules_pak/tools/internal/buildfile"
)

// claims are the folders that calls pack. They are filed by place, so that a
// package is not compared with each of thousands of packs.
type claims struct{ at, below map[string][]claim }

type claim struct{ caller, folder string }

func newClaims() claims { return claims{map[string][]claim{}, map[string][]claim{}} }

func (cs claims) add(c *call) {
	for archive := range c.want.Packs {
		for _, folder := range c.folders(archive) {
			cs.at[folder] = append(cs.at[folder], claim{c.pkg, folder})
			for dir := folder; dir != "."; {
				dir = path.Dir(dir)
				cs.below[dir] = append(cs.below[dir], claim{c.pkg, folder})
			}
		}
	}
}

// need reports whether any call must be handed the package.
func (cs claims) need(repo *buildfile.Repo, pkg string) bool {
	needs := func(c claim) bool { return repo.Needs(c.caller, c.folder, pkg) }
	for dir := pkg; !slices.ContainsFunc(cs.at[dir], needs); dir = path.Dir(dir) {
		if dir == "." {
			return slices.ContainsFunc(cs.below[pkg], needs)
		}
	}
	return true
}
