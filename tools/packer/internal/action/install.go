package action

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type installCommand struct {
	launch
	Folder string `arg:"" help:"The game's folder for archives."`
	From   string `env:"BUILD_WORKING_DIRECTORY" help:"Where a relative folder starts."`
}

func (c *installCommand) Run(ctx context.Context, con *console.Console) error {
	p, err := c.load()
	if err != nil {
		return err
	}
	folder := c.Folder
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(c.From, folder)
	}
	return installFiles(ctx, con, folder, p.archives)
}

// installFiles replaces nothing until all copies are whole.
func installFiles(ctx context.Context, con *console.Console, folder string, paths []string) error {
	if _, err := byFileName(paths); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	lock, err := disk.Lock(folder)
	if err != nil {
		return err
	}
	defer lock.Close()

	batch := disk.Batch{Dir: lock}
	defer batch.Discard()
	for _, path := range paths {
		if _, err := batch.Stage(filepath.Base(path), func(out disk.File) error { return content.Copy(ctx, out, content.Path(path), nil) }); err != nil {
			return err
		}
	}
	if err := batch.Commit(); err != nil {
		return err
	}
	for _, name := range packNames(paths) {
		// Even a patch that still binds would hide what was just built.
		if err := lock.Remove(name + fores.PatchExt); err == nil {
			con.Notef("Removed %s", lock.Join(name+fores.PatchExt))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	con.Notef("Installed %s in %s", console.Count(len(paths), "file"), folder)
	return nil
}
