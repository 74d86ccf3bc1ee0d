package cli

import (
	"os"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/mount"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// readFlags belong to the commands that read archives.
type readFlags struct {
	NoPatch bool `help:"Read a .fores without the patch beside it."`
}

func (f readFlags) options() archive.Options { return archive.Options(f) }

// openArchive opens an archive for reading. Like the game it passes over a
// damaged patch, but it says so.
func openArchive(con *console.Console, path string, options archive.Options) (archive.Archive, error) {
	a, err := archive.Open(path, options)
	warnOfDamage(con, a)
	return a, err
}

func warnOfDamage(con *console.Console, a archive.Archive) {
	if pair := archive.PairOf(a); pair != nil && pair.Patch().Damage != nil {
		con.Warnf("%s is not used in full: %v", pair.PatchFile.Path, pair.Patch().Damage)
	}
}

// warnOfPatch speaks up if a pack that was just written is seen through a patch.
// The patch may be a shipped one that cannot be made again, so it is left alone.
func warnOfPatch(con *console.Console, path string) {
	if !strings.HasSuffix(path, fores.Ext) {
		return
	}
	patch := fores.PatchPath(path)
	if _, err := os.Stat(patch); err != nil {
		return
	}
	if pair, err := mount.OpenPair(path, patch); err == nil {
		defer pair.Close()
		if pair.ContentHash() != pair.Base().ContentHash() {
			con.Warnf("%s applies to %s and hides what was just packed; remove it if that is not what you want", patch, path)
		}
	}
}
