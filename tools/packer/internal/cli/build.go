package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/pack"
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

// A job is a pack with its files.
type job struct {
	manifest.Pack
	files []formats.File
}

func (c *buildCommand) Run(ctx context.Context, con *console.Console) error {
	m, err := manifest.Load(c.File)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf(`%w; name the manifest with -f, or let "packer init" write one`, err)
	} else if err != nil {
		return err
	}
	jobs, err := c.plan(ctx, con, m)
	if err != nil {
		return err
	}
	if c.DryRun {
		return showPlan(con, jobs)
	}
	var batch outputBatch
	defer batch.discard()
	for _, j := range jobs {
		if err := batch.addPack(ctx, con, j, filepath.Join(c.Out, j.FileName())); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(jobs, func(j job) bool { return slices.Contains(m.Index, j.Name) }) {
		if err := batch.addIndex(con, m.Index, c.Out); err != nil {
			return err
		}
	}
	if err := batch.commit(ctx); err != nil {
		return err
	}
	batch.summarize(con)
	for _, out := range batch {
		warnOfPatch(con, out.Path)
	}
	return nil
}

// plan finds the files of every chosen pack before anything is written.
func (c *buildCommand) plan(ctx context.Context, con *console.Console, m *manifest.Manifest) ([]job, error) {
	packs, err := c.choose(m)
	if err != nil {
		return nil, err
	}
	checkout, err := c.checkout(m)
	if err != nil {
		return nil, err
	}
	jobs := make([]job, len(packs))
	var problems formats.Problems
	for i, p := range packs {
		found, err := pack.Scan(ctx, p, checkout, con.Threads)
		if err == nil {
			jobs[i].Pack = p
			jobs[i].files, err = pack.Select(p, found)
		}
		// A lone pack is checked as it is written, and need not pay twice.
		if err == nil && (c.DryRun || len(packs) > 1) {
			err = pack.Check(p, jobs[i].files, pack.Options{})
		}
		if err != nil {
			problems = append(problems, err)
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return jobs, problems.Err()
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

func (c *buildCommand) checkout(m *manifest.Manifest) (pack.Checkout, error) {
	checkout := pack.Checkout{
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

func showPlan(con *console.Console, jobs []job) error {
	for _, j := range jobs {
		for _, file := range j.files {
			con.Printf("%s -> %s:%s\n", console.Escape(filepath.ToSlash(filepath.Clean(file.Origin()))), j.FileName(), console.Escape(file.Path))
		}
	}
	return nil
}
