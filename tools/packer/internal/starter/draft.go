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
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/tools/internal/buildfile"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
)

// A draft is a manifest in the making.
type draft struct {
	findings
	kind  Kind // of most packs
	packs []draftPack
}

type draftPack struct {
	name, dir  string
	kind       Kind
	forceNames bool
	files      []formats.File // with paths below dir
}

// newDraft makes a pack of each folder, and one of the files beside them. A LÖVE
// game is a single archive, and is named after its folder.
func newDraft(found findings, folderName string, chosen Kind) *draft {
	d := &draft{findings: found}
	if isLoveGame(found.assets) && chosen.or(love).format == love.format {
		d.kind = chosen.or(love)
		d.packs = []draftPack{{name: folderName, dir: ".", files: found.assets}}
	} else {
		var loose []formats.File
		d.packs, loose = found.byFolder()
		d.kind = chosen.or(guessKind(d.packs))
		if len(loose) > 0 {
			d.packs = append(d.packs, draftPack{name: "Root", dir: ".", files: loose})
		}
	}
	names := newNamer(found.assets)
	for i := range d.packs {
		p := &d.packs[i]
		p.kind = chosen.or(cmp.Or(p.kind, d.kind))
		if p.kind == pathologic && p.name == p.dir {
			p.name = cmp.Or(pathologicName(p.name), p.name)
		}
		p.name = names.take(p.name)
	}
	return d
}

// byFolder returns a pack for each folder that a manifest can name, and the other
// files. A folder that was unpacked from an archive takes its name and kind.
func (f findings) byFolder() (packs []draftPack, loose []formats.File) {
	archiveOf := map[string]string{}
	for _, name := range slices.Backward(f.archives) {
		if kindOf(name) != (Kind{}) {
			archiveOf[strings.ToLower(buildfile.TargetName(name))] = name
		}
	}
	for _, file := range f.assets {
		dir, below, isBelow := strings.Cut(file.Path, "/")
		if clean, err := manifest.CleanDir(dir); !isBelow || err != nil || clean != dir || !utf8.ValidString(dir) {
			loose = append(loose, file)
			continue
		}
		if len(packs) == 0 || packs[len(packs)-1].dir != dir {
			p := draftPack{name: dir, dir: dir}
			if origin := cmp.Or(archiveOf[strings.ToLower(dir)], dir); kindOf(origin) != (Kind{}) {
				p.name, p.kind = buildfile.TargetName(origin), kindOf(origin)
			}
			packs = append(packs, p)
		}
		last := &packs[len(packs)-1]
		file.Path = below
		last.files = append(last.files, file)
	}
	return packs, loose
}

// A namer hands out names that are good for a file and for a Bazel target, and
// that no other pack or loose file has.
type namer struct {
	taken map[string]bool // in lower case
	tries map[string]int  // for each wish, so that a thousand like it do not all count from 2
}

func newNamer(files []formats.File) namer {
	// "all" would hide Bazel's wildcard of that name.
	n := namer{map[string]bool{"all": true}, map[string]int{}}
	for _, file := range files {
		if !strings.Contains(file.Path, "/") {
			n.taken[strings.ToLower(file.Path)] = true
		}
	}
	return n
}

func (n namer) take(wish string) string {
	const longest = 40
	letters := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, wish))
	base := string(letters[:min(len(letters), longest)])
	name := base
	for n.taken[strings.ToLower(name)] || gamedir.CheckPackName(name) != nil {
		n.tries[base]++
		name = fmt.Sprintf("%s_%d", base, n.tries[base]+1)
	}
	n.taken[strings.ToLower(name)] = true
	return name
}

// notes tell of all that no pack takes.
func (d *draft) notes() []string {
	var notes []string
	add := func(why string, paths []string) {
		if len(paths) > 0 {
			notes = append(notes, fmt.Sprintf("left out as %s: %s", why, buildfile.Quote(paths)))
		}
	}
	add("no assets", d.project)
	add(`archives (to change one, unpack it with "packer extract")`, slices.Concat(d.archives, d.outputs))
	for _, why := range reasons {
		add(string(why), d.excluded[why])
	}
	return notes
}

// settleNames forces names in the packs that need it, and fails for those that
// even then would not build.
func (d *draft) settleNames() error {
	var problems formats.Problems
	for i, p := range d.packs {
		job := build.Job{Pack: manifest.NewPack(p.name, p.kind.format), Files: p.files}
		err := job.Check(build.Options{})
		if errors.Is(err, formats.ErrStrictName) {
			job.ForceNames, d.packs[i].forceNames = true, true
			err = job.Check(build.Options{})
		}
		if err != nil {
			problems = append(problems, err)
		}
	}
	return problems.Err()
}

// checkComplete makes sure that the manifest takes every asset. Patterns ignore case,
// so one that is meant for a folder can catch a file too.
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
