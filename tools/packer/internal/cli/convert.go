package cli

import (
	"context"
	"fmt"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type convertCommand struct {
	In  string `arg:"" help:"The archive to read."`
	Out string `arg:"" help:"The archive to write: a .vfs, a .fores or a .zip."`
	choiceFlags
	writeFlags
}

func (*convertCommand) Help() string {
	return `The result depends on the names and contents alone, so it equals what create makes of the same files.

Examples:

	packer convert Art.zip Art.fores
	packer convert Textures.vfs Textures.zip
	packer convert Mod.zip Mod.fores --exclude __MACOSX --encoding cp866`
}

func (c *convertCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	p, err := c.settings(c.Out)
	if err != nil {
		return err
	}
	return c.withChosen(con, c.In, func(entries []archive.Entry) error {
		files := archive.Files(entries)
		for i := range files {
			files[i].ModTime = entries[i].Time // zero from a .fores, which stores no times
		}
		w := watcher{con, build.Options{Work: work, HowToForce: "pass --force-names"}}
		if err := writeArchive(ctx, w, build.Job{Pack: p, Files: files}, c.Out); err != nil {
			return fmt.Errorf("converting %s: %w", c.In, err)
		}
		return nil
	})
}
