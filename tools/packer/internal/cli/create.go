package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/scan"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// folderArguments are what create shares with pkutil's c and f.
type folderArguments struct {
	Archive    string `arg:"" help:"The archive to write; its extension picks the format."`
	Dir        string `arg:"" help:"The folder whose tree becomes the archive's root."`
	Pattern    string `arg:"" optional:"" default:"*.*" help:"Pack only the file names that match this Win32 wildcard."`
	AllowEmpty bool   `help:"Write the archive even if no file matches."`
	writeFlags
}

type createCommand struct {
	folderArguments
	All bool `help:"Pack every file: litter, secrets, and whatever links lead to."`
}

func (*createCommand) Help() string {
	return `Like build, this leaves out litter such as .git, and refuses secrets such as .env. It keeps empty folders where the format can.

Examples:

	packer create Art.fores art --level 9
	packer create Video.vfs video '*.mot'`
}

func (c *createCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	if c.All {
		return c.create(ctx, con, work, listEverything, "pass --force-names")
	}
	return c.create(ctx, con, work, listAssets, "pass --force-names")
}

type strictCommand struct{ folderArguments }

func (*strictCommand) Help() string { return pkutilHelp }

func (c *strictCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	return c.create(ctx, con, work, listEverything, `use "packer f"`)
}

type forceCommand struct{ folderArguments }

func (*forceCommand) Help() string { return pkutilHelp }

func (c *forceCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	c.ForceNames = true
	return c.create(ctx, con, work, listEverything, "")
}

const pkutilHelp = `Like pkutil, this packs every file, even .git and .env. "packer create" guards against that.`

// A lister finds the files of a folder, as [scan.Tree] does.
type lister func(ctx context.Context, dir string, options scan.Options) ([]formats.File, error)

func listEverything(ctx context.Context, dir string, options scan.Options) ([]formats.File, error) {
	options.Prune = func(_ string, entry fs.FileInfo) bool {
		return disk.IsTempName(entry.Name()) || entry.Name() == scan.RecordFolder
	}
	return scan.Tree(ctx, dir, options)
}

func listAssets(ctx context.Context, dir string, options scan.Options) ([]formats.File, error) {
	files, err := scan.Guarded(ctx, dir, options)
	if errors.Is(err, scan.ErrSecret) || errors.Is(err, scan.ErrOutside) {
		return nil, fmt.Errorf("%w\nto pack the folder as it is, pass --all", err)
	}
	return build.WithoutOwnFiles(files), err
}

func (c *folderArguments) create(ctx context.Context, con *console.Console, work formats.Work, list lister, howToForce string) error {
	p, err := c.settings(c.Archive)
	if err != nil {
		return err
	}
	if strings.ContainsAny(c.Pattern, `/\`) {
		return usagef("the pattern %q has a folder in it, but is matched against file names; to filter by folder, use a manifest", c.Pattern)
	}
	files, err := list(ctx, filepath.Clean(c.Dir), scan.Options{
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
	scan.RefusePointers(files)
	return writeArchive(ctx, watcher{con, build.Options{Work: work, HowToForce: howToForce}}, build.Job{Pack: p, Files: files}, c.Archive)
}
