package cli

import (
	"context"
	"fmt"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/extract"
)

type extractCommand struct {
	Archive string `arg:"" help:"The archive to read."`
	Dir     string `arg:"" help:"The folder to write into."`
	choiceFlags
	Overwrite bool `help:"Replace files that exist."`
}

func (*extractCommand) Help() string {
	return `Nothing is put in place unless every chosen file can be.

Examples:

	packer extract Textures.vfs textures
	packer extract Art.fores art '*.png' ui/icons --overwrite`
}

func (c *extractCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	return c.withChosen(con, c.Archive, func(entries []archive.Entry) error {
		size := archive.TotalSize(entries)
		err := con.Track(work, c.Archive, size, func(work formats.Work) error {
			return extract.To(ctx, c.Dir, entries, extract.Options{Overwrite: c.Overwrite, Work: work})
		})
		if err != nil {
			return fmt.Errorf("%s: %w", c.Archive, err)
		}
		noteWritten(con, c.Dir, archive.Files(entries), size)
		return nil
	})
}
