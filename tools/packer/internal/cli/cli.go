// Package cli is the packer's command line. Each command is a struct that kong
// fills in, with a Run method.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/internal/version"
	"github.com/rules-pak/rules_pak/tools/packer/internal/action"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type commands struct {
	Jobs    int              `short:"j" placeholder:"N" help:"Use N threads (default: one for each CPU). The result is the same for any N."`
	Version kong.VersionFlag `help:"Print the version."`

	Init    initCommand    `cmd:"" group:"Write" help:"Write a manifest and a BUILD file for a folder of assets."`
	Build   buildCommand   `cmd:"" group:"Write" help:"Build the packs of a manifest."`
	Create  createCommand  `cmd:"" group:"Write" help:"Pack one folder, without a manifest."`
	Convert convertCommand `cmd:"" group:"Write" help:"Convert between .vfs, .fores and .zip."`

	List    listCommand    `cmd:"" group:"Read" help:"List the files of an archive."`
	Info    infoCommand    `cmd:"" group:"Read" help:"Sum up an archive."`
	Cat     catCommand     `cmd:"" group:"Read" help:"Print one file of an archive."`
	Extract extractCommand `cmd:"" group:"Read" help:"Write the files of an archive into a folder."`
	Verify  verifyCommand  `cmd:"" group:"Read" help:"Check archives for damage."`
	Diff    diffCommand    `cmd:"" group:"Read" help:"Compare two archives or folders."`
	Report  reportCommand  `cmd:"" group:"Read" help:"Show what is in a build, as one HTML page."`

	Update updateCommands `embed:""`

	C strictCommand `cmd:"" group:"As pkutil" help:"Create an archive; a bad name is an error."`
	F forceCommand  `cmd:"" group:"As pkutil" help:"Create an archive; a bad name is a warning."`
	L listCommand   `cmd:"" group:"As pkutil" help:"List an archive."`

	Completion completionCommand `cmd:"" help:"Print a shell's completion script."`
	Complete   completeCommand   `cmd:"" hidden:"" passthrough:""`
	Action     action.Commands   `cmd:"" hidden:"" help:"What the Bazel rules run."`
}

// Validate is called by kong.
func (c *commands) Validate() error {
	const maxJobs = 1024
	if c.Jobs < 0 || c.Jobs > maxJobs {
		return fmt.Errorf("-j must be from 1 to %d", maxJobs)
	}
	return nil
}

const description = `Builds byte-reproducible ZIP, .vfs (Pathologic) and .fores (FOnline) archives, and reads, compares, publishes and updates them.

Examples:

	packer init assets
	packer build -f assets/pak.yaml
	packer extract Textures.vfs textures`

// The exit codes.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// An exitError ends the command with a code other than [exitFailure], and in
// silence if it wraps no error.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }
func (e exitError) Unwrap() error { return e.err }

// usagef returns an error for a command line that makes no sense.
func usagef(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

// Main runs the command line of the process and returns its exit code.
func Main() int {
	tuneRuntime()
	ctx, stop := interruptible()
	defer stop()
	con := console.New(os.Stdout, os.Stderr)
	err := run(ctx, con, os.Args[1:])
	if flushErr := con.Out.Flush(); err == nil {
		err = flushErr
	}
	var exit exitError
	hasCode := errors.As(err, &exit)
	switch {
	case err == nil || isClosedPipe(err):
		return 0
	case errors.Is(err, context.Canceled):
		con.Error(errors.New("interrupted"))
		return exitInterrupted
	case !hasCode:
		exit = exitError{exitFailure, err}
	}
	if exit.err != nil {
		con.Error(err)
	}
	return exit.code
}

func run(ctx context.Context, con *console.Console, args []string) error {
	var root commands
	answered := false // by --help or --version
	parser, err := kong.New(&root,
		kong.Name("packer"), kong.Description(description), kong.Vars{"version": "packer " + version.Version, "formats": strings.Join(archive.Names(""), ",")},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		kong.Writers(os.Stdout, os.Stderr), kong.Exit(func(int) { answered = true }),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(con))
	if err != nil {
		return err
	}
	if len(args) == 0 {
		parser.Stdout = os.Stderr
		_, _ = parser.Parse([]string{"--help"})
		return exitError{code: exitUsage}
	}
	parsed, err := parser.Parse(args)
	if answered {
		return nil
	}
	if parseErr := (*kong.ParseError)(nil); errors.As(err, &parseErr) && parseErr.Context.Selected() != nil {
		return usagef(`%w; see "packer %s --help"`, err, parseErr.Context.Selected().Path())
	} else if err != nil {
		return usagef(`%w; see "packer --help"`, err)
	}
	return parsed.Run(formats.Work{Threads: threadsWithinLimits(root.Jobs)})
}
