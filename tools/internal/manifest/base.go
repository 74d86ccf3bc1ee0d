package manifest

import (
	"path"
	"slices"
	"strings"
)

// A Base is an archive that the game loads beneath a pack. The pack leaves out
// the files that the game would find there anyway.
type Base struct {
	// Path is the archive's file name if IsPack is set, and else its path from the manifest.
	Path string `json:"path"`
	// IsPack is set for another pack of the manifest.
	IsPack bool `json:"is_pack,omitzero"`

	At Position `json:"-"`
}

// baseList reads the key base. Until [parser.resolveBases], each path is as it was typed.
func (p *parser) baseList(f field) []Base {
	if len(items(f.value)) == 0 {
		p.failf(f.key, "base has no value; write the name of a pack or the path of an archive, or remove the key")
	}
	var bases []Base
	for _, item := range items(f.value) {
		typed, _ := p.text(item)
		switch clean := cleanPath(typed); {
		case typed == "":
			p.failf(item, "base is empty; write the name of a pack or the path of an archive")
		case isAbsolute(clean):
			p.failf(item, "base: %q is absolute, so no other machine could build it; write it relative to the manifest", typed)
		case strings.Contains(typed, ", ") && item == f.value && item.Style == 0:
			p.failf(item, "base: %q looks like several; write a list, as in [Game, Winter], or put one name in quotes", typed)
		case strings.ContainsAny(clean, "*?"):
			p.failf(item, "base: %q has a wildcard; list the archives in the order in which the game loads them", typed)
		}
		bases = append(bases, Base{Path: typed, At: p.at(item)})
	}
	return bases
}

// resolveBases tells the packs from the archives, once all packs are known.
func (p *parser) resolveBases(m *Manifest) {
	for i := range m.Packs {
		layer := &m.Packs[i]
		for j, typed := range layer.Bases {
			base := Base{Path: cleanPath(typed.Path), At: typed.At}
			if at, isPack := m.byName[strings.ToLower(typed.Path)]; isPack {
				base.Path, base.IsPack = m.Packs[at].FileName(), true
			} else if path.Ext(base.Path) == "" || strings.HasSuffix(base.Path, ".") {
				_, err := m.Pack(typed.Path)
				p.problems = append(p.problems, base.At.Errorf("base takes a pack's name or the path of an archive, not a folder, and %w", err))
			} else {
				layer.exclude(base.Path)
			}
			if slices.ContainsFunc(layer.Bases[:j], func(other Base) bool { return other.Path == base.Path && other.IsPack == base.IsPack }) {
				p.problems = append(p.problems, base.At.Errorf("base has %q twice; remove one", typed.Path))
			}
			layer.Bases[j] = base
		}
	}
	p.refuseLoops(m)
}

// exclude keeps a base that lies among the pack's own files out of the pack.
func (p *Pack) exclude(place string) {
	for i, source := range p.Sources {
		rest, isInside := inside(source.Dir, place)
		if pattern, err := CleanPattern(ExactPattern(rest)); isInside && err == nil {
			p.Sources[i].Exclude = slices.Concat(source.Exclude, []string{pattern})
		}
	}
}

func (p *parser) refuseLoops(m *Manifest) {
	isOpen, isDone := map[string]bool{}, map[string]bool{}
	var visit func(layer Pack)
	visit = func(layer Pack) {
		if isDone[layer.Name] {
			return
		}
		isOpen[layer.Name] = true
		for _, base := range layer.Bases {
			if !base.IsPack {
				continue
			}
			if below := m.BasePack(base); isOpen[below.Name] {
				p.problems = append(p.problems, base.At.Errorf("the pack %q would be a base of itself; remove this base or, for an archive of that name, write its path, as in %q", below.Name, "shipped/"+base.Path))
			} else {
				visit(below)
			}
		}
		isOpen[layer.Name], isDone[layer.Name] = false, true
	}
	for _, pack := range m.Packs {
		visit(pack)
	}
}

// BasePack returns the pack that a base with IsPack stands for.
func (m *Manifest) BasePack(base Base) Pack {
	return m.Packs[m.byName[strings.ToLower(strings.TrimSuffix(base.Path, path.Ext(base.Path)))]]
}
