package fores

import (
	"fmt"
	"slices"
	"strings"
)

// Embedded is the name of the pack that is built into a game's executable.
const Embedded = "Embedded"

// A Pack is an open pack or pair under the name that a game knows it by.
type Pack struct {
	Name string // the file's name without [Ext]
	*Reader
}

// Indexed returns those of a game's packs that its index covers: all that
// follow the last one named [Embedded].
func Indexed(packs []Pack) []Pack {
	for i, pack := range slices.Backward(packs) {
		if pack.Name == Embedded {
			return packs[i+1:]
		}
	}
	return packs
}

// CheckPackName refuses a name that would not give a base in the game's folder.
func CheckPackName(name string) error {
	if checkPath(name) != nil || strings.Contains(name, "/") || strings.HasSuffix(name+Ext, PatchExt) {
		return fmt.Errorf("%.200q cannot be the name of a pack: it must be a plain file name that does not end in \".patch\"", name)
	}
	return nil
}

// PatchPath returns the path of the patch that belongs beside a base.
func PatchPath(base string) string {
	if len(base) >= len(Ext) && strings.EqualFold(base[len(base)-len(Ext):], Ext) {
		base = base[:len(base)-len(Ext)]
	}
	return base + PatchExt
}
