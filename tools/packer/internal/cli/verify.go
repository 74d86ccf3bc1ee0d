package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/packfile"
	"github.com/rules-pak/rules_pak/tools/packer/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type verifyCommand struct {
	Archives []string `arg:"" name:"archive" help:"The archives, patches and indexes to check."`
	BaseDir  string   `placeholder:"READ_ONLY_DIR" help:"Where to find the bases that do not lie beside a patch or an index."`
	archive.Options
}

func (*verifyCommand) Help() string {
	return `A pack is checked together with its patch, and an index against the packs that it names.

Examples:

	packer verify out/*
	packer verify userdata/* --base-dir 'game.apk!/assets'`
}

func (c *verifyCommand) Run(ctx context.Context, con *console.Console) error {
	var failed error
	for _, path := range c.Archives {
		if !c.NoPatch && slices.ContainsFunc(c.Archives, func(base string) bool { return fores.PatchPath(base) == path }) {
			continue // it is checked with its base
		}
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
	if name, named := strings.CutSuffix(filepath.Base(path), fores.PatchExt); named && errors.Is(err, archive.ErrPatch) {
		a, err = c.openThroughBase(path, name)
	}
	if errors.Is(err, archive.ErrIndex) {
		return c.verifyIndex(path)
	}
	if err != nil {
		return err
	}
	defer a.Close()
	if pack, ok := a.(archive.Fores); ok {
		if patch := pack.Reader.Patch(); patch.Damage == nil && patch.Unfinished() > 0 {
			con.Warnf("%s: the last %s of the patch belong to no commit; an update or a copy was cut short", path, console.Size(patch.Unfinished()))
		}
	}
	total := archive.TotalSize(a.Entries())
	if err := con.Track(path, total, func(work formats.Work) error { return a.Verify(ctx, work) }); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// openInstalled opens packs as a game would whose writable folder holds path.
func (c *verifyCommand) openInstalled(path string, names ...string) (*packfile.Packs, error) {
	dirs := []string{filepath.Dir(path)}
	if c.BaseDir != "" {
		dirs = []string{c.BaseDir, dirs[0]}
	}
	packs := new(packfile.Packs)
	if err := packs.AddInstalled(dirs, names...); err != nil {
		_ = packs.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return packs, nil
}

func (c *verifyCommand) openThroughBase(patch, name string) (archive.Archive, error) {
	packs, err := c.openInstalled(patch, name)
	if err != nil {
		return nil, err
	}
	return archive.Fores{Reader: packs.List[0].Reader, Closer: packs}, nil
}

func (c *verifyCommand) verifyIndex(path string) error {
	file, err := packfile.ReadIndex(path)
	if err != nil {
		return err
	}
	packs, err := c.openInstalled(path, file.Packs()...)
	if err != nil {
		return err
	}
	defer packs.Close()
	for i := 0; c.NoPatch && i < len(packs.List); i++ {
		packs.List[i].Reader = packs.List[i].Base()
	}
	index, err := file.Over(packs.List)
	if err == nil {
		err = index.Verify()
	}
	if err != nil {
		return fmt.Errorf(`%s needs "packer index": %w`, path, err)
	}
	return nil
}
