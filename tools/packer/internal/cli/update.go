package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/internal/scan"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// updateCommands are the commands that ship and install releases.
type updateCommands struct {
	Publish publishCommand `cmd:"" group:"Update" help:"Write a release as a folder for any static host."`
	Update  updateCommand  `cmd:"" group:"Update" help:"Bring an installed game to a release."`
	Patch   patchCommand   `cmd:"" group:"Update" help:"Append to a pack's patch what takes it to a newer pack."`
	Compact compactCommand `cmd:"" group:"Update" help:"Write a pack and its patch as one full pack."`
	Index   indexCommand   `cmd:"" group:"Update" help:"Write the index of a game's packs."`
}

type updateCommand struct {
	Install        string  `arg:"" help:"The game's writable folder."`
	Source         string  `arg:"" help:"The URL or folder of a published release, or a folder of archives."`
	Key            *string `placeholder:"PUBLIC_KEY_FILE" help:"Take only releases signed with this minisign key, now and from now on."`
	DryRun         bool    `help:"Change nothing, and tell how much there is to download."`
	AllowDowngrade bool    `help:"Take a release with a lower number than the installed one."`
	BaseDir        string  `placeholder:"READ_ONLY_DIR" help:"A folder behind the writable one, on disk or inside an APK."`
	catalogFlags
}

func (*updateCommand) Help() string {
	return `Fetches only what is missing, repairs what is damaged, and rebuilds the index. It can be stopped at any moment and run again.

Examples:

	packer update game/data https://example.com/game --key minisign.pub
	packer update game/data out
	packer update userdata out --base-dir 'game.apk!/assets'`
}

func (c *updateCommand) Run(ctx context.Context, con *console.Console, work formats.Work) (err error) {
	meter := console.Meter{Console: con}
	options := install.Options{AllowDowngrade: c.AllowDowngrade, DryRun: c.DryRun, Progress: meter.Show}
	if options.PatchOptions, err = c.patchOptions(work); err != nil {
		return err
	}
	dirs := install.Dirs{Install: c.Install, Base: c.BaseDir, Release: c.Source}
	if dirs.MayBeSwapped() && build.LastBuilt(c.Install).After(build.LastBuilt(c.Source)) {
		return fmt.Errorf(`%s holds a newer output of "packer build" than %s; name the game's folder first and the release second. If it is the game, delete %s`,
			c.Install, c.Source, filepath.Join(c.Install, scan.RecordFolder))
	}
	// An empty --key, as from a variable that is not set, must not pass for none.
	if c.Key != nil {
		if options.Key, err = os.ReadFile(*c.Key); err != nil {
			return fmt.Errorf("--key takes the file of a public key: %w", err)
		}
	}
	outcomes, err := install.UpdateWith(ctx, dirs, options)
	meter.Close()
	var copied, written int64
	for i := range outcomes {
		if copied, written = copied+outcomes[i].Copied, written+outcomes[i].Written; c.DryRun {
			outcomes[i].Written = 0
		}
	}
	printOutcomes(con, outcomes...)
	switch {
	case errors.Is(err, install.ErrDowngrade):
		return fmt.Errorf("%w with --allow-downgrade", err)
	case err != nil:
		return err
	case c.DryRun:
		con.Printf("%s to take from the release; nothing was changed\n", console.Size(copied))
	default:
		con.Printf("%s taken from the release, %s written\n", console.Size(copied), console.Size(written))
	}
	return nil
}
