package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type patchCommand struct {
	Base    string `arg:"" help:"The pack as it was shipped."`
	Target  string `arg:"" help:"The full pack to arrive at."`
	Out     string `short:"o" placeholder:"PATCH" help:"The patch to append to (default: the one beside the base)."`
	NoPatch bool   `help:"Read the target without the patch beside it."`
	catalogFlags
}

func (*patchCommand) Help() string {
	return `A patch fits only the very bytes of its base, so give the shipped file and not a rebuilt one. If the pair holds the target's files already, nothing is written.

Examples:

	packer patch shipped/Art.fores out/Art.fores
	packer patch 'game.apk!/assets/Art.fores' out/Art.fores -o data/Art.patch.fores`
}

func (c *patchCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	options, err := c.patchOptions(work)
	if err != nil {
		return err
	}
	if err := checkIsPack(c.Base); err != nil {
		return err
	}
	target, err := archive.OpenPair(c.Target, archive.Options{NoPatch: c.NoPatch})
	if err != nil {
		return err
	}
	defer target.Close()
	outcome, err := install.Patch(ctx, c.Base, cmp.Or(c.Out, fores.PatchPath(c.Base)), target.Reader, options)
	if err != nil {
		return fmt.Errorf("patching %s to %s: %w", c.Base, c.Target, err)
	}
	printOutcomes(con, outcome)
	return nil
}

// catalogFlags belong to the commands that copy payloads as they are encoded.
type catalogFlags struct {
	Level int `default:"6" placeholder:"0-9" help:"How hard to compress a new catalog or index; 0 stores (default: ${default})."`
}

func (f catalogFlags) compression() (fores.Compression, error) {
	compression := fores.DefaultCompression()
	if compression.Level = f.Level; f.Level < 0 || f.Level > 9 {
		return compression, usagef("--level must be from 0 to 9")
	}
	return compression, nil
}

func (f catalogFlags) patchOptions(work formats.Work) (fores.PatchOptions, error) {
	compression, err := f.compression()
	return fores.PatchOptions{Compression: compression, Threads: work.Threads}, err
}

func printOutcomes(con *console.Console, outcomes ...install.Outcome) {
	for _, outcome := range outcomes {
		con.Printf("%s: %s", console.Escape(outcome.Name), outcome.Action)
		if outcome.Written > 0 {
			con.Printf(", %s written", console.Size(outcome.Written))
		}
		if outcome.Reason != "" {
			con.Printf(" (%s)", console.Escape(outcome.Reason))
		}
		if outcome.Kept != "" {
			con.Printf("; what was there is no file of a release, and is kept as %s", console.Escape(outcome.Kept))
		}
		con.Printf("\n")
	}
}
