package action

import (
	"context"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/pack"
)

type packCommand struct{ buildStep }

func (c *packCommand) Run(ctx context.Context, con *console.Console) error {
	p, settings, err := c.loadPack()
	if err != nil {
		return err
	}
	found, err := find(ctx, settings, p, con.Threads)
	if err != nil {
		return err
	}
	return c.writeArchive(ctx, settings, found, pack.Options{Work: formats.Work{Threads: con.Threads}})
}

// writeArchive is where a pack ends, sharded or not, so both give the same
// bytes and the same errors.
func (s buildStep) writeArchive(ctx context.Context, settings manifest.Pack, found pack.Found, options pack.Options) error {
	files, err := pack.Select(settings, found)
	if err == nil {
		_, err = pack.Write(ctx, settings, files, s.Output, options)
	}
	return err
}
