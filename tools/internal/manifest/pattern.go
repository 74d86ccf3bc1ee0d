package manifest

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/rules-pak/rules_pak/formats"
)

const (
	maxPatternLength = 1024
	// Matching tries every combination of alternatives.
	maxAlternatives = 4096
)

// joinedPatterns spots "*.psd, *.xcf", which would match nothing, in silence.
var joinedPatterns = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^{]*\.\w+[,;| ] *\*`)
})

// CleanPattern returns a pattern, however it was typed, in one of two forms:
// without a slash, to match a name at any depth, or with one, to match a path.
// Only a path of one part keeps a leading slash.
func CleanPattern(pattern string) (string, error) {
	clean := strings.ReplaceAll(pattern, `\`, "/")
	var flaw string
	switch {
	case strings.Trim(clean, "./") == "":
		flaw = `matches no file; write "*" for all of them`
	case len(clean) > maxPatternLength || alternatives(clean) > maxAlternatives:
		flaw = "is too long; split it"
	case clean[0] == '!':
		flaw = `cannot be negated; use include and exclude, or "{!}" for a name that starts with "!"`
	case strings.Contains(clean, `"`):
		flaw = `has a stray quote; an item of a list needs a space after its "-"`
	case joinedPatterns().MatchString(clean):
		flaw = `looks like several; write a list, as in ["*.psd", "*.xcf"]`
	case slices.Contains(strings.Split(clean, "/"), ".."):
		flaw = "leads out of dir; write a path below it"
	case !doublestar.ValidatePattern(clean):
		flaw = `has an unclosed [ or {; write "[[]" or "[{]" for the character itself`
	}
	if flaw != "" {
		return "", fmt.Errorf("the pattern %.200q %s", pattern, flaw)
	}
	if !strings.Contains(clean, "/") {
		return clean, nil
	}
	if strings.HasSuffix(clean, "/") {
		clean += "*"
	}
	if clean = path.Clean("/" + clean); strings.Count(clean, "/") > 1 {
		clean = clean[1:]
	}
	return clean, nil
}

// alternatives bounds how many plain patterns the braces of pattern stand for.
func alternatives(pattern string) int {
	product := 1
	for _, group := range strings.Split(pattern, "{")[1:] {
		product = min(product*(strings.Count(group, ",")+1), maxAlternatives+1)
	}
	return product
}

// Patterns match paths below a folder, ignoring case. A pattern that matches a
// folder matches everything in it.
type Patterns []string

// NewPatterns prepares patterns that [CleanPattern] has returned.
func NewPatterns(clean []string) Patterns {
	patterns := make(Patterns, len(clean))
	for i, pattern := range clean {
		patterns[i] = strings.ToLower(pattern)
	}
	return patterns
}

// Match reports whether any of the patterns matches the path.
func (p Patterns) Match(slashPath string) bool {
	if len(p) == 0 {
		return false
	}
	lower := strings.ToLower(slashPath)
	return slices.ContainsFunc(p, func(pattern string) bool { return match(pattern, lower) })
}

// Unmatched returns the positions of the patterns that match none of the files.
func (p Patterns) Unmatched(files []formats.File) []int {
	var unmatched []int
	for i := range p {
		if !slices.ContainsFunc(files, func(file formats.File) bool { return p[i : i+1].Match(file.Path) }) {
			unmatched = append(unmatched, i)
		}
	}
	return unmatched
}

func match(pattern, slashPath string) bool {
	wholePath := strings.Contains(pattern, "/")
	pattern = strings.TrimPrefix(pattern, "/")
	for {
		split := strings.LastIndexByte(slashPath, '/')
		subject := slashPath
		if !wholePath {
			subject = slashPath[split+1:]
		}
		if doublestar.MatchUnvalidated(pattern, subject) {
			return true
		}
		if split < 0 {
			return false
		}
		slashPath = slashPath[:split]
	}
}
