package buildfile

import (
	"path"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// covers reports whether a source excludes every file in its folder that a
// pattern of Bazel's glob could match, today or later. It asks the source about
// made-up paths, with the pattern's wildcards filled by a character that only
// another wildcard matches.
func covers(source manifest.Source, folder, pattern string) bool {
	source.Include = nil
	// A negated class matches that character without matching everything.
	source.Exclude = slices.DeleteFunc(slices.Clone(source.Exclude), func(exclude string) bool {
		return strings.Contains(exclude, "[!") || strings.Contains(exclude, "[^")
	})
	filter := source.Filter()
	for _, rest := range remainders(strings.Split(pattern, "/"), parts(folder)) {
		for _, star := range []string{"", strings.Repeat(unusual, 32)} {
			for _, depth := range []int{0, 1, 8} {
				// With no folder for it, "raw/**" also matches a file named raw.
				if file := fillIn(rest, star, depth); file != "" && filter.Keeps(file) {
					return false
				}
			}
		}
	}
	return true
}

const unusual = "\x01"

func parts(folder string) []string {
	if folder == "." {
		return nil
	}
	return strings.Split(folder, "/")
}

// remainders returns the patterns, relative to a folder, for what a pattern matches inside it.
func remainders(pattern, folder []string) [][]string {
	switch {
	case len(pattern) == 0:
		return nil
	case len(folder) == 0:
		return [][]string{pattern}
	case pattern[0] == "**":
		return append(remainders(pattern[1:], folder), remainders(pattern, folder[1:])...)
	}
	// In a glob, only * is special.
	literal := strings.NewReplacer(`\`, `\\`, "[", `\[`, "?", `\?`)
	if matches, _ := path.Match(literal.Replace(pattern[0]), folder[0]); matches {
		return remainders(pattern[1:], folder[1:])
	}
	return nil
}

// fillIn makes a path of a pattern, with star for each * and depth folders for each **.
func fillIn(pattern []string, star string, depth int) string {
	var names []string
	for _, part := range pattern {
		switch name := strings.ReplaceAll(part, "*", star); {
		case part == "**":
			names = append(names, slices.Repeat([]string{unusual + star}, depth)...)
		case name == "":
			names = append(names, unusual)
		default:
			names = append(names, name)
		}
	}
	return strings.Join(names, "/")
}
