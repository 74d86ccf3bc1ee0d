package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type buildCommand struct {
	Packs  []string `arg:"" optional:"" name:"pack" help:"The packs to build (default: all)."`
	File   string   `short:"f" default:"pak.yaml" placeholder:"FILE" help:"The manifest (default: ${default})."`
	Out    string   `short:"o" default:"out" placeholder:"DIR" help:"The folder for the archives (default: ${default})."`
	Source []string `sep:"none" placeholder:"DIR=PATH" help:"Take the files of the manifest's folder DIR from PATH, as a generated folder needs."`
	DryRun bool     `short:"n" help:"Write nothing; show which source goes to which path."`
}

func (*buildCommand) Help() string {
	return `An archive whose bytes would not change is left untouched. If any pack fails, none is replaced.

Examples:

	packer build
	packer build Textures Video -f assets/pak.yaml -o game/data
	packer build --source compiled=build/scripts --dry-run`
}

func (c *buildCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	m, err := manifest.Load(c.File)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf(`%w; name the manifest with -f, or let "packer init" write one`, err)
	} else if err != nil {
		return err
	}
	packs, err := c.choose(m)
	if err != nil {
		return err
	}
	checkout, err := c.checkout(m)
	if err != nil {
		return err
	}
	jobs, err := build.Plan(ctx, packs, checkout, work.Threads)
	if err != nil {
		return err
	}
	// A lone pack is checked as it is written, and need not pay twice.
	if c.DryRun || len(jobs) > 1 {
		var problems formats.Problems
		for _, job := range jobs {
			if err := job.Check(build.Options{}); err != nil {
				problems = append(problems, err)
			}
		}
		if err := problems.Err(); err != nil {
			return err
		}
	}
	if c.DryRun {
		return showPlan(con, jobs)
	}
	outputs, err := build.Run(ctx, jobs, m.Index, c.Out, watcher{con, build.Options{Work: work}})
	if err != nil {
		return err
	}
	c.summarize(con, outputs)
	for _, out := range outputs {
		warnOfPatch(con, filepath.Join(c.Out, out.Name))
	}
	return nil
}

func (c *buildCommand) summarize(con *console.Console, outputs []build.Output) {
	rows := [][]string{{"ARCHIVE", "FILES", "CONTENT", "SIZE", "RATIO"}}
	for _, out := range outputs {
		row := []string{filepath.Join(c.Out, out.Name), "-", "-", console.Size(out.Size), "-"}
		if out.Job != nil {
			content := formats.TotalSize(out.Job.Files)
			row[1], row[2], row[4] = strconv.Itoa(len(out.Job.Files)), console.Size(content), console.Percent(out.Size, content)
		}
		if out.Unchanged {
			row = append(row, "unchanged")
		}
		rows = append(rows, row)
	}
	con.Table("lrrrrl", rows)
}

func (c *buildCommand) choose(m *manifest.Manifest) ([]manifest.Pack, error) {
	chosen, all := map[string]bool{}, len(c.Packs) == 0
	for _, name := range c.Packs {
		if strings.EqualFold(name, "all") {
			all = true
			continue
		}
		p, err := m.Pack(name)
		if err != nil {
			return nil, err
		}
		chosen[p.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(m.Packs), func(p manifest.Pack) bool { return !all && !chosen[p.Name] }), nil
}

func (c *buildCommand) checkout(m *manifest.Manifest) (build.Checkout, error) {
	checkout := build.Checkout{
		Root:     filepath.Dir(m.Path),
		Supplied: map[string]string{},
		Ignore:   []string{m.Path, c.Out, filepath.Join(c.Out, fores.IndexName)},
	}
	var dirs []string
	for _, p := range m.Packs {
		// The output folder may be a source's own, and then cannot be skipped whole.
		checkout.Ignore = append(checkout.Ignore, filepath.Join(c.Out, p.FileName()))
		for _, source := range p.Sources {
			dirs = append(dirs, source.Dir)
		}
	}
	for _, assignment := range c.Source {
		typed, path, _ := strings.Cut(assignment, "=")
		dir, err := manifest.CleanDir(typed)
		if err != nil || path == "" {
			return checkout, usagef("--source %q: write DIR=PATH, with DIR as in the manifest", assignment)
		}
		if !slices.Contains(dirs, dir) {
			return checkout, usagef("--source: %s has no dir %q; %s", m.Path, dir, manifest.Suggest(dir, dirs))
		}
		checkout.Supplied[dir] = filepath.Clean(path)
	}
	return checkout, nil
}

func showPlan(con *console.Console, jobs []build.Job) error {
	for _, j := range jobs {
		for _, file := range j.Files {
			con.Printf("%s -> %s:%s\n", console.Escape(filepath.ToSlash(filepath.Clean(file.Origin()))), j.FileName(), console.Escape(file.Path))
		}
	}
	return nil
}
