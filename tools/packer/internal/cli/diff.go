package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/tools/packer/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/compare"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/scan"
)

type diffCommand struct {
	Old  string `arg:"" help:"An archive or a folder."`
	New  string `arg:"" help:"An archive or a folder."`
	JSON bool   `help:"Print JSON."`
	archive.Options
}

func (*diffCommand) Help() string {
	return `Compares paths and contents, not times or compression. Exits with 0 if they are equal, 1 if not, and 2 on any trouble.

Examples:

	packer diff shipped/Art.fores out/Art.fores
	packer diff Textures.vfs textures --json`
}

// A side is one of the two things compared.
type side struct {
	entries []archive.Entry
	archive archive.Archive // nil for a folder
}

type diffResult struct {
	Changes   []listedChange `json:"changes"`
	PatchSize *int64         `json:"patch_size,omitzero"`
}

type listedChange struct {
	Kind    compare.Kind `json:"kind"`
	Path    string       `json:"path"`
	OldPath string       `json:"old_path,omitzero"`
	OldSize *int64       `json:"old_size,omitzero"`
	NewSize *int64       `json:"new_size,omitzero"`
}

func (c *diffCommand) Run(ctx context.Context, con *console.Console) error {
	differs, err := c.diff(ctx, con)
	if err == nil {
		err = con.Out.Flush()
	}
	switch {
	case err != nil:
		return exitError{exitUsage, err}
	case differs:
		return exitError{code: exitFailure}
	}
	return nil
}

func (c *diffCommand) diff(ctx context.Context, con *console.Console) (bool, error) {
	var sides [2]side
	for i, path := range []string{c.Old, c.New} {
		var err error
		if sides[i], err = c.open(ctx, con, path); err != nil {
			return false, err
		}
		if sides[i].archive != nil {
			defer sides[i].archive.Close()
		}
	}
	var changes []compare.Change
	err := con.Track("comparing", archive.TotalSize(sides[1].entries), func(work formats.Work) (err error) {
		changes, err = compare.Entries(ctx, sides[0].entries, sides[1].entries, work)
		return err
	})
	if err != nil {
		return false, fmt.Errorf("comparing %s with %s: %w", c.Old, c.New, err)
	}
	result := diffResult{Changes: listChanges(changes)}
	if result.PatchSize, err = patchSize(ctx, con, sides[0], sides[1], len(changes) > 0); err != nil {
		return false, fmt.Errorf("planning a patch from %s to %s: %w", c.Old, c.New, err)
	}
	if c.JSON {
		return len(changes) > 0, con.JSON(result)
	}
	result.print(con)
	return len(changes) > 0, nil
}

func (c *diffCommand) open(ctx context.Context, con *console.Console, path string) (side, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		a, err := openArchive(con, path, c.Options)
		if err != nil {
			return side{}, err
		}
		return side{a.Entries(), a}, nil
	}
	// The other side may be an archive of this folder that lies inside it.
	files, err := scan.Tree(ctx, filepath.Clean(path), scan.Options{Ignore: []string{c.Old, c.New}, Threads: con.Threads})
	entries := make([]archive.Entry, len(files))
	for i := range files {
		entries[i].File = files[i]
	}
	return side{entries: entries}, err
}

func listChanges(changes []compare.Change) []listedChange {
	listed := make([]listedChange, len(changes))
	for i, change := range changes {
		listed[i] = listedChange{Kind: change.Kind, Path: console.JSONPath(change.Path())}
		if change.Old != nil {
			listed[i].OldSize = &change.Old.Size
		}
		if change.New != nil {
			listed[i].NewSize = &change.New.Size
		}
		if change.Kind == compare.Renamed {
			listed[i].OldPath = console.JSONPath(change.Old.Path)
		}
	}
	return listed
}

func (r diffResult) print(con *console.Console) {
	if len(r.Changes) == 0 {
		return
	}
	var rows [][]string
	counts := map[compare.Kind]int{}
	for _, change := range r.Changes {
		var size string
		path := change.Path
		switch change.Kind {
		case compare.Added:
			size = console.Size(*change.NewSize)
		case compare.Removed:
			size = console.Size(*change.OldSize)
		case compare.Changed:
			size = console.Size(*change.OldSize) + " -> " + console.Size(*change.NewSize)
		case compare.Renamed:
			size, path = console.Size(*change.NewSize), change.OldPath+" -> "+path
		}
		rows = append(rows, []string{string(change.Kind), size, path})
		counts[change.Kind]++
	}
	con.Table("lrl", rows)
	var totals []string
	for _, kind := range []compare.Kind{compare.Added, compare.Removed, compare.Changed, compare.Renamed} {
		totals = append(totals, fmt.Sprintf("%d %s", counts[kind], kind))
	}
	con.Printf("%s", strings.Join(totals, ", "))
	if r.PatchSize != nil {
		con.Printf("; a patch would take %s", console.Size(*r.PatchSize))
	}
	con.Printf("\n")
}
