package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/rules-pak/rules_pak/formats/mount"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type catCommand struct {
	Archive string `arg:"" help:"The archive to read."`
	Path    string `arg:"" help:"The file's path in it."`
	Loose   bool   `help:".vfs: let a file in the folder of the archive's name win, as the game does."`
	readFlags
}

func (*catCommand) Help() string {
	return `Examples:

	packer cat Strings.vfs main.txt
	packer cat data/Textures.vfs ui/a.tex --loose
	packer cat 'game.apk!/assets/Art.fores' ui/logo.png`
}

func (c *catCommand) Run(ctx context.Context, con *console.Console) error {
	a, err := openArchive(con, c.Archive, c.options())
	if err != nil {
		return err
	}
	defer a.Close()
	file, found := archive.Find(a, c.Path)
	if c.Loose {
		if a.Format() != archive.VFS {
			return usagef("--loose applies only to .vfs; remove it")
		}
		mounted, err := mount.OpenVFS(c.Archive)
		if err != nil {
			return err
		}
		defer mounted.Close()
		if file, err = mounted.Lookup(c.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		found = err == nil
	}
	if !found {
		return fmt.Errorf(`%s has no file %q; "packer list" shows those it has`, c.Archive, c.Path)
	}
	if err := content.Copy(ctx, con.Out, file.Source, nil); err != nil {
		return fmt.Errorf("%s: %w", c.Archive, err)
	}
	return nil
}
