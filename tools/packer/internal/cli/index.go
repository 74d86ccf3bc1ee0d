package cli

import (
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type indexCommand struct {
	Packs []string `arg:"" name:"pack" help:"The .fores packs in the game's order; later ones win."`
	Out   string   `short:"o" required:"" placeholder:"FILE" help:"The index to write; the game looks for Resources.foindex."`
	catalogFlags
	readFlags
}

func (*indexCommand) Help() string {
	return `A pack's name is that of its file. The index covers the packs after the last one named Embedded, and the others are not opened.

Example:

	packer index -o data/Resources.foindex data/Core.fores data/Art.fores`
}

func (c *indexCommand) Run(con *console.Console) error {
	if !strings.EqualFold(filepath.Ext(c.Out), filepath.Ext(fores.IndexName)) {
		return usagef("%q is not the name of an index; end it in .foindex", c.Out)
	}
	compression, err := c.compression()
	if err != nil {
		return err
	}
	names := make([]string, len(c.Packs))
	paths := map[string]string{}
	for i, path := range c.Packs {
		names[i] = gamedir.Stem(path)
		paths[names[i]] = path
	}
	open := func(name string) (*gamedir.Pair, error) { return archive.OpenPair(paths[name], c.options()) }
	err = disk.Write(c.Out, func(out disk.File) error { return gamedir.WriteIndex(out, names, open, compression) })
	if err == nil {
		con.Notef("%s: %s", c.Out, console.Count(len(fores.Indexed(names)), "pack"))
	}
	return err
}
