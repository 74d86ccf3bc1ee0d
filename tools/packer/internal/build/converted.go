package build

import (
	"fmt"
	"path"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

type builtSource struct{ formats.Source }

// MarkedBuilt returns a file as one that the build has added to its folder. Only
// such a file counts as a converter's result: one that is checked in may be stale.
func MarkedBuilt(file formats.File) formats.File {
	file.Source = builtSource{file.Source}
	return file
}

// IsBuilt reports whether a file is [MarkedBuilt].
func IsBuilt(file formats.File) bool {
	_, isBuilt := file.Source.(builtSource)
	return isBuilt
}

func unmarked(file formats.File) formats.File {
	if built, isBuilt := file.Source.(builtSource); isBuilt {
		file.Source = built.Source
	}
	return file
}

// findUnconverted catches the files that would ship neither as they are nor converted.
func findUnconverted(p manifest.Pack, found Found) formats.Problems {
	var problems formats.Problems
	for i, source := range p.Sources {
		if len(source.Converted) > 0 {
			problems = append(problems, checkResults(source, found[i])...)
		}
	}
	return problems
}

func checkResults(source manifest.Source, files []formats.File) formats.Problems {
	var originals []formats.File
	built, checkedIn := map[string]formats.File{}, map[string]formats.File{}
	for _, file := range files {
		switch {
		case source.IsOriginal(file.Path, IsBuilt(file)):
			originals = append(originals, file)
		case IsBuilt(file):
			built[file.Path] = file
		default:
			checkedIn[file.Path] = file
		}
	}
	slices.SortFunc(originals, byPath)
	var problems formats.Problems
	howToSupply := fmt.Sprintf("the command takes the results with --source %s=PATH", source.Dir)
	madeFrom := map[string]formats.File{}
	for _, original := range originals {
		for _, name := range source.Results(original.Path) {
			result, isBuilt := built[name]
			stale, isCheckedIn := checkedIn[name]
			switch other, isTaken := madeFrom[name]; {
			case isCheckedIn:
				problems.Addf("%q lies beside %q and may be stale, as only what the build converts counts; delete it, and convert the original (%s)", stale.Origin(), original.Origin(), howToSupply)
			case !isBuilt:
				problems.Addf("%q ships converted, and the build made no %q of it; convert it too (%s), or exclude it", original.Origin(), path.Join(source.Dir, name), howToSupply)
			case result.Size == 0 && original.Size > 0 && !source.AllowEmpty:
				problems.Addf(`%q is empty, and %q is not; mend the converter or, if that is right, set "allow_empty: true"`, result.Origin(), original.Origin())
			case isTaken && other.Path != original.Path:
				problems.Addf("%q and %q would both ship as %q; rename or exclude one", other.Origin(), original.Origin(), name)
			}
			madeFrom[name] = original
		}
	}
	return problems
}
