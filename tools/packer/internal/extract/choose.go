package extract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// A Choice picks entries by patterns, as a manifest's include and exclude do.
type Choice struct {
	typed            []string // the includes, for messages
	include, exclude manifest.Patterns
}

// NewChoice parses patterns. With no include, all is included.
func NewChoice(include, exclude []string) (Choice, error) {
	clean := slices.Concat(include, exclude)
	for i := range clean {
		var err error
		if clean[i], err = manifest.CleanPattern(clean[i]); err != nil {
			return Choice{}, err
		}
	}
	return Choice{include, manifest.NewPatterns(clean[:len(include)]), manifest.NewPatterns(clean[len(include):])}, nil
}

// From returns the chosen entries of the archive at path. An include that
// matches nothing is an error, and so is leaving out everything.
func (c Choice) From(a archive.Archive, path string) ([]archive.Entry, error) {
	entries := a.Entries()
	if len(c.include)+len(c.exclude) == 0 || len(entries)+len(c.include) == 0 {
		return entries, nil
	}
	if unmatched := c.include.Unmatched(archive.Files(entries)); len(unmatched) > 0 {
		return nil, fmt.Errorf(`nothing in %s matches %q; "packer list" shows what it has`, path, c.typed[unmatched[0]])
	}
	// The entry of a folder with contents is dropped. The chosen files bring it back.
	hasContents := map[string]bool{}
	for i := range entries {
		for dir := parentPath(entries[i].Path); dir != "" && !hasContents[dir]; dir = parentPath(dir) {
			hasContents[dir] = true
		}
	}
	entries = slices.DeleteFunc(entries, func(entry archive.Entry) bool {
		return entry.IsDir && hasContents[entry.Path] || len(c.include) > 0 && !c.include.Match(entry.Path) || c.exclude.Match(entry.Path)
	})
	if len(entries) == 0 {
		return nil, fmt.Errorf("the excludes leave nothing of %s; remove or narrow one", path)
	}
	return entries, nil
}

func parentPath(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }
