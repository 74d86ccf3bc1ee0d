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
	found, err := find(ctx, settings, p, work.Threads)
	if err != nil {
		return err
	}
	return c.writeArchive(ctx, settings, found, build.Options{Work: work})
}

// writeArchive is where a pack ends, sharded or not, so both give the same
// bytes and the same errors.
func (s buildStep) writeArchive(ctx context.Context, settings manifest.Pack, found build.Found, options build.Options) error {
	files, err := build.Select(settings, found)
	if err == nil {
		_, err = build.Job{Pack: settings, Files: files}.Write(ctx, s.Output, options)
	}
	return err
}
