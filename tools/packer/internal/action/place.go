package action

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/scan"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
)

// A supply is what Bazel has handed each source of a pack.
type supply struct {
	found    build.Found
	hasBuilt []bool // whether any built or moved file lay in its folder
}

func newSupply(settings manifest.Pack) supply {
	return supply{make(build.Found, len(settings.Sources)), make([]bool, len(settings.Sources))}
}

// checkBuilt refuses a generated source that the build adds nothing to. Its
// checked-in files would otherwise hide that a target is missing from attribute.
func (s supply) checkBuilt(settings manifest.Pack, attribute string) error {
	var problems formats.Problems
	for i, source := range settings.Sources {
		if source.Generated && !source.AllowEmpty && !s.hasBuilt[i] {
			problems.Addf("the manifest says that the build adds files to %q, and %s has none for it; list the targets that make them there", source.Dir, attribute)
		}
	}
	return build.Blame(settings, problems.Err())
}

// find gives each source of a pack the inputs that it keeps. An input that no
// source could have is an error, where one that a source filters out is not.
func find(ctx context.Context, settings manifest.Pack, p *params, threads int) (supply, error) {
	a := newAssigner(settings, p.base)
	inputs := slices.DeleteFunc(p.inputs, func(in input) bool { return in.isShadowed() && a.filtersOut(in) })
	files := make([]formats.File, len(inputs))
	err := parallel.For(ctx, threads, len(files), func(i int) (err error) {
		files[i], err = inputs[i].stat()
		return err
	})
	if err != nil {
		return supply{}, build.Blame(settings, err)
	}
	scan.RefusePointers(files)

	var problems formats.Problems
	for i, in := range inputs {
		if err := a.assign(in, files[i]); err != nil {
			problems = append(problems, err)
		}
	}
	if len(problems) > 0 {
		return supply{}, build.Blame(settings, problems)
	}
	return a.supply, build.Blame(settings, build.CheckLinks(ctx, slices.Concat(a.found...), threads))
}

func (in input) stat() (formats.File, error) {
	file, err := scan.File("", in.path)
	if err != nil {
		if info, statErr := os.Stat(in.path); statErr == nil && info.IsDir() {
			err = fmt.Errorf(`%s is a directory, whose files Bazel does not track; list them with glob(["%s/**"]), or have a rule make it with declare_directory`,
				in.shortPath, path.Base(in.shortPath))
		}
	}
	return file, in.explainShadowed(err)
}

// place returns where the file counts as lying, as a short path.
func (in input) place(base string) (string, error) {
	if !in.moved {
		return in.shortPath, nil
	}
	own, strip := inRepository(in.shortPath), path.Clean(in.strip)
	if strip == own {
		return path.Join(base, in.dir), nil
	}
	rest, ok := below(strip, own)
	if !ok {
		return "", fmt.Errorf(`%s is not under %q; mend the strip_prefix of %s, which starts at the package of each of its srcs, or with "/" at the repository's root`,
			own, strip, in.label)
	}
	return path.Join(base, in.dir, rest), nil
}

// below returns the path of place inside folder. Both are clean short paths.
func below(folder, place string) (string, bool) {
	if strings.HasPrefix(place, "../") && !strings.HasPrefix(folder, "../") {
		return "", false // in another repository
	}
	return manifest.Below(folder, place)
}

// An assigner gives each input to the sources of the pack whose folders hold it.
type assigner struct {
	manifest.Pack
	base    string
	folders []string // of the sources, as short paths
	filters []manifest.Filter
	supply
}

func newAssigner(settings manifest.Pack, base string) *assigner {
	a := &assigner{Pack: settings, base: base, supply: newSupply(settings)}
	for _, source := range settings.Sources {
		a.folders = append(a.folders, path.Join(base, source.Dir))
		a.filters = append(a.filters, source.Filter())
	}
	return a
}

// filtersOut reports whether an input lies in a folder of the pack, and no source keeps it.
func (a *assigner) filtersOut(in input) bool {
	place, err := in.place(a.base)
	isHeld := false
	for i, folder := range a.folders {
		rest, holds := below(folder, place)
		if holds && a.filters[i].Keeps(rest) {
			return false
		}
		isHeld = isHeld || holds
	}
	return isHeld && err == nil
}

// assign keeps a built or moved file out of the sources that take none, since
// `packer build` would not find it there.
func (a *assigner) assign(in input, file formats.File) error {
	place, err := in.place(a.base)
	if err != nil {
		return err
	}
	isBuilt := in.generated || in.moved
	if isBuilt {
		file = build.MarkedBuilt(file)
	}
	taken := false
	var refusing *manifest.Source
	for i := range a.Sources {
		rest, holds := below(a.folders[i], place)
		switch {
		case !holds:
		case isBuilt && !a.Sources[i].TakesBuiltFiles():
			refusing = cmp.Or(refusing, &a.Sources[i])
		default:
			taken = true
			a.hasBuilt[i] = a.hasBuilt[i] || isBuilt
			if file.Path = rest; a.filters[i].Keeps(rest) {
				a.found[i] = append(a.found[i], file)
			}
		}
	}
	if taken {
		return nil
	}
	if refusing != nil {
		return fmt.Errorf(`%s, in %s, is added by the build; in the manifest, give the source %q "converted", as in {tga: dds}, if the file ships in place of another, and otherwise "generated: true"`,
			place, in.label, refusing.Dir)
	}
	dirs := make([]string, len(a.Sources))
	for i, source := range a.Sources {
		dirs[i] = source.Dir
	}
	return fmt.Errorf("%s, in %s, is under none of the folders of %s (%s); place it under one with asset_files, or take it out of srcs",
		place, in.label, a.Name, strings.Join(dirs, ", "))
}
