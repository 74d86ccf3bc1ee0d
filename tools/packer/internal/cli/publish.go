package cli

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/parts"
)

type publishCommand struct {
	Dir        string   `arg:"" help:"The folder with all that players get."`
	Out        string   `short:"o" required:"" placeholder:"SITE" help:"The site to add the release to, or a new folder."`
	Product    string   `placeholder:"NAME" help:"The name of the game or the DLC. Later releases inherit it."`
	Channel    string   `placeholder:"NAME" help:"The channel to publish to, such as beta (default: release)."`
	Optional   []string `placeholder:"PART=PATTERN" sep:"none" xor:"parts" help:"Files that players get only by asking for the part. Can be repeated. Without it, files stay in the parts that they had."`
	NoOptional bool     `xor:"parts" help:"Have no optional parts any more."`
	Drop       []string `placeholder:"ARCHIVE" sep:"none" help:"An archive of the last release that players are to lose. Can be repeated."`
	Previous   []string `placeholder:"SITE_OR_URL" sep:"none" help:"A release to make deltas from, besides the site's own last one. Can be repeated."`
	Number     *int     `placeholder:"N" help:"The release's number (default: one more than the highest so far)."`
	Keep       int      `default:"3" placeholder:"N" help:"How many of the channel's releases keep their files in the site (default: ${default})."`
}

func (*publishCommand) Help() string {
	return `Upload the site's new files first, and then the signature and release.json. Players run "packer update" on its URL.

Examples:

	packer publish out -o site --product lighthouse
	packer publish out -o site --channel beta --optional hd=HD.zip
	packer publish out -o upload --previous https://example.com/game
	minisign -S -m site/release.json`
}

func (c *publishCommand) Run(ctx context.Context, con *console.Console, work formats.Work) (err error) {
	p := install.Publication{Product: c.Product, Channel: c.Channel, Previous: c.Previous, Drop: c.Drop, Keep: c.Keep}
	if c.Number != nil {
		p.Number = *c.Number
	}
	if c.Number != nil && p.Number < 1 || c.Keep < 1 {
		return usagef("--number and --keep must be 1 or more")
	}
	patterns := map[string][]string{}
	for _, option := range c.Optional {
		part, pattern, isPair := strings.Cut(option, "=")
		if patterns[part] = append(patterns[part], pattern); !isPair {
			return usagef("--optional takes a part and a pattern, as in hd=HD.zip, and not %q", option)
		}
	}
	if p.Files, err = install.FilesIn(c.Dir); err != nil {
		return err
	}
	if len(patterns) > 0 || c.NoOptional {
		if p.Optional, err = parts.Match(patterns, p.Files); err != nil {
			return err
		}
	}
	var total int64
	for _, path := range p.Files {
		if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
	}
	var summary install.Summary
	err = con.Track(work, c.Out, total, func(work formats.Work) (err error) {
		summary, err = install.Publish(ctx, c.Out, p, work)
		return err
	})
	if err == nil {
		c.print(con, summary)
	}
	return err
}

func (c *publishCommand) print(con *console.Console, s install.Summary) {
	list := func(verb string, names []string) {
		for _, name := range names[:min(len(names), longList)] {
			con.Printf("%s: %s\n", console.Escape(name), verb)
		}
		if len(names) > longList {
			con.Printf("and %d more %s\n", len(names)-longList, verb)
		}
	}
	list("added", s.Added)
	list("dropped", s.Dropped)
	con.Printf("%s: %s release %d, channel %s, %s, %s\n", console.Escape(c.Out), s.Product, s.Number, s.Channel, console.Count(s.Files, "file"), console.Size(s.Size))
	for _, part := range slices.Sorted(maps.Keys(s.Parts)) {
		con.Printf("of that, %s in the optional part %s\n", console.Size(s.Parts[part]), part)
	}
	con.Printf("a new player downloads %s\n", console.Size(s.Download))
	for _, from := range slices.Sorted(maps.Keys(s.Updates)) {
		con.Printf("from %s: at most %s to download\n", console.Escape(from), console.Size(s.Updates[from]))
	}
}
