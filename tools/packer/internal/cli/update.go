package cli

import (
	"context"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// updateCommands are the commands that ship and install releases.
type updateCommands struct {
	Patch   patchCommand   `cmd:"" group:"Update" help:"Append to a pack's patch what takes it to a newer pack."`
	Compact compactCommand `cmd:"" group:"Update" help:"Write a pack and its patch as one full pack."`
	Index   indexCommand   `cmd:"" group:"Update" help:"Write the index of a game's packs."`
	Update  updateCommand  `cmd:"" group:"Update" help:"Bring an installed game to a release."`
}

type updateCommand struct {
	InstallDir string `arg:"" help:"The game's writable folder."`
	ReleaseDir string `arg:"" help:"The folder with the new release's archives."`
	BaseDir    string `placeholder:"READ_ONLY_DIR" help:"A folder behind the writable one, on disk or inside an APK."`
	catalogFlags
}

func (*updateCommand) Help() string {
	return `Patches or replaces each archive, repairs what is damaged, and rebuilds the index. It can be stopped at any moment and run again.

Examples:

	packer update game/data out
	packer update userdata out --base-dir 'game.apk!/assets'`
}

func (c *updateCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	options, err := c.patchOptions(work)
	if err != nil {
		return err
	}
	outcomes, err := install.Update(ctx, install.Dirs{Install: c.InstallDir, Base: c.BaseDir, Release: c.ReleaseDir}, options)
	printOutcomes(con, outcomes...)
	if err != nil {
		return err
	}
	var copied, written int64
	for _, outcome := range outcomes {
		copied, written = copied+outcome.Copied, written+outcome.Written
	}
	con.Printf("%s taken from the release, %s written\n", console.Size(copied), console.Size(written))
	return nil
}
