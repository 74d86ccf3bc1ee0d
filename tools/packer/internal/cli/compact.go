package cli

import (
	"context"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type compactCommand struct {
	Base    string `arg:"" help:"The pack whose patch lies beside it."`
	Out     string `short:"o" required:"" placeholder:"NEW" help:"The pack to write, which may be the base. A patch beside it is removed, and an index rebuilt."`
	NoDedup bool   `help:"Give equal files a payload each."`
	catalogFlags
}

func (*compactCommand) Help() string {
	return `Example:

	packer compact data/Art.fores -o out/Art.fores`
}

func (c *compactCommand) Run(ctx context.Context, con *console.Console, work formats.Work) (err error) {
	if !gamedir.IsPack(c.Out) {
		return usagef("%q is not the name of a full pack; end it in .fores, without .patch", c.Out)
	}
	if _, err := gamedir.PackName(c.Out); err != nil {
		return usagef("%w", err)
	}
	options := fores.Options{Dedup: !c.NoDedup}
	options.Threads = work.Threads
	if options.Compression, err = c.compression(); err != nil {
		return err
	}
	if err := checkIsPack(c.Base); err != nil {
		return err
	}
	outcomes, err := install.Compact(ctx, c.Base, fores.PatchPath(c.Base), c.Out, options)
	printOutcomes(con, outcomes...)
	return err
}

// checkIsPack says better than the libraries what else the file at path is.
func checkIsPack(path string) error {
	pack, err := archive.OpenPair(path, archive.Options{NoPatch: true})
	if err != nil {
		return err
	}
	return pack.Close()
}
