package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/report"
)

type reportCommand struct {
	Archives []string `arg:"" name:"archive" help:"Archives, or folders of them."`
	Out      string   `short:"o" default:"report.html" placeholder:"FILE" help:"The page to write (default: ${default})."`
	File     string   `short:"f" placeholder:"FILE" help:"A manifest, to show each pack against its max_size."`
	Since    string   `placeholder:"DIR" help:"A folder with an earlier build, to show what grew."`
	readFlags
}

func (*reportCommand) Help() string {
	return `The page is one file that works offline: a map of stored bytes, totals by type, the largest files and duplicates across packs.

Examples:

	packer report out -f pak.yaml
	packer report out/Art.fores out/Data.fores --since shipped -o growth.html`
}

func (c *reportCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	// A slip such as "-o out/*.fores" would otherwise replace an archive.
	if extension := strings.ToLower(filepath.Ext(c.Out)); extension != ".html" && extension != ".htm" {
		return usagef("-o %q: end the name in .html", c.Out)
	}
	pairs, err := report.Find(c.Archives, c.Since)
	if err != nil {
		return err
	}
	budgets := &manifest.Manifest{}
	if c.File != "" {
		if budgets, err = manifest.Load(c.File); err != nil {
			return err
		}
	}
	packs := make([]report.Pack, len(pairs))
	for i, pair := range pairs {
		packs[i].Name = pair.Name
		if p, err := budgets.Pack(filepath.Base(pair.Now)); err == nil {
			packs[i].MaxSize = p.MaxSize
		}
		for j, opened := range []*archive.Archive{&packs[i].Archive, &packs[i].Earlier} {
			if path := []string{pair.Now, pair.Earlier}[j]; path != "" {
				if *opened, err = archive.Open(path, c.options()); err != nil {
					return err
				}
				defer (*opened).Close()
			}
		}
	}
	err = con.Track(work, "comparing", contentSize(packs), func(work formats.Work) error {
		return disk.Write(c.Out, func(out disk.File) error { return report.Write(ctx, out, packs, work) })
	})
	if err == nil {
		con.Notef("%s: %s", c.Out, console.Count(len(packs), "pack"))
	}
	return err
}

func contentSize(packs []report.Pack) (size int64) {
	for _, p := range packs {
		if p.Archive != nil {
			size += archive.TotalSize(p.Archive.Entries())
		}
	}
	return size
}
