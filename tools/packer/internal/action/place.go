package action

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/pack"
	"github.com/rules-pak/rules_pak/tools/packer/internal/scan"
)

// find gives each source of a pack the inputs that it keeps. An input that no
// source could have is an error, where one that a source filters out is not.
func find(ctx context.Context, settings manifest.Pack, p *params, threads int) (pack.Found, error) {
	files := make([]formats.File, len(p.inputs))
	err := parallel.For(ctx, threads, len(files), func(i int) (err error) {
		files[i], err = p.inputs[i].stat()
		return err
	})
	if err != nil {
		return nil, pack.Blame(settings, err)
	}
	pack.RefusePointers(files)

	d := newDealer(settings, p.base)
	var problems formats.Problems
	for i, in := range p.inputs {
		if err := d.deal(in, files[i]); err != nil {
			problems = append(problems, err)
		}
	}
	return d.found, pack.Blame(settings, problems.Err())
}

func (in input) stat() (formats.File, error) {
	file, err := scan.File("", in.path)
	if err != nil {
		if info, statErr := os.Stat(in.path); statErr == nil && info.IsDir() {
			err = fmt.Errorf(`%s is a directory, whose files Bazel does not track; list them with glob(["%s/**"]), or have a rule make it with declare_directory`,
				in.shortPath, path.Base(in.shortPath))
		}
	}
	return file, err
}

// place returns where the file counts as lying, as a short path.
func (in input) place(base string) (string, error) {
	if !in.moved {
		return in.shortPath, nil
	}
	inRepository := in.shortPath
	if external, ok := strings.CutPrefix(inRepository, "../"); ok {
		_, inRepository, _ = strings.Cut(external, "/")
	}
	strip := path.Clean(in.strip)
	rest, ok := below(strip, inRepository)
	if !ok {
		return "", fmt.Errorf(`%s is not under %q; mend the strip_prefix of %s, which starts at the package of each of its srcs, or with "/" at the repository's root`,
			inRepository, strip, in.label)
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

// A dealer hands inputs to the sources of a pack.
type dealer struct {
	manifest.Pack
	base    string
	folders []string // of the sources, as short paths
	filters []manifest.Filter
	found   pack.Found
}

func newDealer(settings manifest.Pack, base string) *dealer {
	d := &dealer{Pack: settings, base: base, found: make(pack.Found, len(settings.Sources))}
	for _, source := range settings.Sources {
		d.folders = append(d.folders, path.Join(base, source.Dir))
		d.filters = append(d.filters, source.Filter())
	}
	return d
}

// deal keeps what Bazel supplies out of the plain sources, since `packer build`
// would not find it there.
func (d *dealer) deal(in input, file formats.File) error {
	place, err := in.place(d.base)
	if err != nil {
		return err
	}
	onDisk := !in.generated && !in.moved
	if onDisk && d.offer(place, file, false) || d.offer(place, file, true) {
		return nil
	}
	dirs := make([]string, len(d.Sources))
	for i, source := range d.Sources {
		if _, ok := below(d.folders[i], place); ok {
			return fmt.Errorf(`%s, in %s, is supplied by Bazel, but the folder %q is not marked so; add the source {dir: %s, generated: true} to the manifest`,
				place, in.label, source.Dir, source.Dir)
		}
		dirs[i] = source.Dir
	}
	if in.within != "" && slices.ContainsFunc(d.folders, func(folder string) bool { _, ok := below(in.within, folder); return ok }) {
		return nil // the rest of a package that lies above a folder
	}
	return fmt.Errorf("%s, in %s, is under none of the folders of %s (%s); place it under a generated one with asset_files, or take it out of srcs",
		place, in.label, d.Name, strings.Join(dirs, ", "))
}

// offer reports whether the place is in any source of one kind.
func (d *dealer) offer(place string, file formats.File, generated bool) (inAny bool) {
	for i := range d.Sources {
		if rest, ok := below(d.folders[i], place); ok && d.Sources[i].Generated == generated {
			inAny = true
			if file.Path = rest; d.filters[i].Keeps(rest) {
				d.found[i] = append(d.found[i], file)
			}
		}
	}
	return inAny
}
