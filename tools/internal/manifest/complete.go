package manifest

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
)

// markComplete prepares the check of "complete: true". A file below a source's
// folder can be left out without an exclude only by that source's include, so
// each source with an include learns of the sources that could take the file.
//
// Sources that differ only in their include see the same files. One of them does
// the check for all, so that fifty languages do not repeat it fifty times.
func markComplete(packs []Pack) {
	var all []Source
	for _, pack := range packs {
		for _, s := range pack.Sources {
			// Only what chooses files, so that a change to another setting reruns no other pack.
			all = append(all, Source{Dir: s.Dir, Include: s.Include, Exclude: s.Exclude, Generated: s.Generated, Converted: s.Converted})
		}
	}
	overlapping, checked := map[string][]Source{}, map[string]bool{}
	for _, pack := range packs {
		for i, s := range pack.Sources {
			view := fmt.Sprintf("%q %q", s.Dir, s.Exclude)
			// Under Bazel, each pack has built files of its own, and a select() can leave out a source that may be empty.
			isShared := !s.TakesBuiltFiles() && !s.AllowEmpty
			if len(s.Include) == 0 || isShared && checked[view] {
				continue
			}
			if overlapping[s.Dir] == nil {
				for _, other := range all {
					if holds(s.Dir, other.Dir) || holds(other.Dir, s.Dir) {
						overlapping[s.Dir] = append(overlapping[s.Dir], other)
					}
				}
			}
			pack.Sources[i].CompleteWith, checked[view] = overlapping[s.Dir], checked[view] || isShared
		}
	}
}

func holds(dir, inner string) bool {
	_, isBelow := inside(dir, inner)
	return dir == inner || isBelow
}

// inside is [Below] for paths from the manifest, which may start with "..".
func inside(dir, place string) (string, bool) {
	rest, isBelow := Below(dir, place)
	return rest, isBelow && rest != ".." && !strings.HasPrefix(rest, "../")
}

// isInNoPack reports whether "complete: true" refuses a file that the source does not drop.
func (f Filter) isInNoPack(slashPath string, isBuilt bool) bool {
	if len(f.source.CompleteWith) == 0 {
		return false
	}
	place := path.Join(f.source.Dir, slashPath)
	return !slices.ContainsFunc(f.overlapping(), func(other Filter) bool {
		rest, isInside := inside(other.source.Dir, place)
		return isInside && (!isBuilt || other.source.TakesBuiltFiles()) && other.isIncluded(rest) && !other.Drops(rest)
	})
}

// findInNoPack names those of the files for which [Filter.isInNoPack] holds.
func (f Filter) findInNoPack(leftOut []formats.File, isBuilt func(formats.File) bool) formats.Problems {
	var origins []string
	for _, file := range leftOut {
		if f.isInNoPack(file.Path, isBuilt(file)) {
			origins = append(origins, file.Origin())
		}
	}
	slices.Sort(origins)
	var problems formats.Problems
	for _, origin := range slices.Compact(origins) {
		problems.Addf(`%q is in no pack, and the manifest says "complete: true"; include it in a pack or, if it is not to ship, exclude it in defaults`, origin)
	}
	return problems
}
