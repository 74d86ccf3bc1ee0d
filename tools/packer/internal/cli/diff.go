package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/compare"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type diffCommand struct {
	Old  string `arg:"" help:"An archive or a folder."`
	New  string `arg:"" help:"An archive or a folder."`
	JSON bool   `help:"Print JSON."`
	readFlags
}

func (*diffCommand) Help() string {
	return `Compares paths and contents, not times or compression. Between two folders, it looks inside their archives. Exits with 0 if they are equal, 1 if not, and 2 on any trouble.

Examples:

	packer diff shipped/Art.fores out/Art.fores
	packer diff shipped out
	packer diff Textures.vfs textures --json`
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

func (c *diffCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	differs, err := c.diff(ctx, con, work)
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

func (c *diffCommand) diff(ctx context.Context, con *console.Console, work formats.Work) (bool, error) {
	opener := compare.Opener{
		OpenArchive: func(path string) (archive.Archive, error) { return openArchive(con, path, c.options()) },
		Warnf:       con.Warnf, Threads: work.Threads,
	}
	defer opener.Close()
	sides, err := opener.Open(ctx, [2]string{c.Old, c.New})
	if err != nil {
		return false, err
	}
	var changes []compare.Change
	err = con.Track(work, "comparing", sides[1].Size, func(work formats.Work) (err error) {
		changes, err = compare.Sides(ctx, sides[0], sides[1], work)
		return err
	})
	if err != nil {
		return false, fmt.Errorf("comparing %s with %s: %w", c.Old, c.New, err)
	}
	// The changes are worth printing even if this fails.
	patchSize, patchErr := compare.SizeOfPatch(ctx, sides[0], sides[1], changes, work)
	if patchErr != nil {
		patchErr = fmt.Errorf("planning a patch from %s to %s: %w", c.Old, c.New, patchErr)
	}
	result := diffResult{listChanges(changes), patchSize}
	if c.JSON {
		err = con.JSON(result)
	} else {
		result.print(con)
	}
	return len(changes) > 0, errors.Join(err, patchErr)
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
