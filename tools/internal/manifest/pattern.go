package manifest

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	maxPatternLength = 1024
	// Matching tries every combination of alternatives.
	maxAlternatives = 4096
)

// otherSyntaxes are ways to write a pattern that would match nothing, in silence.
var otherSyntaxes = sync.OnceValue(func() []syntaxFlaw {
	const extensions = `lists extensions in a way that matches none; write them as in "*.{psd,xcf}"`
	return []syntaxFlaw{
		{regexp.MustCompile(`^[^{]*\.\w+[,;| ] *\*`), `looks like several; write a list, as in ["*.psd", "*.xcf"]`},
		{regexp.MustCompile(`\*\.[(\[]?\w+([,;|] *\.?\w+)+[)\]]?$`), extensions},
		{regexp.MustCompile(`\*\.\{(\w+([;| ] *\w+)+|\.\w.*)\}$`), extensions},
		{regexp.MustCompile(`^\^?\.[*+]\\\.|\\\.[\w(|)]+\$$`), `looks like a regular expression; write it as in "*.psd"`},
	}
})

type syntaxFlaw struct {
	sign *regexp.Regexp
	flaw string
}

// CleanPattern returns a pattern, however it was typed, in one of two forms:
// without a slash, to match a name at any depth, or with one, to match a path.
// Only a path of one part keeps a leading slash.
func CleanPattern(pattern string) (string, error) {
	clean := strings.ReplaceAll(strings.TrimSpace(pattern), `\`, "/")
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
	case len(clean) > 2 && clean[1:3] == ":/":
		flaw = "is absolute; write a path below dir"
	case slices.Contains(strings.Split(clean, "/"), ".."):
		flaw = "leads out of dir; write a path below it"
	case !doublestar.ValidatePattern(clean):
		flaw = `has an unclosed [ or {; write "[[]" or "[{]" for the character itself`
	}
	// Most patterns have none of these signs, and need not wait for the expressions to compile.
	if strings.ContainsAny(pattern, `,;| \`) || strings.Contains(pattern, "{.") {
		for _, other := range otherSyntaxes() {
			if flaw == "" && other.sign.MatchString(pattern) {
				flaw = other.flaw
			}
		}
	}
	if flaw == "" {
		var ambiguous bool
		if clean, ambiguous = trimAlternatives(clean); ambiguous {
			flaw = `has a space beside a comma or a brace; remove it, or write "[ ]" for one that is part of the name`
		}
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

// escaper takes the meaning from a pattern's signs. There is no way to spell a quote or a backslash.
var escaper = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]", "}", "[}]", ",", "[,]", ";", "[;]", "|", "[|]", `"`, "?", `\`, "?")

// ExactPattern returns a pattern for the one file or folder at a path below a source's folder.
func ExactPattern(slashPath string) string {
	return "/" + escaper.Replace(strings.ToValidUTF8(slashPath, `\`))
}

// alternatives bounds how many plain patterns the braces of pattern stand for.
func alternatives(pattern string) int {
	product := 1
	for _, group := range strings.Split(pattern, "{")[1:] {
		product = min(product*(strings.Count(group, ",")+1), maxAlternatives+1)
	}
	return product
}

// trimAlternatives drops the spaces that people type after commas, where no
// name would have one: at its start, at its end, and after a dot.
func trimAlternatives(pattern string) (_ string, ambiguous bool) {
	var trimmed strings.Builder
	var opened []int // where the open braces are
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '[':
			class := pattern[i : i+strings.IndexByte(pattern[i:], ']')+1]
			trimmed.WriteString(class)
			i += len(class) - 1
			continue
		case c == '{':
			opened = append(opened, i)
		case c == '}' && len(opened) > 0:
			opened = opened[:len(opened)-1]
		case c == ' ' && len(opened) > 0:
			before, after := strings.TrimRight(pattern[:i], " "), strings.TrimLeft(pattern[i:], " ")
			if strings.ContainsAny(before[len(before)-1:], "{,") || strings.ContainsAny(after[:1], ",}") {
				lead := strings.TrimRight(pattern[:opened[0]], "{")
				ambiguous = ambiguous || lead != "" && !strings.ContainsAny(lead[len(lead)-1:], "./") && !strings.HasPrefix(after, ".")
				continue
			}
		}
		trimmed.WriteByte(pattern[i])
	}
	return trimmed.String(), ambiguous
}
