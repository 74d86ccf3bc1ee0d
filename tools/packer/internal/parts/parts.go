// Package parts turns the patterns of a release's optional parts into names, for the command and the rule alike.
package parts

import (
	"maps"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// Match returns the files of each part. A pattern that matches none is an error,
// as all players would get what it was meant to match.
func Match(patterns map[string][]string, files install.Files) (map[string][]string, error) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return name == fores.IndexName })
	parts := map[string][]string{}
	var problems formats.Problems
	for _, part := range slices.Sorted(maps.Keys(patterns)) {
		for _, typed := range patterns[part] {
			clean, err := manifest.CleanPattern(typed)
			if err != nil {
				problems.Addf("the part %q: %w", part, err)
				continue
			}
			pattern := manifest.NewPatterns([]string{clean})
			matched := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !pattern.Match(name) })
			if parts[part] = append(parts[part], matched...); len(matched) == 0 {
				problems.Addf("the pattern %q of the part %q matches no file of the release; mend it", typed, part)
			}
		}
	}
	return parts, problems.Err()
}
