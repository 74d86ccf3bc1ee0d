package action

import (
	"context"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
)

type packCommand struct{ buildStep }

func (c *packCommand) Run(ctx context.Context, work formats.Work) error {
	p, settings, err := c.loadPack()
	if err != nil {
		return err
	}
	supplied, err := find(ctx, settings, p, work.Threads)
	if err != nil {
		return err
	}
	return c.writeArchive(ctx, p, settings, supplied, build.Options{Work: work})
}

// writeArchive is where a pack ends, sharded or not, so both give the same
// bytes and the same errors.
func (s buildStep) writeArchive(ctx context.Context, p *params, settings manifest.Pack, supplied supply, options build.Options) error {
	if p.attribute != "" {
		if err := supplied.checkBuilt(settings, p.attribute); err != nil {
			return err
		}
	}
	files, err := build.Select(settings, supplied.found)
	if err == nil {
		_, err = build.Job{Pack: settings, Files: files}.Write(ctx, s.Output, options)
	}
	return err
}
