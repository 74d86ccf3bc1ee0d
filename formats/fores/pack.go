package fores

import (
	"errors"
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

// Indexed returns those of a game's pack names that its index covers: all that
// follow the last [Embedded].
func Indexed(names []string) []string {
	return afterLast(names, func(name string) bool { return name == Embedded })
}

func indexed(packs []Pack) []Pack {
	return afterLast(packs, func(pack Pack) bool { return pack.Name == Embedded })
}

func afterLast[T any](list []T, matches func(T) bool) []T {
	for i, item := range slices.Backward(list) {
		if matches(item) {
			return list[i+1:]
		}
	}
	return list
}

// checkPackName says why a game cannot load a pack of this name. A name may
// lead into a folder, as Art/Tiles does.
func checkPackName(name string) error {
	const longest = 1 << 10 // above the file names of any system
	err := checkPath(name)
	switch {
	case len(name) > longest:
		err = errors.New("is too long")
	case strings.HasSuffix(strings.ToLower(name)+Ext, PatchExt):
		err = errors.New(`ends in ".patch", and would be taken for the patch of another pack`)
	case err == nil:
		return nil
	}
	return fmt.Errorf("the pack name %.200q %w; rename the pack", name, err)
}

// checkIndexNames also refuses repeats, by which a small index could have one
// large pack opened thousands of times.
func checkIndexNames(names []string) error {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if err := checkPackName(name); err != nil {
			return err
		}
		key := strings.ToLower(name)
		if seen[key] {
			return fmt.Errorf("two packs are named %q, and a game's folder has room for one; leave out the other", name)
		}
		seen[key] = true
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
