// Package build takes one pack from its settings to its archive. The command and
// the Bazel actions differ only in how they find each source's files: [Checkout.Scan]
// walks folders, and an action is handed a list. From there on they share
// [Select] and [Job.Stage].
package build

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// Found holds, for each source of a pack, the files that its filter keeps, with
// paths below the source's folder. Those that the build added are [MarkedBuilt].
type Found [][]formats.File

// Select returns the files of the archive, in path order: under their prefixes,
// with conflicts settled, and without those that ship converted. It refuses sources
// and patterns that found nothing. It reuses the memory of found.
func Select(p manifest.Pack, found Found) ([]formats.File, error) {
	var problems formats.Problems
	for i, source := range p.Sources {
		var doubts formats.Problems
		found[i], doubts = source.Filter().Review(WithoutOwnFiles(found[i]), IsBuilt)
		problems = append(problems, doubts...)
	}
	// A pattern that was misread has been explained better than by what it fails to find.
	if len(problems) == 0 {
		problems = slices.Concat(findEmpty(p, found), findUnconverted(p, found))
	}
	var files []formats.File
	for i, source := range p.Sources {
		own := slices.DeleteFunc(found[i], func(file formats.File) bool { return source.IsOriginal(file.Path, IsBuilt(file)) })
		for j := range own {
			if own[j] = unmarked(own[j]); source.Prefix != "" {
				own[j].Path = source.Prefix + "/" + own[j].Path
			}
		}
		slices.SortFunc(own, func(a, b formats.File) int {
			if a.Path != b.Path {
				return byPath(a, b)
			}
			return strings.Compare(a.Origin(), b.Origin())
		})
		if own = keepLast(own, &problems, "leave one out"); files == nil {
			files = own
		} else {
			files = append(files, own...)
		}
	}
	if len(p.Sources) > 1 {
		conflicts := &problems
		if p.LastWins {
			conflicts = new(formats.Problems)
		}
		slices.SortStableFunc(files, byPath)
		files = keepLast(files, conflicts, `exclude one, or set "on_conflict: last"`)
	}
	return files, Blame(p, problems.Err())
}

// keepLast keeps the last file for each path of a sorted list. Each of the others
// is a conflict, unless it is the same file.
func keepLast(files []formats.File, conflicts *formats.Problems, cure string) []formats.File {
	kept := files[:0]
	for i, file := range files {
		if i+1 == len(files) || files[i+1].Path != file.Path {
			kept = append(kept, file)
		} else if next := files[i+1]; next.Origin() != file.Origin() {
			conflicts.Addf("%q would come from both %q and %q; %s", file.Path, file.Origin(), next.Origin(), cure)
		}
	}
	return kept
}

// Blame puts the pack's name before an error, if there is one.
func Blame(p manifest.Pack, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", p.FileName(), err)
}

// findEmpty catches the typing errors that would drop assets in silence. A
// source's own include patterns must each match in that source, and a pack's in
// any of the sources that inherit them. Those of defaults need not match.
func findEmpty(p manifest.Pack, found Found) formats.Problems {
	const cure = `or set "allow_empty: true"`
	var problems formats.Problems
	checkPatterns := func(source manifest.Source, where string, files []formats.File) {
		for _, i := range manifest.NewPatterns(source.Include).Unmatched(files) {
			problems = append(problems, source.At.Errorf("the include pattern %q matches no file in %s; mend it, %s", source.Include[i], where, cure))
		}
	}
	var inheriting manifest.Source
	var inheritedDirs []string
	var inheritedFiles []formats.File
	for i, source := range p.Sources {
		dir := fmt.Sprintf("%q", source.Dir)
		switch {
		case source.AllowEmpty:
			if source.IncludeFrom == manifest.InPack {
				inheritedFiles = append(inheritedFiles, found[i]...)
			}
		case len(found[i]) == 0:
			problems = append(problems, source.At.Errorf("the source %s has no files to pack; check its dir, include and exclude, %s", dir, cure))
		case source.IncludeFrom == manifest.InSource:
			checkPatterns(source, dir, found[i])
		case source.IncludeFrom == manifest.InPack:
			inheriting, inheritedDirs, inheritedFiles = source, append(inheritedDirs, dir), append(inheritedFiles, found[i]...)
		}
	}
	checkPatterns(inheriting, strings.Join(inheritedDirs, " or "), inheritedFiles)
	return problems
}

func byPath(a, b formats.File) int { return strings.Compare(a.Path, b.Path) }
