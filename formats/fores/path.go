package fores

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/treefs"
)

// checkPath says what keeps path out of a catalog.
func checkPath(path string) error {
	partStart := 0
	var allBits byte
	for i := 0; i <= len(path); i++ {
		if i == len(path) || path[i] == '/' {
			if part := path[partStart:i]; part == "" || part == "." || part == ".." {
				return errors.New(`has a part that is empty, "." or ".."`)
			}
			partStart = i + 1
			continue
		}
		c := path[i]
		if c == ':' || c == 0 || c == '\\' {
			return fmt.Errorf("contains %q", c)
		}
		allBits |= c
	}
	if allBits >= utf8.RuneSelf && !utf8.ValidString(path) {
		return errors.New("is not valid UTF-8")
	}
	return nil
}

// Check returns the error that [Write] would give for the paths of files,
// without reading or writing anything.
func Check(files []formats.File, options Options) error {
	_, err := arrange(files, options)
	return err
}

// arrange returns the files as a catalog lists them: without folders, with "/"
// for "\", and in order.
func arrange(files []formats.File, options Options) ([]formats.File, error) {
	arranged := make([]formats.File, 0, len(files))
	catalogSize := int64(0)
	for _, file := range files {
		if !file.IsDir {
			file.Path = strings.ReplaceAll(file.Path, `\`, "/")
			arranged = append(arranged, file)
			catalogSize += entrySize + int64(len(file.Path))
		}
	}
	if catalogSize > MaxCatalogSize {
		return nil, fmt.Errorf("%w: %d files need a catalog of %d bytes, and the limit is %d; split the pack", formats.ErrTooLarge, len(arranged), catalogSize, MaxCatalogSize)
	}
	slices.SortFunc(arranged, func(a, b formats.File) int { return strings.Compare(a.Path, b.Path) })

	var problems formats.Problems
	for _, file := range arranged {
		if err := checkPath(file.Path); err != nil {
			problems.Addf("%q: the path %q %w, which a .fores cannot hold; rename it", file.Origin(), file.Path, err)
		}
	}
	paths := treefs.Sorted{Len: len(arranged), Path: func(i int) string { return arranged[i].Path }}
	for i, j := range paths.Clashes() {
		a, b := arranged[i], arranged[j]
		if a.Path == b.Path {
			problems.Addf("%q and %q both have the path %q; rename or leave out one", a.Origin(), b.Origin(), a.Path)
		} else {
			problems.Addf("%q is both a file (%q) and a folder (of %q); rename one", a.Path, a.Origin(), b.Origin())
		}
	}
	if len(problems) == 0 && !options.ForceNames {
		problems = caseClashes(arranged)
	}
	return arranged, problems.Err()
}

// caseClashes finds the files and folders that a checkout on Windows would
// merge, so that the same sources would give another pack there.
func caseClashes(files []formats.File) formats.Problems {
	var problems formats.Problems
	spellings := make(map[string]string, len(files)) // by lower case
	previous := ""
	for _, file := range files {
		path := file.Path
		shared := 0 // folders within this length came up with the path before
		for shared < min(len(path), len(previous)) && path[shared] == previous[shared] {
			shared++
		}
		for end := shared; end <= len(path); end++ {
			if end < len(path) && path[end] != '/' {
				continue
			}
			lower := strings.ToLower(path[:end])
			if other, seen := spellings[lower]; seen {
				problems.Addf("%q: %w: %q differs only in case from %q, and a Windows checkout would merge them; rename one",
					file.Origin(), formats.ErrStrictName, path[:end], other)
				break
			}
			spellings[lower] = path[:end]
		}
		previous = path
	}
	return problems
}
