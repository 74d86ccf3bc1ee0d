package manifest

import (
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/internal/disk"
)

// LitterNames are the files and folders that tools leave among assets. They are
// skipped in any case of letters, as is every name that starts with
// [LitterPrefix].
func LitterNames() []string { return slices.Clone(litterNames) }

var litterNames = []string{".git", ".svn", ".hg", ".gitkeep", ".gitignore", ".gitattributes", ".DS_Store", "Thumbs.db", "desktop.ini"}

// LitterPrefix starts the names of the files in which macOS keeps metadata.
const LitterPrefix = "._"

// IsLitter reports whether a file or folder of this name is never an asset.
func IsLitter(name string) bool {
	return strings.HasPrefix(name, LitterPrefix) || disk.IsTempName(name) ||
		slices.ContainsFunc(litterNames, func(litter string) bool {
			return len(litter) == len(name) && strings.EqualFold(litter, name)
		})
}

// A Filter decides which paths below a source's folder go into the pack.
type Filter struct {
	include, exclude Patterns
}

// Filter returns the source's filter.
func (s Source) Filter() Filter { return Filter{NewPatterns(s.Include), NewPatterns(s.Exclude)} }

// Drops reports whether the file or folder at slashPath is litter or excluded.
func (f Filter) Drops(slashPath string) bool {
	for name := range strings.SplitSeq(slashPath, "/") {
		if IsLitter(name) {
			return true
		}
	}
	return f.exclude.Match(slashPath)
}

// Keeps reports whether the file at slashPath goes into the pack.
func (f Filter) Keeps(slashPath string) bool {
	name := slashPath[strings.LastIndexByte(slashPath, '/')+1:]
	if name == "BUILD" || name == "BUILD.bazel" || f.Drops(slashPath) {
		return false
	}
	return len(f.include) == 0 || f.include.Match(slashPath)
}

// Below returns the path of place inside dir. Both are clean slash paths.
func Below(dir, place string) (string, bool) {
	if dir == "." {
		return place, true
	}
	if len(place) > len(dir) && place[len(dir)] == '/' && strings.HasPrefix(place, dir) {
		return place[len(dir)+1:], true
	}
	return "", false
}
