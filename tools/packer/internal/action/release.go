package action

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// shippingCommands take built archives on to players.
type shippingCommands struct {
	Release releaseCommand `cmd:"" help:"Write what takes the shipped files to today's."`
	Publish publishCommand `cmd:"" help:"Write a release as a folder for a static host."`
	Install installCommand `cmd:"" help:"Copy archives into a game's folder."`
}

type releaseCommand struct{ buildStep }

func (c *releaseCommand) Run(ctx context.Context, work formats.Work) error {
	p, err := loadParams(c.Params)
	if err != nil {
		return err
	}
	release := install.Overlay{Shipped: p.shipped}
	for _, path := range p.archives {
		if filepath.Ext(path) != filepath.Ext(fores.IndexName) {
			release.Packs = append(release.Packs, path)
			continue
		}
		if release.Index != nil {
			return fmt.Errorf("%s is a second index, and a game has one; take one out of packs", path)
		}
		// Today's index does not fit patched packs, but it has their order.
		index, err := gamedir.ReadIndex(path)
		if err != nil {
			return err
		}
		release.Index = index.Packs()
	}
	if release.Index == nil {
		release.Index = packNames(release.Packs)
	}
	options := fores.DefaultPatchOptions()
	options.Threads = work.Threads
	_, err = install.WriteOverlay(ctx, c.Output, release, options)
	return err
}
