package gamedir

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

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
// a folder, as Art/Tiles does. A pack that passes can be published and installed.
func CheckPackName(name string) error {
	switch {
	case strings.Contains(name, ".."):
		return badName(name, `has "..", at which the engine's updater stops`)
	case IsPatch(name + fores.Ext):
		return badName(name, `ends in ".patch", and would be taken for the patch of another pack`)
	}
	if err := checkReachable(name); err != nil {
		return err
	}
	if err := CheckFileName(name + fores.Ext); err != nil {
		return badName(name, err.Error())
	}
	return nil
}

// OwnPrefix starts the name of each file and folder that the packer keeps for itself.
const OwnPrefix = ".packer-"

// device matches the names that Windows takes for a device, with any extension.
var device = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)

// CheckFileName says why a game's folder cannot hold a file of this name on every
// system. The error reads as the rest of a sentence that starts with the name.
func CheckFileName(name string) error {
	const maxName, maxPart = 1024, 255
	if !fs.ValidPath(name) || name == "." {
		return errors.New(`is not UTF-8, or not a path below the game's folder with "/" between its parts`)
	}
	if i := strings.IndexFunc(name, func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(`<>:"\|?*`, r) }); i >= 0 {
		return fmt.Errorf("contains %q, which Windows cannot store", []rune(name[i:])[0])
	}
	for part := range strings.SplitSeq(strings.ToLower(name), "/") {
		switch {
		case len(name) > maxName || len(part) > maxPart:
			return fmt.Errorf("is over %d bytes long, or has a part of over %d", maxName, maxPart)
		case strings.HasSuffix(part, ".") || strings.HasSuffix(part, " "):
			return errors.New("has a part that ends in a dot or a space, which Windows drops")
		case strings.Contains("cpanl", part[:1]) && device.MatchString(part): // the first letter spares most names the search
			return errors.New("is that of a device on Windows")
		case strings.HasPrefix(part, OwnPrefix) || strings.HasPrefix(part, "packer~"): // the second is its short name on Windows
			return errors.New("is one that the packer keeps for its own files")
		}
	}
	return nil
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
