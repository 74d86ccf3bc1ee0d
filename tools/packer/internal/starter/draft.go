package starter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/internal/buildfile"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
)

// pathologicNames are the archives of that game, which all are .vfs.
var pathologicNames = []string{"Actors", "Fonts", "Geometries", "Scenes", "Scripts", "Sounds", "Strings", "Textures", "UI", "Video", "World"}

// A draft is a manifest in the making.
type draft struct {
	findings
	format archive.Format
	packs  []draftPack
	notes  []string
}

type draftPack struct {
	manifest.Pack // without sources
	dir           string
	files         []formats.File // with paths below dir
}

// newDraft makes a pack of each folder, and one of the files beside them.
func newDraft(found findings, format archive.Format) *draft {
	d := &draft{findings: found, format: format}
	rest := draftPack{dir: "."}
	for _, file := range found.assets {
		dir, below, isBelow := strings.Cut(file.Path, "/")
		if clean, err := manifest.CleanDir(dir); !isBelow || err != nil || clean != dir || !utf8.ValidString(dir) {
			rest.files = append(rest.files, file)
			continue
		}
		if len(d.packs) == 0 || d.packs[len(d.packs)-1].dir != dir {
			d.packs = append(d.packs, draftPack{dir: dir})
		}
		last := &d.packs[len(d.packs)-1]
		file.Path = below
		last.files = append(last.files, file)
	}
	d.format = cmp.Or(format, d.guessFormat())
	if len(rest.files) > 0 {
		d.packs = append(d.packs, rest)
	}
	for i := range d.packs {
		name, own := d.origin(d.packs[i].dir)
		own = cmp.Or(format, own, d.format)
		if known := pathologicName(name); own == archive.VFS && known != "" && name == d.packs[i].dir {
			name = known
		}
		d.packs[i].Pack = manifest.NewPack(d.freeName(name), own)
	}
	d.note("as no assets", d.project)
	d.note(`as archives (to change one, unpack it with "packer extract")`, slices.Concat(d.archives, d.outputs))
	d.note("as broken links or special files", d.unreadable)
	return d
}

func (d *draft) note(why string, paths []string) {
	if len(paths) > 0 {
		d.notes = append(d.notes, fmt.Sprintf("left out %s: %s", why, buildfile.Quote(paths)))
	}
}

// origin returns the name and format of the archive that a folder came from, or
// just the folder's name.
func (d *draft) origin(dir string) (string, archive.Format) {
	if dir == "." {
		return "Root", ""
	}
	for _, name := range append([]string{dir}, d.archives...) {
		stem := buildfile.TargetName(name)
		if spec := archive.ByExtension(name); spec != nil && (name == dir || strings.EqualFold(stem, dir)) {
			return stem, spec.Format
		}
	}
	return dir, ""
}

func pathologicName(name string) string {
	if i := slices.IndexFunc(pathologicNames, func(known string) bool { return strings.EqualFold(known, name) }); i >= 0 {
		return pathologicNames[i]
	}
	return ""
}

// guessFormat goes by the folders' archives or, with none, by their names.
func (d *draft) guessFormat() archive.Format {
	votes, pathologic := map[archive.Format]int{}, 0
	for _, p := range d.packs {
		_, format := d.origin(p.dir)
		votes[format]++
		if pathologicName(p.dir) != "" {
			pathologic++
		}
	}
	if votes[archive.VFS] > votes[archive.Fores] || votes[archive.Fores] == 0 && 2*pathologic > len(d.packs) {
		return archive.VFS
	}
	return archive.Fores
}

// freeName returns a name near the wish that is good for a file and for a Bazel
// target, and that no other pack or loose file has.
func (d *draft) freeName(wish string) string {
	const longest = 40
	name := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, wish))
	base := string(name[:min(len(name), longest)])
	for n, name := 2, base; ; n, name = n+1, fmt.Sprintf("%s_%d", base, n) {
		isTaken := slices.ContainsFunc(d.packs, func(p draftPack) bool { return strings.EqualFold(p.Name, name) }) ||
			slices.ContainsFunc(d.assets, func(file formats.File) bool { return file.Path == name })
		if !isTaken && manifest.CheckName(name) == nil {
			return name
		}
	}
}

// settleNames forces names in the packs that need it, and fails for those that
// even then would not build.
func (d *draft) settleNames() error {
	var problems formats.Problems
	for i := range d.packs {
		p := &d.packs[i]
		err := build.Job{Pack: p.Pack, Files: p.files}.Check(build.Options{})
		if p.ForceNames = errors.Is(err, formats.ErrStrictName); p.ForceNames {
			err = build.Job{Pack: p.Pack, Files: p.files}.Check(build.Options{})
		}
		if err != nil {
			problems = append(problems, err)
		}
	}
	return problems.Err()
}

// checkComplete makes sure that the manifest takes every asset. Its patterns
// ignore case, so one that is meant for a folder can catch a file too.
func (d *draft) checkComplete(m *manifest.Manifest) error {
	var problems formats.Problems
	for i, p := range d.packs {
		filter := m.Packs[i].Sources[0].Filter()
		for _, file := range p.files {
			if !filter.Keeps(file.Path) {
				problems.Addf("%q differs only in case from a name that its pack must exclude; rename it", file.Origin())
			}
		}
	}
	return problems.Err()
}
