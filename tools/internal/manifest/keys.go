package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/internal/archive"
)

// A key is a setting of a pack or of a source.
type key struct {
	name   string
	scopes Scope
	// set takes a value that is one scalar. The other keys are lists and mappings.
	set func(p *Pack, s *Source, value string) error
}

const anywhere = InDefaults | InPack | InSource

var keys = []key{
	{"format", InDefaults | InPack, func(p *Pack, _ *Source, v string) error {
		if p.Format = archive.Format(strings.ToLower(strings.TrimPrefix(v, "."))); p.Format.Spec() == nil {
			extension := string(p.Format)
			p.Format = ""
			if spec := archive.ByExtension("." + extension); spec != nil {
				return fmt.Errorf(`%q is no format; write "format: %s" and "extension: %s"`, v, spec.Format, extension)
			}
			return fmt.Errorf("%q is no format; write %s", v, archive.Choices("", ""))
		}
		return nil
	}},
	{"extension", InDefaults | InPack, func(p *Pack, _ *Source, v string) (err error) {
		p.Extension, err = parseArchiveExtension(v)
		return err
	}},
	{"dir", InPack | InSource, func(_ *Pack, s *Source, v string) (err error) {
		s.Dir, err = CleanDir(v)
		return err
	}},
	{"prefix", anywhere, func(_ *Pack, s *Source, v string) (err error) {
		s.Prefix, err = CleanPrefix(v)
		return err
	}},
	{"include", anywhere, nil},
	{"exclude", anywhere, nil},
	{"generated", InPack | InSource, func(_ *Pack, s *Source, v string) (err error) {
		s.Generated, err = parseBool(v)
		return err
	}},
	{"converted", InPack | InSource, nil},
	{"sources", InPack, nil},
	{"base", InPack, nil},
	{"on_conflict", InDefaults | InPack, func(p *Pack, _ *Source, v string) (err error) {
		p.LastWins, err = parseChoice(v, "error", "last")
		return err
	}},
	{"allow_empty", anywhere, func(_ *Pack, s *Source, v string) (err error) {
		s.AllowEmpty, err = parseBool(v)
		return err
	}},
	{"max_size", InDefaults | InPack, func(p *Pack, _ *Source, v string) (err error) {
		p.MaxSize, err = ParseSize(v)
		return err
	}},
	{"level", InDefaults | InPack, func(p *Pack, _ *Source, v string) (err error) {
		p.Level, err = parseInt(v, 9, "")
		return err
	}},
	{"min_gain", InDefaults | InPack, func(p *Pack, _ *Source, v string) (err error) {
		p.MinGain, err = parseInt(v, 100, "%")
		return err
	}},
	{"dedup", InDefaults | InPack, func(p *Pack, _ *Source, v string) (err error) {
		p.Dedup, err = parseBool(v)
		return err
	}},
	{"names", InDefaults | InPack, func(p *Pack, _ *Source, v string) (err error) {
		p.ForceNames, err = parseChoice(v, "strict", "force")
		return err
	}},
	{"timestamp", InDefaults | InPack, func(p *Pack, _ *Source, v string) (err error) {
		p.Timestamp, err = parseTime(v)
		return err
	}},
}

// Keys returns the keys that can be set in a scope.
func Keys(scope Scope) []string {
	var names []string
	for _, k := range keys {
		if k.scopes&scope != 0 {
			names = append(names, k.name)
		}
	}
	return names
}

func findKey(name string) (key, bool) {
	if i := slices.IndexFunc(keys, func(k key) bool { return k.name == name }); i >= 0 {
		return keys[i], true
	}
	return key{}, false
}

func (k key) checkFormat(format archive.Format) error {
	if !format.Spec().Takes(k.name) {
		return fmt.Errorf("%s applies only to %s, and this is a .%s; remove it", k.name, archive.Choices(".", k.name), format)
	}
	return nil
}
