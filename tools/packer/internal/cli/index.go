package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/atomicfile"
	"github.com/rules-pak/rules_pak/tools/packer/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type indexCommand struct {
	Packs []string `arg:"" name:"pack" help:"The .fores packs in the game's order; later ones win."`
	Out   string   `short:"o" required:"" placeholder:"FILE" help:"The index to write; the game looks for Resources.foindex."`
	catalogFlags
	archive.Options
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
	for i, path := range c.Packs {
		names[i] = stem(path)
	}
	var packs []fores.Pack
	for i := len(names) - len(fores.Indexed(names)); i < len(names); i++ {
		pack, err := archive.OpenFores(c.Packs[i], c.Options)
		if err != nil {
			return err
		}
		defer pack.Close()
		packs = append(packs, fores.Pack{Name: names[i], Reader: pack.Reader})
	}
	err = atomicfile.Write(c.Out, func(out *os.File) error { return fores.WriteIndex(out, packs, compression) })
	if err == nil {
		con.Notef("%s: %s", c.Out, console.Count(len(packs), "pack"))
	}
	return err
}
