package cli

import (
	"context"
	"fmt"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/tools/packer/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type catCommand struct {
	Archive string `arg:"" help:"The archive to read."`
	Path    string `arg:"" help:"The file's path in it."`
	archive.Options
}

func (*catCommand) Help() string {
	return `Example:

	packer cat Strings.vfs main.txt`
}

func (c *catCommand) Run(ctx context.Context, con *console.Console) error {
	a, err := archive.Open(c.Archive, c.Options)
	if err != nil {
		return err
	}
	defer a.Close()
	file, found := a.Lookup(c.Path)
	if !found {
		return fmt.Errorf(`%s has no file %q; "packer list" shows those it has`, c.Archive, c.Path)
	}
	if err := archive.Copy(ctx, con.Out, file.Source, formats.Work{}); err != nil {
		return fmt.Errorf("%s: %w", c.Archive, err)
	}
	return nil
}
