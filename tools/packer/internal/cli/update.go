package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// updateCommands are the commands that ship and install releases.
type updateCommands struct {
	Publish publishCommand `cmd:"" group:"Update" help:"Add a release to a site, a folder for any static host."`
	Update  updateCommand  `cmd:"" group:"Update" help:"Bring an installed game to a release."`
	Patch   patchCommand   `cmd:"" group:"Update" help:"Append to a pack's patch what takes it to a newer pack."`
	Compact compactCommand `cmd:"" group:"Update" help:"Write a pack and its patch as one full pack."`
	Index   indexCommand   `cmd:"" group:"Update" help:"Write the index of a game's packs."`
}

type updateCommand struct {
	Install        string        `arg:"" help:"The game's writable folder."`
	Source         string        `arg:"" help:"The URL or folder of a site, or a plain folder with the new files."`
	Key            *string       `placeholder:"PUBLIC_KEY_FILE" help:"Take only releases signed with this minisign key, now and from now on."`
	Channel        string        `placeholder:"NAME" help:"Follow this channel, now and from now on (at first: release)."`
	With           []string      `placeholder:"PART" help:"Install an optional part, and keep it up to date. Can be repeated."`
	Without        []string      `placeholder:"PART" help:"Remove an optional part. Can be repeated."`
	DownloadOnly   bool          `help:"Fetch the release and change nothing yet. The next run puts it in place."`
	DryRun         bool          `help:"Change nothing, and tell how much there is to download."`
	JSON           bool          `help:"Print one JSON object a line, for a launcher."`
	Timeout        time.Duration `default:"30s" help:"How long the host may stay silent."`
	AllowDowngrade bool          `help:"Take a release whose number the install has passed."`
	BaseDir        string        `placeholder:"READ_ONLY_DIR" help:"A folder behind the writable one, on disk or inside an APK."`
	catalogFlags
}

func (*updateCommand) Help() string {
	return `Fetches only what is missing, and repairs what is damaged. It can be stopped at any moment and run again. A file in its way that no release had is moved to .packer-kept.

Exit codes: 3 if the host cannot be reached or is not whole yet, 4 if the release is not trusted, 5 if another writer is at work or the game is running, and 6 if there is not enough room.

Examples:

	packer update game https://example.com/game --key minisign.pub
	packer update game https://example.com/game --channel beta --with hd
	packer update game/data out
	packer update userdata out --base-dir 'game.apk!/assets'`
}

// updateFailures are the errors that a launcher can do something about.
var updateFailures = []struct {
	err  error
	code int
	kind string
}{
	{install.ErrUntrusted, 4, "untrusted"},
	{install.ErrLocked, 5, "locked"},
	{install.ErrInUse, 5, "in_use"},
	{install.ErrNoRoom, 6, "no_room"},
	{install.ErrUnavailable, 3, "unavailable"},
	{context.Canceled, exitInterrupted, "interrupted"},
}

func (c *updateCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	run := c.runForPeople
	if c.JSON {
		run = c.runForPrograms
	}
	options, err := c.options(work)
	if err == nil {
		err = run(ctx, con, options)
	}
	if err == nil {
		return nil
	}
	if errors.Is(err, install.ErrDowngrade) {
		err = fmt.Errorf("%w with --allow-downgrade", err)
	}
	kind := "failed"
	for _, failure := range updateFailures {
		if errors.Is(err, failure.err) {
			err, kind = exitError{failure.code, err}, failure.kind
			break
		}
	}
	if c.JSON {
		con.JSONLine(errorEvent{event{"error"}, kind, err.Error()})
	}
	return err
}

func (c *updateCommand) options(work formats.Work) (options install.Options, err error) {
	options = install.Options{
		Channel: c.Channel, With: c.With, Without: c.Without, AllowDowngrade: c.AllowDowngrade,
		DryRun: c.DryRun, DownloadOnly: c.DownloadOnly, Timeout: c.Timeout,
	}
	if c.Timeout <= 0 {
		return options, usagef("--timeout must be above zero, as in 30s")
	}
	// An empty --key, as from a variable that is not set, must not pass for none.
	if c.Key != nil {
		if options.Key, err = os.ReadFile(*c.Key); err != nil {
			return options, fmt.Errorf("--key takes the file of a public key: %w", err)
		}
	}
	options.PatchOptions, err = c.patchOptions(work)
	return options, err
}

func (c *updateCommand) dirs() install.Dirs {
	return install.Dirs{Install: c.Install, Base: c.BaseDir, Release: c.Source}
}

func (c *updateCommand) runForPeople(ctx context.Context, con *console.Console, options install.Options) error {
	var plan install.Plan
	var outcomes []install.Outcome
	err := con.Follow(c.Install, func(show func(done, total int64)) (err error) {
		options.Planned, options.Progress = func(p install.Plan) { plan = p }, show
		outcomes, err = install.UpdateWith(ctx, c.dirs(), options)
		return err
	})
	copied, written := totalsOf(outcomes)
	// Among thousands of files, the few that have changed would be lost.
	if len(outcomes) > longList {
		outcomes = slices.DeleteFunc(outcomes, func(o install.Outcome) bool { return o.Action == install.Unchanged })
	}
	if printOutcomes(con, outcomes...); err != nil {
		return err
	}
	for _, part := range plan.Parts {
		if !part.Wanted {
			con.Printf("not installed: the part %s, %s; to get it, pass --with %[1]s\n", part.Name, console.Size(part.Size))
		}
	}
	if plan.Product != "" {
		con.Printf("%s %d, channel %s: ", plan.Product, plan.Number, plan.Channel)
	}
	switch {
	case c.DryRun:
		con.Printf("%s to take from the release, %s of room needed; nothing was changed\n", console.Size(plan.Download), console.Size(plan.Disk))
	case c.DownloadOnly && len(plan.Changes) > 0:
		con.Printf("%s taken from the release; the next update puts it in place\n", console.Size(plan.Download))
	default:
		con.Printf("%s taken from the release, %s written\n", console.Size(copied), console.Size(written))
	}
	return nil
}

// longList is the number of files past which a command does not name them all.
const longList = 100

func totalsOf(outcomes []install.Outcome) (copied, written int64) {
	for _, outcome := range outcomes {
		copied, written = copied+outcome.Copied, written+outcome.Written
	}
	return copied, written
}
