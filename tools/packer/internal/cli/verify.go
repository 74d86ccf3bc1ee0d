package cli

import (
	"context"
	"fmt"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/tools/packer/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type verifyCommand struct {
	Archives []string `arg:"" name:"archive" help:"The archives to check."`
	archive.Options
}

func (*verifyCommand) Help() string {
	return `Example:

	packer verify out/*`
}

func (c *verifyCommand) Run(ctx context.Context, con *console.Console) error {
	var failed error
	for _, path := range c.Archives {
		err := c.verify(ctx, con, path)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			con.Error(err)
			failed = exitError{code: exitFailure}
		} else {
			con.Printf("%s: ok\n", console.Escape(path))
		}
	}
	return failed
}

func (c *verifyCommand) verify(ctx context.Context, con *console.Console, path string) error {
	a, err := archive.Open(path, c.Options)
	if err != nil {
		return err
	}
	defer a.Close()
	total := formats.TotalSize(archive.Files(a.Entries()))
	if err := con.Track(path, total, func(work formats.Work) error { return a.Verify(ctx, work) }); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
