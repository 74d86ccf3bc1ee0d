package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/extract"
)

type extractCommand struct {
	Archive   string   `arg:"" help:"The archive to read."`
	Dir       string   `arg:"" help:"The folder to write into."`
	Patterns  []string `arg:"" optional:"" name:"pattern" help:"Extract only what matches, as a manifest's include does."`
	Exclude   []string `short:"x" sep:"none" placeholder:"PATTERN" help:"Leave out what matches."`
	Overwrite bool     `help:"Replace files that exist."`
	readFlags
}

func (*extractCommand) Help() string {
	return `Nothing is put in place unless every chosen file can be.

Examples:

	packer extract Textures.vfs textures
	packer extract Art.fores art '*.png' ui/icons --overwrite`
}

func (c *extractCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	include, err := parsePatterns(c.Patterns)
	if err != nil {
		return err
	}
	exclude, err := parsePatterns(c.Exclude)
	if err != nil {
		return err
	}
	a, err := openArchive(con, c.Archive, c.options())
	if err != nil {
		return err
	}
	defer a.Close()
	entries := a.Entries()
	if unmatched := include.Unmatched(archive.Files(entries)); len(unmatched) > 0 {
		return fmt.Errorf(`nothing in %s matches %q; "packer list" shows what it has`, c.Archive, c.Patterns[unmatched[0]])
	}
	entries = slices.DeleteFunc(entries, func(entry archive.Entry) bool {
		return len(include) > 0 && !include.Match(entry.Path) || exclude.Match(entry.Path)
	})
	files := archive.Files(entries)
	size := formats.TotalSize(files)
	err = con.Track(work, c.Archive, size, func(work formats.Work) error {
		return extract.To(ctx, c.Dir, entries, extract.Options{Overwrite: c.Overwrite, Work: work})
	})
	if err != nil {
		return fmt.Errorf("%s: %w", c.Archive, err)
	}
	noteWritten(con, c.Dir, files, size)
	return nil
}

func parsePatterns(typed []string) (manifest.Patterns, error) {
	clean := make([]string, len(typed))
	for i := range typed {
		var err error
		if clean[i], err = manifest.CleanPattern(typed[i]); err != nil {
			return nil, usagef("%w", err)
		}
	}
	return manifest.NewPatterns(clean), nil
}
