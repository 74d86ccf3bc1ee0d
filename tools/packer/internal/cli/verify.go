package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/gamedir"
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
	for _, path := range c.Archives {
		if !c.NoPatch && slices.ContainsFunc(c.Archives, func(base string) bool { return fores.PatchPath(base) == path }) {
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
	a, err := archive.Open(path, c.options())
	if name, named := strings.CutSuffix(filepath.Base(path), fores.PatchExt); named && errors.Is(err, archive.ErrPatch) {
		var pair *gamedir.Pair
		if pair, err = c.installed(path)(name); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		a = archive.FromPair(pair)
	}
	if errors.Is(err, archive.ErrIndex) {
		return c.verifyIndex(path)
	}
	if err != nil {
		return err
	}
	defer a.Close()
	if pack := archive.PairOf(a); pack != nil {
		if patch := pack.Reader.Patch(); patch.Damage == nil && patch.Unfinished() > 0 {
			con.Warnf("%s: the last %s of the patch belong to no commit; an update or a copy was cut short", path, console.Size(patch.Unfinished()))
		}
	}
	total := archive.TotalSize(a.Entries())
	if err := con.Track(work, path, total, func(work formats.Work) error { return a.Verify(ctx, work) }); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// installed opens packs as a game would whose writable folder holds path.
func (c *verifyCommand) installed(path string) gamedir.Opener {
	if c.BaseDir == "" {
		return gamedir.Installed([]string{filepath.Dir(path)})
	}
	return gamedir.Installed([]string{c.BaseDir, filepath.Dir(path)})
}

func (c *verifyCommand) verifyIndex(path string) error {
	index, err := gamedir.ReadIndex(path)
	if err != nil {
		return err
	}
	open := c.installed(path)
	if c.NoPatch {
		open = open.WithoutPatches()
	}
	if err = gamedir.VerifyIndex(index, open); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", path, err)
	} else if err != nil {
		return fmt.Errorf(`%s needs "packer index": %w`, path, err)
	}
	return nil
}
