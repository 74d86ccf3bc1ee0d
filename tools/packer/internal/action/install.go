package action

import (
	"context"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type installCommand struct {
	launch
	Folder    string `arg:"" help:"The game's folder for archives."`
	From      string `env:"BUILD_WORKING_DIRECTORY" help:"Where a relative folder starts."`
	Workspace string `env:"BUILD_WORKSPACE_DIRECTORY" help:"The workspace whose target this is."`
}

func (c *installCommand) Run(ctx context.Context, con *console.Console) error {
	p, err := c.load()
	if err != nil {
		return err
	}
	files, err := install.FilesNamed(p.archives)
	if err != nil {
		return err
	}
	folder := c.Folder
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(c.From, folder)
	}
	// The params file is named after the target. Two mods may both call theirs
	// //:install, and neither should remove the other's archives.
	outcomes, err := install.Copy(ctx, folder, files, c.Workspace+" "+c.Params)
	for _, outcome := range outcomes {
		con.Notef("%s: %s", filepath.Join(folder, outcome.Name), outcome.Action)
		if outcome.Kept != "" {
			con.Notef("what was there is kept as %s", filepath.Join(folder, outcome.Kept))
		}
	}
	return err
}
