package archive

import "slices"

// ByMagic returns the format whose files start with these four bytes, or nil.
func ByMagic(magic string) *Spec {
	return find(func(s *Spec) bool { return slices.Contains(s.magics, magic) })
}
