package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type publishCommand struct {
	Dir      string   `arg:"" help:"The folder with the release's archives, and their index if the game has one."`
	Out      string   `short:"o" required:"" placeholder:"SITE" help:"The folder to write. A site that is there already is replaced."`
	Number   *int     `placeholder:"N" help:"The release's number (default: one more than the highest previous one)."`
	Previous []string `placeholder:"OLD_SITE" sep:"none" help:"A published release to make deltas from. Can be repeated."`
}

func (*publishCommand) Help() string {
	return `Upload the folder as it is, release.json and its signature last. Players run "packer update" on its URL.

Examples:

	packer publish out -o site1
	packer publish out -o site2 --previous site1
	minisign -S -m site2/release.json`
}

func (c *publishCommand) Run(ctx context.Context, con *console.Console, work formats.Work) (err error) {
	p := install.Publication{Previous: make([]install.Files, len(c.Previous))}
	if c.Number != nil {
		if p.Number = *c.Number; p.Number < 1 {
			return usagef("--number must be 1 or more")
		}
	}
	if p.Files, err = install.FilesIn(c.Dir); err != nil {
		return err
	}
	for i, dir := range c.Previous {
		if p.Previous[i], err = install.FilesIn(dir); err != nil {
			return fmt.Errorf("--previous takes the folder of a site: %w", err)
		}
	}
	var total int64
	for _, path := range p.Files {
		if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
	}
	var done install.Published
	err = con.Track(work, c.Out, total, func(work formats.Work) (err error) {
		done, err = install.Publish(ctx, c.Out, p, work)
		return err
	})
	if err != nil {
		return err
	}
	con.Printf("%s: release %d, %s, %s\n", console.Escape(c.Out), done.Number, console.Count(done.Archives, "archive"), console.Size(done.Size))
	for i, dir := range c.Previous {
		con.Printf("from %s: at most %s to download\n", console.Escape(dir), console.Size(done.Updates[i]))
	}
	return nil
}
