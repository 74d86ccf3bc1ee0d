package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type verifyCommand struct {
	Archives []string `arg:"" name:"archive" help:"The archives, patches and indexes to check."`
	BaseDir  string   `placeholder:"READ_ONLY_DIR" help:"Where to find the bases that do not lie beside a patch or an index."`
	readFlags
}

func (*verifyCommand) Help() string {
	return `A pack is checked together with its patch, and an index against the packs that it names.

Examples:

	packer verify out/*
	packer verify userdata/* --base-dir 'game.apk!/assets'`
}

func (c *verifyCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	var failed error
	patches := map[string]bool{}
	for _, path := range c.Archives {
		patches[fores.PatchPath(path)] = true
	}
	for _, path := range c.Archives {
		if patches[path] && !c.NoPatch {
			continue // it is checked with its base
		}
		err := c.verify(ctx, con, work, path)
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

func (c *verifyCommand) verify(ctx context.Context, con *console.Console, work formats.Work, path string) error {
	a, err := archive.OpenInstalled(path, c.BaseDir, c.options())
	if errors.Is(err, archive.ErrIndex) {
		return archive.VerifyIndex(path, c.BaseDir, c.options())
	}
	if err != nil {
		return err
	}
	defer a.Close()
	// Damage is not warned of, as Verify fails for it.
	if err := archive.CheckPatch(a); err != nil && archive.PairOf(a).Patch().Damage == nil {
		con.Warnf("%v", err)
	}
	if err := checkNames(a); err != nil {
		con.Warnf("%v", err)
	}
	_, total := archive.Totals(a)
	if err := con.Track(work, path, total, func(work formats.Work) error { return a.Verify(ctx, work) }); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
