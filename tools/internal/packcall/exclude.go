package packcall

import (
	"path"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// excludeGlobs translates the excludes of a pack's sources. The packer applies
// the manifest anyway, so a glob may match too little but never too much.
func excludeGlobs(sources []manifest.Source) []string {
	var globs []string
	for _, source := range sources {
		if isOutside(source.Dir) {
			continue
		}
		for _, pattern := range source.Exclude {
			if slices.ContainsFunc(sources, func(other manifest.Source) bool { return mayKeep(other, source.Dir, pattern) }) {
				continue
			}
			for _, plain := range expandBraces(pattern) {
				if glob, ok := toGlob(source.Dir, plain, !strings.Contains(pattern, "/")); ok {
					globs = append(globs, glob)
				}
			}
		}
	}
	return globs
}

// mayKeep reports whether source might take a file that pattern excludes from
// the folder dir. All sources of a pack share one glob.
func mayKeep(source manifest.Source, dir, pattern string) bool {
	if !contains(source.Dir, dir) && !contains(dir, source.Dir) {
		return false
	}
	if !slices.Contains(source.Exclude, pattern) {
		return true
	}
	if source.Dir == dir {
		return false
	}
	// A path means another place in another folder, and a name may be that of a
	// folder on the way down to the source.
	between, isBelow := manifest.Below(dir, source.Dir)
	return strings.Contains(pattern, "/") || isBelow && manifest.NewPatterns([]string{pattern}).Match(between)
}

// expandBraces turns "*.{a,b}" into "*.a" and "*.b".
func expandBraces(pattern string) []string {
	end := strings.IndexByte(pattern, '}')
	start := strings.LastIndexByte(pattern[:max(end, 0)], '{')
	if start < 0 || strings.Contains(pattern, "[") {
		return []string{pattern}
	}
	var expanded []string
	for choice := range strings.SplitSeq(pattern[start+1:end], ",") {
		// Two stars that meet here would reach across folders.
		if plain := pattern[:start] + choice + pattern[end+1:]; strings.Count(plain, "**") <= strings.Count(pattern, "**") {
			expanded = append(expanded, expandBraces(plain)...)
		}
	}
	return expanded
}

// toGlob returns a pattern below dir as Bazel spells it, if it can.
func toGlob(dir, pattern string, anyDepth bool) (string, bool) {
	glob := strings.TrimPrefix(pattern, "/")
	for part := range strings.SplitSeq(glob, "/") {
		if part == "" || part == "." || part == ".." || part != "**" && strings.Contains(part, "**") {
			return "", false
		}
	}
	if anyDepth {
		glob = "**/" + glob
	}
	// What has no extension is most likely a folder.
	if name := path.Base(glob); name != "**" && strings.LastIndexByte(name, '.') <= 0 {
		glob += "/**"
	}
	glob = path.Join(dir, glob)
	// Bazel lacks classes and "?", and passes over parentheses.
	return glob, !strings.ContainsAny(glob, "?[]{}()")
}
