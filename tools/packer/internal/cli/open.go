package cli

import (
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"

	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// patchFlag belongs to the commands that read only .fores packs.
type patchFlag struct {
	NoPatch bool `help:"Read a .fores without the patch beside it."`
}

func (f patchFlag) options() archive.Options { return archive.Options{NoPatch: f.NoPatch} }

// readFlags belong to the commands that read archives of any format.
type readFlags struct {
	patchFlag
	Encoding codePage `placeholder:"NAME" help:".zip: the code page of names that are not Unicode, such as cp437, cp866, windows-1251, shift_jis or gbk; raw keeps their bytes."`
}

func (f readFlags) options() archive.Options {
	return archive.Options{NoPatch: f.NoPatch, Encoding: f.Encoding.Encoding}
}

type codePage struct{ encoding.Encoding }

// UnmarshalText is called by kong.
func (c *codePage) UnmarshalText(name []byte) error {
	if string(name) == "raw" {
		c.Encoding = encoding.Nop
	} else if c.Encoding, _ = ianaindex.IANA.Encoding(string(name)); c.Encoding == nil {
		return fmt.Errorf("%q is no code page known here; use its IANA name, such as cp437, cp866, windows-1251, shift_jis, gbk, big5 or euc-kr", name)
	}
	return nil
}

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
