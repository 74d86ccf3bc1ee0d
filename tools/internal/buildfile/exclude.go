package buildfile

import (
	"path"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// excludeGlobs translates the excludes of a pack's sources, which share one glob.
// The packer applies the manifest anyway, so a pattern may match too little. One
// that could match too much is left out, by the test that [Agree] applies.
func excludeGlobs(sources []manifest.Source) []string {
	var globs []string
	for i, source := range sources {
		for j, pattern := range source.Exclude {
			// A source can have thousands of patterns, and one is enough to vouch for its own glob.
			judges := slices.Clone(sources)
			judges[i].Exclude = source.Exclude[j : j+1]
			for _, plain := range expandBraces(pattern) {
				glob, ok := toGlob(source.Dir, plain, !strings.Contains(pattern, "/"))
				if ok && !slices.ContainsFunc(judges, func(judge manifest.Source) bool { return mayKeep(judge, glob) }) {
					globs = append(globs, glob)
				}
			}
		}
	}
	return globs
}

// mayKeep reports whether source might take a file that a glob matches.
func mayKeep(source manifest.Source, glob string) bool {
	// Where the manifest lies is not known, and so neither what a folder above it holds.
	return path.Base(source.Dir) == ".." || !covers(source, source.Dir, glob)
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
