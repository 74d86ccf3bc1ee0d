package cli

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/report"
)

type reportCommand struct {
	Archives  []string      `arg:"" name:"archive" help:"Archives, or folders of them."`
	Format    report.Format `enum:",html,markdown,json" default:"" placeholder:"FORMAT" help:"html, markdown or json (default: by the extension of -o, or html)."`
	Out       string        `short:"o" placeholder:"FILE" help:"The file to write (default: report.html, or standard output for Markdown and JSON)."`
	File      string        `short:"f" placeholder:"FILE" help:"A manifest, to show each pack against its max_size."`
	Since     string        `placeholder:"OLD" help:"The folder or an archive of an earlier build, to show what grew."`
	MaxGrowth growthLimit   `placeholder:"SIZE" help:"Write the report, and then fail if the packs together grew by more than this, such as \"5 MiB\"."`
	readFlags
}

func (*reportCommand) Help() string {
	return `The page is one file that works offline: a map of stored bytes, totals by type, the largest files and duplicates across packs. Markdown is a summary for a pull request.

Examples:

	packer report out -f pak.yaml
	packer report out/Art.fores out/Data.fores --since shipped -o growth.html
	packer report out --since main_out --format markdown --max-growth 5MiB`
}

// A growthLimit has no bytes if it is not set. Unlike a max_size, it can be 0.
type growthLimit struct{ bytes *int64 }

var zeroSize = regexp.MustCompile(`^0+ ?[A-Za-z]*$`)

// UnmarshalText is called by kong.
func (l *growthLimit) UnmarshalText(text []byte) error {
	if zeroSize.Match(text) {
		l.bytes = new(int64)
		return nil
	}
	bytes, err := manifest.ParseSize(string(text))
	if bytes > 0 { // and not "none"
		l.bytes = &bytes
	}
	return err
}

const standardOutput = "-"

// destination returns the format, and the path to write it to.
func (c *reportCommand) destination() (report.Format, string, error) {
	switch byName := report.FormatOf(c.Out); {
	case c.Out == "" && cmp.Or(c.Format, report.HTML) == report.HTML:
		return report.HTML, "report.html", nil
	case c.Out == "" || c.Out == standardOutput || c.Out == "/dev/stdout":
		return cmp.Or(c.Format, report.HTML), standardOutput, nil
	// A slip such as "-o out/*.fores" would otherwise replace an archive.
	case byName == "" && (c.Format == "" || report.IsArchive(c.Out)):
		return "", "", usagef("-o %q: end the name in .html, .md or .json", c.Out)
	case byName != "" && c.Format != "" && byName != c.Format:
		return "", "", usagef("-o %q is a name for %s; rename it, or remove --format", c.Out, byName)
	default:
		return cmp.Or(c.Format, byName), c.Out, nil
	}
}

func (c *reportCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	format, path, err := c.destination()
	if err != nil {
		return err
	}
	if c.MaxGrowth.bytes != nil && c.Since == "" {
		return usagef("--max-growth needs an earlier build to compare with; name it with --since")
	}
	r, err := report.Request{
		Paths: c.Archives, Since: c.Since, Manifest: c.File, Warnf: con.Warnf,
		OpenArchive: func(path string) (archive.Archive, error) { return openArchive(con, path, c.options()) },
	}.Open(ctx, work)
	if err != nil {
		return err
	}
	defer r.Close()
	r.MaxGrowth = c.MaxGrowth.bytes
	if path == standardOutput {
		err = r.Write(ctx, con.Out, format, work)
	} else if err = con.Track(work, "comparing", r.ContentSize(), func(work formats.Work) error { return r.WriteFile(ctx, path, format, work) }); err == nil {
		con.Notef("%s: %s", path, console.Count(len(r.Packs), "pack"))
	}
	// A reader that closes the pipe early must not turn the check green.
	if tooMuch := r.CheckGrowth(); tooMuch != nil && (err == nil || isClosedPipe(err)) {
		return fmt.Errorf("%w; see the report for what grew, or raise --max-growth", tooMuch)
	}
	return err
}
