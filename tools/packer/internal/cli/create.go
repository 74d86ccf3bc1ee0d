package cli

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/scan"
)

type createCommand struct {
	Archive    string `arg:"" help:"The archive to write; its extension picks the format."`
	Dir        string `arg:"" help:"The folder whose tree becomes the archive's root."`
	Pattern    string `arg:"" optional:"" default:"*.*" help:"Pack only the file names that match this Win32 wildcard."`
	AllowEmpty bool   `help:"Write the archive even if no file matches."`
	writeFlags
}

func (*createCommand) Help() string {
	return `Unlike build, this keeps every file, and in a .vfs every empty folder.

Examples:

	packer create Art.fores art --level 9
	packer create Video.vfs video '*.mot'`
}

func (c *createCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	return c.create(ctx, con, work, "pass --force-names")
}

type strictCommand struct{ createCommand }

func (c *strictCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	return c.create(ctx, con, work, `use "packer f"`)
}

type forceCommand struct{ createCommand }

func (c *forceCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	c.ForceNames = true
	return c.createCommand.Run(ctx, con, work)
}

func (c *createCommand) create(ctx context.Context, con *console.Console, work formats.Work, howToForce string) error {
	p, err := c.settings(c.Archive)
	if err != nil {
		return err
	}
	if strings.ContainsAny(c.Pattern, `/\`) {
		return usagef("the pattern %q has a folder in it, but is matched against file names; to filter by folder, use a manifest", c.Pattern)
	}
	files, err := scan.Tree(ctx, filepath.Clean(c.Dir), scan.Options{
		Prune: func(_ string, entry fs.FileInfo) bool {
			return disk.IsTempName(entry.Name()) || entry.Name() == scan.RecordFolder
		},
		Keep:    scan.Wildcard(c.Pattern),
		Ignore:  []string{c.Archive},
		Dirs:    true,
		Threads: work.Threads,
	})
	if err != nil {
		return err
	}
	if countFiles(files) == 0 && !c.AllowEmpty {
		return fmt.Errorf("no file in %s matches %s; check the folder and the pattern, or pass --allow-empty", c.Dir, c.Pattern)
	}
	build.RefusePointers(files)
	return writeArchive(ctx, watcher{con, build.Options{Work: work, HowToForce: howToForce}}, build.Job{Pack: p, Files: files}, c.Archive)
}
