package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type buildCommand struct {
	Packs  []string `arg:"" optional:"" name:"pack" help:"The packs to build (default: all)."`
	File   string   `short:"f" default:"pak.yaml" placeholder:"FILE" help:"The manifest (default: ${default})."`
	Out    string   `short:"o" default:"out" placeholder:"DIR" help:"The folder for the archives (default: ${default})."`
	Source []string `sep:"none" placeholder:"DIR=PATH" help:"Add the files at PATH to the manifest's folder DIR, which is generated or converted."`
	DryRun bool     `short:"n" help:"Write nothing; show which source goes to which path."`
}

func (*buildCommand) Help() string {
	return `Only what changed since the last build is packed again. If any pack fails, none is replaced. Archives that the manifest no longer makes are removed. Each manifest needs an output folder of its own.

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
	built, err := c.built(m)
	if err != nil {
		return err
	}
	checkout := build.NewCheckout(m, c.Out, built)
	plan, err := build.NewPlan(ctx, checkout, packs, work.Threads)
	if err != nil {
		return err
	}
	if c.DryRun {
		if err := plan.Check(ctx, work.Threads); err != nil {
			return err
		}
		if err := checkout.CheckOut(); err != nil {
			con.Warnf("a build would stop here: %v", err)
		}
		showPlan(con, plan.Jobs)
		return nil
	}
	result, err := plan.Run(ctx, watcher{con, build.Options{Work: work}})
	if err != nil {
		return err
	}
	c.summarize(con, result.Outputs)
	for _, removal := range result.Removed {
		note := fmt.Sprintf("removed %s, which %s no longer makes", removal.Path, m.Path)
		if removal.KeptAs != "" {
			note += "; in case it was edited, it is kept as " + removal.KeptAs
		}
		con.Notef("%s", note)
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

func (c *buildCommand) built(m *manifest.Manifest) ([]build.Built, error) {
	takesBuilt := map[string]bool{} // by the dir of each source
	for _, p := range m.Packs {
		for _, source := range p.Sources {
			takesBuilt[source.Dir] = takesBuilt[source.Dir] || source.TakesBuiltFiles()
		}
	}
	var built []build.Built
	for _, assignment := range c.Source {
		typed, path, _ := strings.Cut(assignment, "=")
		dir, err := manifest.CleanDir(typed)
		switch takes, isSource := takesBuilt[dir]; {
		case err != nil || path == "":
			return nil, usagef("--source %q: write DIR=PATH, with DIR as in the manifest", assignment)
		case !isSource:
			return nil, usagef("--source: %s has no dir %q; %s", m.Path, dir, manifest.Suggest(dir, slices.Sorted(maps.Keys(takesBuilt))))
		case !takes:
			return nil, usagef(`--source adds built files, and %s expects none in %q; set "generated: true" there`, m.Path, dir)
		}
		built = append(built, build.Built{Dir: dir, Path: filepath.Clean(path)})
	}
	return built, nil
}

func showPlan(con *console.Console, jobs []build.Job) {
	for _, j := range jobs {
		for _, file := range j.Files {
			con.Printf("%s -> %s:%s\n", console.Escape(filepath.ToSlash(filepath.Clean(file.Origin()))), j.FileName(), console.Escape(file.Path))
		}
	}
}
