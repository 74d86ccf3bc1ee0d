package cli

import (
	"fmt"

	"golang.org/x/text/encoding"

	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/extract"
)

// patchFlag belongs to the commands that read only .fores packs.
type patchFlag struct {
	NoPatch bool `help:"Read a .fores without the patch beside it."`
}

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
func (c *codePage) UnmarshalText(name []byte) (err error) {
	c.Encoding, err = encodingNamed(string(name))
	return err
}

// choiceFlags belong to the commands that take files out of an archive.
type choiceFlags struct {
	Patterns []string `arg:"" optional:"" name:"pattern" help:"Take only what matches, as a manifest's include does."`
	Exclude  []string `short:"x" sep:"none" placeholder:"PATTERN" help:"Leave out what matches."`
	readFlags
}

// withChosen opens the archive at path, and hands use the entries that the flags choose.
func (f choiceFlags) withChosen(con *console.Console, path string, use func([]archive.Entry) error) error {
	choice, err := extract.NewChoice(f.Patterns, f.Exclude)
	if err != nil {
		return usagef("%w", err)
	}
	a, err := archive.Open(path, f.options())
	if err != nil {
		return err
	}
	defer a.Close()
	if err := checkNames(a); err != nil {
		return err
	}
	warnOfDamage(con, a)
	entries, err := choice.From(a, path)
	if err != nil {
		return err
	}
	return use(entries)
}

func checkNames(a archive.Archive) error {
	if err := archive.CheckNames(a); err != nil {
		return fmt.Errorf("%w; pass --encoding, such as cp437 (Western Europe), cp866 (Russian) or shift_jis, or raw to keep the bytes", err)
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

// warnOfDamage warns of garbled names and of a patch that is damaged or cut short. a may be nil.
func warnOfDamage(con *console.Console, a archive.Archive) {
	if err := checkNames(a); err != nil {
		con.Warnf("%v", err)
	}
	if err := archive.CheckPatch(a); err != nil {
		con.Warnf("%v", err)
	}
}
