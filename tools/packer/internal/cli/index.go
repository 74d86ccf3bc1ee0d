package cli

import (
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type indexCommand struct {
	Packs   []string `arg:"" name:"pack" help:"The .fores packs in the game's order; later ones win."`
	Out     string   `short:"o" required:"" placeholder:"FILE" help:"The index to write; the game looks for Resources.foindex."`
	BaseDir string   `placeholder:"READ_ONLY_DIR" help:"The folder of the bases that do not lie beside the index."`
	catalogFlags
	patchFlag
}

func (*indexCommand) Help() string {
	return `A pack's name is its path from the folder of Resources.foindex, such as Art/Tiles, or else that of its file. The index covers the packs after the last one named Embedded, and the others are not opened.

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
	names, open, err := gamedir.NameForIndex(c.Packs, c.Out, c.BaseDir)
	if err != nil {
		return err
	}
	if c.NoPatch {
		open = open.WithoutPatches()
	}
	err = disk.Write(c.Out, func(out disk.File) error { return gamedir.WriteIndex(out, names, open, compression) })
	if err == nil {
		con.Notef("%s: %s", c.Out, console.Count(len(names), "pack"))
	}
	return err
}
