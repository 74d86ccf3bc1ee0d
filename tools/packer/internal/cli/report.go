package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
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
	packs, err := report.Request{
		Paths: c.Archives, Since: c.Since, Manifest: c.File, Warnf: con.Warnf,
		OpenArchive: func(path string) (archive.Archive, error) { return openArchive(con, path, c.options()) },
	}.Open()
	if err != nil {
		return err
	}
	defer packs.Close()
	err = con.Track(work, "comparing", packs.ContentSize(), func(work formats.Work) error { return packs.Write(ctx, c.Out, work) })
	if err == nil {
		con.Notef("%s: %s", c.Out, console.Count(len(packs), "pack"))
	}
	return err
}
