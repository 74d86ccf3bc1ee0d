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
	if len(path) > 2*formats.MaxDepth && strings.Count(path, "/") > formats.MaxDepth {
		return fmt.Errorf("is nested over %d folders deep", formats.MaxDepth)
	}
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
			problems.Addf("%.200q: the path %.200q %w, which a .fores cannot hold; rename it", file.Origin(), file.Path, err)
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
	type folded struct {
		key  string
		file *formats.File
	}
	// With the lowest byte for a slash, all that would merge are neighbours.
	order := make([]folded, len(files))
	for i := range files {
		order[i] = folded{strings.ReplaceAll(strings.ToLower(files[i].Path), "/", "\x00"), &files[i]}
	}
	slices.SortStableFunc(order, func(a, b folded) int { return strings.Compare(a.key, b.key) })
	var problems formats.Problems
	reported := map[string]bool{}
	for i := 1; i < len(order); i++ {
		a, b := firstDifference(order[i-1].file.Path, order[i].file.Path)
		if lower := strings.ToLower(b); strings.ToLower(a) == lower && !reported[lower] {
			reported[lower] = true
			problems.Addf("%q: %w: %q differs only in case from %q, and a Windows checkout would merge them; rename one",
				order[i].file.Origin(), formats.ErrStrictName, b, a)
		}
	}
	return problems
}

// firstDifference cuts two paths after the first part in which they differ.
func firstDifference(a, b string) (string, string) {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	cut := func(path string) string {
		if end := strings.IndexByte(path[shared:], '/'); end >= 0 {
			return path[:shared+end]
		}
		return path
	}
	return cut(a), cut(b)
}
