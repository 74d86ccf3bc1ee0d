package manifest

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/scan"
)

// A Filter decides which paths below a source's folder go into the pack, in two
// steps. [Filter.Keeps] judges a path alone, so it can run during a walk or in one
// shard. [Filter.Review] then sees all that was kept, and has the last word.
type Filter struct {
	source           Source
	include, exclude Patterns
	// notBlanket are the excludes that do not name a whole kind of converted file.
	// Those kinds never ship anyway, and such an exclude must not hide a missing result.
	notBlanket         Patterns
	includes, excludes misreadings
	// overlapping gives the filters of the source's CompleteWith.
	overlapping func() []Filter
}

// Filter returns the source's filter.
func (s Source) Filter() Filter {
	f := Filter{source: s, include: NewPatterns(s.Include), exclude: NewPatterns(s.Exclude)}
	f.includes, f.excludes = newMisreadings(s, s.Include), newMisreadings(s, s.Exclude)
	// Nobody means to exclude a whole source: "raw/" under the dir raw is about a folder inside it.
	f.excludes.list = slices.DeleteFunc(f.excludes.list, func(m misreading) bool { return m.folder != "" && strings.Trim(m.meant, "/*") == "" })
	if len(s.Converted) > 0 {
		f.notBlanket = NewPatterns(slices.DeleteFunc(slices.Clone(s.Exclude), func(pattern string) bool {
			return slices.ContainsFunc(slices.Collect(maps.Keys(s.Converted)), func(extension string) bool {
				return NewPatterns([]string{pattern}).Match("\x01/\x01." + extension)
			})
		}))
	}
	f.overlapping = sync.OnceValue(func() []Filter {
		filters := make([]Filter, len(s.CompleteWith))
		for i, other := range s.CompleteWith {
			filters[i] = other.Filter()
		}
		return filters
	})
	return f
}

// Drops reports whether the file or folder at slashPath is litter or excluded.
func (f Filter) Drops(slashPath string) bool {
	for name := range strings.SplitSeq(slashPath, "/") {
		if scan.IsLitter(name) {
			return true
		}
	}
	if f.source.IsOriginal(slashPath, false) {
		return f.notBlanket.Match(slashPath)
	}
	return f.exclude.Match(slashPath)
}

// Keeps reports whether the file at slashPath is one for [Filter.Review].
func (f Filter) Keeps(slashPath string) bool {
	if name := path.Base(slashPath); name == "BUILD" || name == "BUILD.bazel" || f.Drops(slashPath) {
		return false
	}
	return f.isIncluded(slashPath) || f.includes.meant.Match(slashPath) || f.isInNoPack(slashPath, f.source.TakesBuiltFiles())
}

// isIncluded takes an original and its results together, by the name of any of them.
func (f Filter) isIncluded(slashPath string) bool {
	if isMatched := len(f.include) == 0 || f.include.Match(slashPath); isMatched || len(f.source.Converted) == 0 {
		return isMatched
	}
	return slices.ContainsFunc(append(f.source.originals(slashPath), slashPath), func(original string) bool {
		return f.include.Match(original) || slices.ContainsFunc(f.source.Results(original), f.include.Match)
	})
}

// Review takes the files that [Filter.Keeps] kept, and returns those that belong
// to the source. It refuses to guess where the manifest may not say what its
// author meant, and the wrong guess would lose an asset or give away a secret.
func (f Filter) Review(files []formats.File, isBuilt func(formats.File) bool) ([]formats.File, formats.Problems) {
	var problems formats.Problems
	if len(f.includes.list) > 0 || len(f.source.CompleteWith) > 0 {
		var leftOut []formats.File
		files = slices.DeleteFunc(files, func(file formats.File) bool {
			isIncluded := f.isIncluded(file.Path)
			if !isIncluded {
				leftOut = append(leftOut, file)
			}
			return !isIncluded
		})
		problems = f.includes.check("include", "be left out", leftOut, files)
		// A misread pattern explains its files better.
		if len(problems) == 0 {
			problems = f.findInNoPack(leftOut, isBuilt)
		}
	}
	problems = append(problems, f.excludes.check("exclude", "ship", files, files)...)
	for _, file := range files {
		if name, isSecret := f.unnamedSecret(file.Path); isSecret {
			problems.Addf("%q may hold a secret; add %q to exclude or, if players are to have it, to include", file.Origin(), name)
		}
		if i := slices.IndexFunc(f.source.originals(file.Path), f.notBlanket.Match); i >= 0 {
			problems.Addf("%q would ship though %q, which it may be made from, is excluded; exclude both, or neither", file.Origin(), f.source.originals(file.Path)[i])
		}
	}
	for i := range problems {
		problems[i] = f.source.At.Errorf("%w", problems[i])
	}
	return files, problems
}

// unnamedSecret returns a part of the path that [scan.IsSecret], unless an include
// that matches the path spells it out.
func (f Filter) unnamedSecret(slashPath string) (string, bool) {
	for name := range strings.SplitSeq(slashPath, "/") {
		if scan.IsSecret(name) && !slices.ContainsFunc(f.source.Include, func(pattern string) bool {
			return slices.Contains(strings.Split(fold(pattern), "/"), fold(name)) && NewPatterns([]string{pattern}).Match(slashPath)
		}) {
			return name, true
		}
	}
	return "", false
}

// Below returns the path of place inside dir. Both are clean slash paths.
func Below(dir, place string) (string, bool) {
	if dir == "." {
		return place, true
	}
	if len(place) > len(dir) && place[len(dir)] == '/' && strings.HasPrefix(place, dir) {
		return place[len(dir)+1:], true
	}
	return "", false
}
