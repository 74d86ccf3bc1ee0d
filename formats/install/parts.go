package install

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// chooseParts adds the options to what the install remembers. A part that nobody
// has decided on stays if the player has it already, as when it has just become optional.
func (s *survey) chooseParts() error {
	s.parts = map[string]bool{}
	maps.Copy(s.parts, s.product.Parts)
	offered := map[string]bool{}
	for _, f := range s.release.Files {
		if f.Part == "" {
			continue
		}
		offered[f.Part] = true
		_, isDecided := s.parts[f.Part]
		if _, isRecorded := s.product.Files[f.Name]; !isDecided && s.found[f.Name].Base != "" && (isRecorded || s.product.Files == nil && s.wasInstalled(f.Name)) {
			s.parts[f.Part] = true
		}
	}
	for _, part := range slices.Concat(s.u.With, s.u.Without) {
		if slices.Contains(s.u.With, part) && slices.Contains(s.u.Without, part) {
			return fmt.Errorf("the part %q is both asked for and given up; leave out one", part)
		}
		if _, isDecided := s.product.Parts[part]; !offered[part] && !isDecided {
			return fmt.Errorf("the release has no part %q; it has %s", part, cmp.Or(strings.Join(slices.Sorted(maps.Keys(offered)), ", "), "none"))
		}
		s.parts[part] = slices.Contains(s.u.With, part)
	}
	return nil
}

// wasInstalled reports whether a file came with the game, before the install knew its product.
func (s *survey) wasInstalled(name string) bool {
	f := s.found[name]
	return f.isReleased || s.released[f.BaseSum] || slices.ContainsFunc(s.u.record.Products, func(p *product) bool { return !p.isNamed() && p.Files[name] != nil })
}
