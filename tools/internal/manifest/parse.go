package manifest

import (
	"path"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/scan"
	"gopkg.in/yaml.v3"
)

const (
	maxPacks = 4096
	// maxPatterns limits the patterns of all sources together. Inheriting them
	// multiplies them, as aliases do.
	maxPatterns = 1_000_000
)

const misplacedComplete = "complete is about all packs; move it to the top level, with no indent"

// Parse reads a manifest from data. Its errors name path, a line and a column.
func Parse(path string, data []byte) (*Manifest, error) {
	doc, err := parseDocument(path, data)
	if err != nil {
		return nil, err
	}
	p := newParser(doc)
	m := p.manifest()
	if err := p.problems.Err(); err != nil {
		return nil, err
	}
	return m, nil
}

// A parser gives the keys their meaning.
type parser struct {
	decoder
	patterns int
}

func newParser(doc *document) *parser {
	return &parser{decoder: decoder{document: doc, faulty: map[*yaml.Node]bool{}}}
}

// settings are what one scope hands down to the next.
type settings struct {
	pack   Pack
	source Source
}

func (p *parser) manifest() *Manifest {
	sections := map[string]*yaml.Node{}
	names := []string{"defaults", "packs", "index", "complete"}
	for _, f := range p.fields(p.root, "packs:") {
		_, isPackKey := findKey(f.name)
		switch {
		case slices.Contains(names, f.name):
			sections[f.name] = f.value
		case strings.HasPrefix(f.name, "x-"): // a place for anchors
		case isPackKey:
			p.failf(f.key, "%q is not a top-level key; indent it under a pack or under defaults", f.name)
		default:
			p.failf(f.key, "unknown key %q; %s", f.name, Suggest(f.name, names))
		}
	}
	defaults := settings{pack: NewPack("", "")}
	if node := sections["defaults"]; node != nil {
		p.apply(&defaults, p.fields(node, "format: fores"), InDefaults)
	}
	m := &Manifest{Path: p.path}
	if node := sections["packs"]; node != nil {
		m.Packs = p.packs(node, defaults)
	}
	if len(p.problems) > 0 {
		return nil
	}
	if len(m.Packs) == 0 {
		p.failf(p.root, `there are no packs; list them, indented, under "packs:"`)
	}
	m.byName = map[string]int{}
	for i, pack := range m.Packs {
		m.byName[strings.ToLower(pack.FileName())] = i
	}
	for i, pack := range m.Packs {
		m.byName[strings.ToLower(pack.Name)] = i
	}
	if node := sections["index"]; node != nil {
		m.Index = p.index(node, m)
	}
	p.resolveBases(m)
	if node := sections["complete"]; node != nil && p.isComplete(node) {
		markComplete(m.Packs)
	}
	return m
}

func (p *parser) isComplete(node *yaml.Node) bool {
	text, _ := p.text(node)
	isComplete, err := parseBool(text)
	if err != nil {
		p.failf(node, "complete: %w", err)
	}
	return isComplete
}

func (p *parser) packs(node *yaml.Node, defaults settings) []Pack {
	var packs []Pack
	seen := map[string]field{}
	soundSoFar := len(p.problems) == 0
	for _, f := range p.fields(node, "Textures: {dir: textures}") {
		if len(packs) == maxPacks {
			p.failf(f.key, "there are over %d packs; split the manifest", maxPacks)
			break
		}
		if _, isKey := findKey(f.name); isKey && f.value.Kind != yaml.MappingNode {
			p.failf(f.key, "%q is a key, not a pack; indent it under its pack", f.name)
			continue
		} else if f.name == "complete" && f.value.Kind != yaml.MappingNode {
			p.failf(f.key, misplacedComplete)
			continue
		}
		if err := gamedir.CheckPackName(f.name); err != nil {
			p.failf(f.key, "%w", err)
		} else if strings.Contains(f.name, "/") {
			p.failf(f.key, "%q has a folder, and a manifest's archives all lie in one; rename the pack", f.name)
		}
		if other, clash := seen[strings.ToLower(f.name)]; clash {
			p.failf(f.key, "%q and %q (line %d) differ only in case, and would be one file on Windows; rename one", f.name, other.name, other.key.Line)
		}
		seen[strings.ToLower(f.name)] = f
		packs = append(packs, p.pack(f, defaults, soundSoFar))
	}
	return packs
}

func (p *parser) pack(entry field, s settings, defaultsAreSound bool) Pack {
	s.pack.Name, s.pack.At, s.source.At = entry.name, p.at(entry.key), p.at(entry.key)
	fields := p.fields(entry.value, "dir: textures")
	// What a misspelt key leaves missing is no news.
	if !p.apply(&s, fields, InPack) || p.faulty[entry.value] {
		return s.pack
	}
	if s.pack.Format == "" {
		if defaultsAreSound {
			p.failf(entry.key, `the pack %q has no format; add %s to it or to defaults`, entry.name, archive.Choices("format: ", ""))
		}
		return s.pack
	}
	var list *field
	for _, f := range fields {
		k, _ := findKey(f.name)
		if err := k.checkFormat(s.pack.Format); err != nil {
			p.failf(f.key, "%w", err)
		}
		if f.name == "sources" {
			list = &f
		}
	}
	switch {
	case list != nil && s.source.Dir != "":
		p.failf(list.key, "the pack %q has both dir and sources; move the dir into the list", entry.name)
	case s.source.Dir != "":
		s.pack.Sources = []Source{s.source}
	case list == nil || len(items(list.value)) == 0:
		p.failf(entry.key, `the pack %q has no files; give it "dir: FOLDER" or a list of sources`, entry.name)
	default:
		s.pack.Sources = p.sources(list.value, s)
	}
	pack := s.pack.withoutOtherFormat()
	if extension := path.Ext(pack.FileName()); strings.EqualFold(path.Ext(pack.Name), extension) {
		p.failf(entry.key, "the pack name %q has the extension that its archive gets anyway; drop the %s", pack.Name, extension)
	} else if name := pack.FileName(); scan.IsLitter(name) || scan.IsSecret(name) || strings.EqualFold(extension, gamedir.BackupSuffix) {
		p.failf(entry.key, "%q would be taken for litter, a secret or a backup, and not be published; rename the pack", name)
	}
	return pack
}

// withoutOtherFormat resets what came from defaults but does not apply, so that
// a change to it reruns nothing.
func (p Pack) withoutOtherFormat() Pack {
	spec, builtIn := p.Format.Spec(), archive.DefaultSettings()
	if !spec.Takes("level") {
		p.Level, p.MinGain = builtIn.Level, builtIn.MinGain
	}
	if !spec.Takes("extension") || p.Extension == string(p.Format) {
		p.Extension = ""
	}
	if !spec.Takes("dedup") {
		p.Dedup = builtIn.Dedup
	}
	if !spec.Takes("timestamp") {
		p.Timestamp = builtIn.Timestamp
	}
	return p
}

func (p *parser) sources(list *yaml.Node, inherited settings) []Source {
	var sources []Source
	for _, item := range items(list) {
		s := inherited
		fields := []field{{"dir", item, item}} // a bare folder is short for that
		if item.Kind != yaml.ScalarNode {
			fields = p.fields(item, "dir: scripts")
		}
		if p.apply(&s, fields, InSource) && s.source.Dir == "" {
			p.failf(item, `this source has no folder; add "dir: FOLDER", and start only the first of its keys with "- "`)
		}
		sources = append(sources, s.source)
	}
	return sources
}

// apply sets the keys of one scope, and reports whether all were sound.
func (p *parser) apply(s *settings, fields []field, scope Scope) bool {
	sound := true
	for _, f := range fields {
		p.set(s, f, scope)
		sound = sound && !p.faulty[f.key] && !p.faulty[f.value]
	}
	if p.patterns += len(s.source.Include) + len(s.source.Exclude); p.patterns > maxPatterns {
		p.failf(p.root, "the sources have over %d patterns in all; use fewer, wider ones", maxPatterns)
		return false
	}
	return sound
}

func (p *parser) set(s *settings, f field, scope Scope) {
	k, known := findKey(f.name)
	switch {
	case !known && strings.Contains(f.name, ":"):
		p.failf(f.key, "unknown key %q; write a space after the colon", f.name)
	case f.name == "complete":
		p.failf(f.key, misplacedComplete)
	case !known:
		p.failf(f.key, "unknown key %q; %s", f.name, Suggest(f.name, Keys(scope)))
	case k.scopes&scope == 0:
		p.failf(f.key, "%q cannot be set here; move it to a pack", f.name)
	case f.name == "exclude" && p.patterns <= maxPatterns:
		s.source.Exclude = slices.Concat(s.source.Exclude, p.patternList(f.value))
	case f.name == "include":
		s.source.Include, s.source.IncludeFrom = p.patternList(f.value), scope
		// No pattern could mean every file or none.
		if len(items(f.value)) == 0 {
			p.failf(f.key, `include has no pattern; remove it, or write "*" for every file`)
		}
	case f.name == "converted":
		s.source.Converted = p.converted(f.value)
	case f.name == "base":
		s.pack.Bases = p.baseList(f)
	case k.set == nil:
	case isNull(f.value) && f.value.Value == "" && f.name != "prefix":
		p.failf(f.key, "%s has no value; write one, in quotes if it starts with #, or remove the key", f.name)
	case isNull(f.value) && f.name == "prefix":
		s.source.Prefix = ""
	default:
		if value, ok := p.text(f.value); ok {
			if err := k.set(&s.pack, &s.source, value); err != nil {
				p.failf(f.value, "%s: %w", f.name, err)
			}
		}
		if f.name == "dir" {
			s.source.At = p.at(f.value)
		}
	}
}

func (p *parser) patternList(node *yaml.Node) []string {
	var patterns []string
	for _, item := range items(node) {
		if text, ok := p.text(item); ok && !isNull(item) {
			pattern, err := CleanPattern(text)
			if err != nil {
				p.failf(item, "%w", err)
			}
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func (p *parser) index(node *yaml.Node, m *Manifest) []string {
	var names []string
	listed := map[string]bool{}
	for _, item := range items(node) {
		name, ok := p.text(item)
		if !ok {
			continue
		}
		switch pack, err := m.Pack(name); {
		case name == fores.Embedded: // it is part of the game's program, and no index covers it
			names = append(names, name)
			continue
		case err != nil:
			p.failf(item, "index lists packs by name, and %w", err)
		case !pack.Format.Spec().TakesPatches:
			p.failf(item, "%q is a .%s, and an index covers only .fores packs; remove it from the list", name, pack.Format)
		case listed[pack.Name]:
			p.failf(item, "%q is in the index twice; remove one", name)
		default:
			names, listed[pack.Name] = append(names, pack.Name), true
			continue
		}
		return nil
	}
	return names
}
