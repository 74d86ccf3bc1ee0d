package manifest

import (
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/rules-pak/rules_pak/formats"
	"golang.org/x/text/unicode/norm"
)

// Patterns match paths below a folder, whatever their case and Unicode normal
// form. A pattern that matches a folder matches everything in it.
type Patterns []matcher

// A matcher is one pattern with wildcards, or all that have none. Scripts pass
// thousands of those, so they are looked up instead of tried in turn.
type matcher struct {
	wildcard string
	position int
	// names and paths give the positions of the plain patterns.
	names, paths map[string][]int
}

// fold makes equal what patterns do not tell apart. macOS spells é as e and an accent.
func fold(text string) string { return strings.ToLower(norm.NFC.String(text)) }

// NewPatterns prepares patterns that [CleanPattern] has returned.
func NewPatterns(clean []string) Patterns {
	var patterns Patterns
	plain := matcher{names: map[string][]int{}, paths: map[string][]int{}}
	for i, pattern := range clean {
		switch pattern = fold(pattern); {
		case strings.ContainsAny(pattern, "*?[{"):
			patterns = append(patterns, matcher{wildcard: pattern, position: i})
		case strings.Contains(pattern, "/"):
			path := strings.TrimPrefix(pattern, "/")
			plain.paths[path] = append(plain.paths[path], i)
		default:
			plain.names[pattern] = append(plain.names[pattern], i)
		}
	}
	if len(patterns) < len(clean) {
		patterns = append(patterns, plain)
	}
	return patterns
}

// Match reports whether any of the patterns matches the path.
func (p Patterns) Match(slashPath string) bool {
	if len(p) == 0 {
		return false
	}
	folded, found := fold(slashPath), false
	for i := 0; i < len(p) && !found; i++ {
		p[i].each(folded, func(int) { found = true })
	}
	return found
}

// Unmatched returns the positions of the patterns that match none of the files.
func (p Patterns) Unmatched(files []formats.File) []int {
	unmatched := map[int]bool{}
	for _, m := range p {
		if m.wildcard != "" {
			unmatched[m.position] = true
		}
		for _, positions := range slices.AppendSeq(slices.Collect(maps.Values(m.names)), maps.Values(m.paths)) {
			for _, i := range positions {
				unmatched[i] = true
			}
		}
	}
	for i := 0; i < len(files) && len(unmatched) > 0; i++ {
		folded := fold(files[i].Path)
		for _, m := range p {
			if m.wildcard == "" || unmatched[m.position] {
				m.each(folded, func(position int) { delete(unmatched, position) })
			}
		}
	}
	return slices.Sorted(maps.Keys(unmatched))
}

// each tells matched of the patterns that match a folded path or a folder above it.
func (m matcher) each(path string, matched func(position int)) {
	wholePath := strings.Contains(m.wildcard, "/")
	wildcard := strings.TrimPrefix(m.wildcard, "/")
	for {
		split := strings.LastIndexByte(path, '/')
		name := path[split+1:]
		if m.wildcard == "" {
			for _, position := range slices.Concat(m.names[name], m.paths[path]) {
				matched(position)
			}
		} else if wholePath && doublestar.MatchUnvalidated(wildcard, path) || !wholePath && doublestar.MatchUnvalidated(wildcard, name) {
			matched(m.position)
			return
		}
		if split < 0 {
			return
		}
		path = path[:split]
	}
}
