package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/treefs"
	"golang.org/x/text/unicode/norm"
)

// A File is a file under the path that it gets in the archive. It points into
// the caller's list, which may be too long to copy and is never changed.
type File struct {
	Path string // a folder's ends in "/"
	*formats.File
}

// Names are a format's rules for paths.
type Names struct {
	// Ext names the format in messages.
	Ext string
	// Check says what keeps a path out of the format, as words that follow "the path".
	Check func(path string) error
	// CheckStrict, if set, is like Check for what Force lets in.
	CheckStrict func(path string) error
	// Force keeps paths as they are, and lets them differ only in case or form.
	Force bool
}

// CheckParts says why path does not lead down a tree.
func CheckParts(path string) error {
	depth := 0
	for part := range strings.SplitSeq(path, "/") {
		if part == "" || part == "." || part == ".." {
			return errors.New(`has a part that is empty, "." or ".."`)
		}
		depth++
	}
	if depth-1 > formats.MaxDepth {
		return fmt.Errorf("is nested over %d folders deep", formats.MaxDepth)
	}
	return nil
}

// Arrange gives files their final paths and order, or says all that is wrong with them.
func Arrange(files []File, names Names) error {
	problems := Sort(files)
	var strictProblems formats.Problems
	if !names.Force {
		strictProblems = lookalikes(files)
		if len(strictProblems) == 0 && compose(files) {
			slices.SortFunc(files, ByPath)
		}
	}
	for _, file := range files {
		path := file.Path
		if file.IsDir {
			path = strings.TrimSuffix(path, "/")
		}
		if err := names.Check(path); err != nil {
			problems.Addf("%.200q: the path %.200q %w, which a %s cannot hold; rename it", file.Origin(), file.Path, err, names.Ext)
		} else if names.CheckStrict != nil && !names.Force {
			if err := names.CheckStrict(path); err != nil {
				strictProblems.Addf("%.200q: %w: the path %.200q %w; rename it", file.Origin(), formats.ErrStrictName, file.Path, err)
			}
		}
	}
	for i, j := range (treefs.Sorted{Len: len(files), Path: func(i int) string { return files[i].Path }}).Clashes() {
		if a, b := files[i], files[j]; a.Path != b.Path {
			problems.Addf("%q is both a file (%q) and a folder (of %q); rename one", a.Path, a.Origin(), b.Origin())
		}
	}
	// ErrStrictName promises that forcing names is a cure.
	if len(problems) > 0 {
		return problems
	}
	return strictProblems.Err()
}

// Sort puts files in path order, and returns the problems that no format
// allows: a file that cannot be read, and a path that is given twice.
func Sort(files []File) formats.Problems {
	slices.SortFunc(files, ByPath)
	var problems formats.Problems
	for i, file := range files {
		if err := file.Check(); err != nil {
			problems = append(problems, err)
		}
		if i > 0 && files[i-1].Path == file.Path {
			problems.Addf("%q and %q both have the path %q; rename or leave out one", files[i-1].Origin(), file.Origin(), file.Path)
		}
	}
	return problems
}

// ByPath is the order of an archive.
func ByPath(a, b File) int { return strings.Compare(a.Path, b.Path) }

// compose puts paths in the form NFC, and reports whether that changed any.
// macOS may spell "é" as "e" and an accent, which a game would not find.
func compose(files []File) (changed bool) {
	for i := range files {
		// For ASCII, this returns the same string after one quick look.
		if path := norm.NFC.String(files[i].Path); path != files[i].Path {
			files[i].Path, changed = path, true
		}
	}
	return changed
}

// lookalikes finds the files and folders that a checkout on Windows or macOS
// would merge, so that the same sources would give another archive there.
func lookalikes(sorted []File) formats.Problems {
	var problems formats.Problems
	// For each folder on the way to the previous path, its names by their folded form.
	var open []map[string]string
	previous := ""
	for _, file := range sorted {
		start, depth := 0, -1
		for name := range strings.SplitSeq(file.Path, "/") {
			folder, end := file.Path[:start], start+len(name)
			start, depth = end+1, depth+1
			if start <= len(file.Path) && strings.HasPrefix(previous, file.Path[:start]) {
				continue // a folder that has been seen
			}
			if len(open) == depth {
				open = append(open, map[string]string{})
			}
			open = open[:depth+1]
			folded := strings.ToLower(norm.NFC.String(name))
			if other, taken := open[depth][folded]; !taken {
				open[depth][folded] = name
			} else if other != name {
				problems = append(problems, lookalikeError(file, file.Path[:end], folder+other))
			}
		}
		previous = file.Path
	}
	return problems
}

func lookalikeError(file File, path, other string) error {
	if norm.NFC.String(path) == norm.NFC.String(other) {
		return fmt.Errorf("%q: %w: %+q and %+q are two Unicode forms of one name; remove or rename one",
			file.Origin(), formats.ErrStrictName, path, other)
	}
	return fmt.Errorf("%q: %w: %q differs only in case from %q, and a Windows checkout would merge them; rename one",
		file.Origin(), formats.ErrStrictName, path, other)
}
