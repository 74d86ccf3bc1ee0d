package action

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/atomicfile"
	"github.com/rules-pak/rules_pak/internal/locked"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type installCommand struct {
	launch
	Folder string `arg:"" help:"The game's folder for archives."`
	From   string `env:"BUILD_WORKING_DIRECTORY" help:"Where a relative folder starts."`
}

func (c *installCommand) Run(con *console.Console) error {
	p, err := c.load()
	if err != nil {
		return err
	}
	folder := c.Folder
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(c.From, folder)
	}
	return installFiles(con, folder, p.archives)
}

// installFiles replaces nothing until all copies are whole.
func installFiles(con *console.Console, folder string, paths []string) error {
	if _, err := byFileName(paths); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	lock, err := locked.Open(folder)
	if err != nil {
		return err
	}
	defer lock.Close()

	copies := make([]atomicfile.Staged, len(paths))
	for i, path := range paths {
		if copies[i], err = stageCopy(path, filepath.Join(folder, filepath.Base(path))); err != nil {
			return err
		}
		defer copies[i].Discard()
	}
	for _, file := range copies {
		if err := file.Commit(); err != nil {
			return err
		}
		if filepath.Ext(file.Path) != fores.Ext {
			continue
		}
		// Even a patch that still binds would hide what was just built.
		patch := fores.PatchPath(file.Path)
		if err := os.Remove(patch); err == nil {
			con.Notef("Removed %s", patch)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	con.Notef("Installed %s in %s", console.Count(len(paths), "file"), folder)
	return nil
}

func stageCopy(from, to string) (atomicfile.Staged, error) {
	in, err := os.Open(from)
	if err != nil {
		return atomicfile.Staged{}, err
	}
	defer in.Close()
	return atomicfile.Stage(to, func(out *os.File) error {
		_, err := io.Copy(out, in)
		return err
	})
}
