package gamedir

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
)

// IsPatch reports whether name, in any case of letters, is that of a patch.
func IsPatch(name string) bool { return strings.HasSuffix(strings.ToLower(name), fores.PatchExt) }

// IsPack reports whether name, in any case of letters, is that of a full .fores.
func IsPack(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), fores.Ext) && !IsPatch(name)
}

// Stem returns the name of the file at path without its extension. For a base,
// that is the name of its pack.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// PackName returns the name by which a game would find the base at path.
func PackName(path string) (string, error) {
	name := Stem(path)
	if filepath.Ext(path) != fores.Ext {
		return "", fmt.Errorf("a game finds the pack %q only as %q, in that case of letters; give %s that name", name, name+fores.Ext, path)
	}
	return name, CheckPackName(name)
}

// CheckPackName says why a new pack must not get this name. A name may lead into
// a folder, as Art/Tiles does.
func CheckPackName(name string) error {
	switch {
	case strings.Contains(name, ".."):
		return badName(name, `has "..", at which the engine's updater stops`)
	case IsPatch(name + fores.Ext):
		return badName(name, `ends in ".patch", and would be taken for the patch of another pack`)
	}
	return checkReachable(name)
}

// checkReachable is the check for a pack that exists already. The engine loads
// a pack named A..b, though it cannot update it.
func checkReachable(name string) error {
	if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, ":\\\x00") {
		return badName(name, `is not a path below the game's folder, with "/" between its parts`)
	}
	return nil
}

func badName(name, flaw string) error {
	return fmt.Errorf("the pack name %.200q %s; rename the pack", name, flaw)
}
