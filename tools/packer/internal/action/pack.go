package action

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/tools/internal/buildfile"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
)

// archiveCommand is the action that reads a pack's files. Bazel runs it as a
// persistent worker where it may, which needs no sandbox with a link to each file.
// A worker's command line is the same for all its actions, so the params say the rest.
type archiveCommand struct {
	Worker bool   `name:"persistent_worker" help:"Take the params of any number of actions from Bazel."`
	Params string `arg:"" optional:"" help:"The params file, after an @."`
}

func (c *archiveCommand) Run(ctx context.Context, work formats.Work) error {
	if c.Worker {
		return serve(ctx, os.Stdin, os.Stdout, func(text string) error { return runStep(ctx, text, work) })
	}
	text, err := os.ReadFile(strings.TrimPrefix(c.Params, "@"))
	if err != nil {
		return err
	}
	return runStep(ctx, string(text), work)
}

// A step is one action on a pack.
type step struct {
	*params
	pack manifest.Pack
	work formats.Work
}

// checkCall holds what BUILD says of one pack to its settings. The action that reads
// the manifest cannot, as it serves all packs and each can have a select() of its own.
func checkCall(pack manifest.Pack, p *params) error {
	if p.hasManifest() {
		if err := buildfile.Agree(pack, buildfile.Written{Base: p.base, Folders: p.plain, Exclude: p.exclude, Selected: p.selected}); err != nil {
			return err
		}
	}
	return checkUnseen(pack, &params{base: p.base, inputs: p.hidden})
}

// runStep does what the text of a params file says.
func runStep(ctx context.Context, text string, work formats.Work) error {
	p, err := parseParams(text)
	if err != nil {
		return err
	}
	settings, err := only("settings", p.settings)
	if err != nil {
		return err
	}
	pack, err := readSettings(settings)
	if err != nil {
		return err
	}
	if err := checkCall(pack, p); err != nil {
		return err
	}
	switch s := (step{p, pack, work}); p.step {
	case "pack":
		return s.packWhole(ctx)
	case "shard":
		return s.packShard(ctx)
	case "link":
		return s.link(ctx)
	}
	return fmt.Errorf("there is no step %q; register a packer of the same version as the rules", p.step)
}

func (s step) packWhole(ctx context.Context) error {
	supplied, err := find(ctx, s.pack, s.params, s.work.Threads)
	if err != nil {
		return err
	}
	return s.writeArchive(ctx, supplied, build.Options{Work: s.work})
}

// writeArchive is where a pack ends, sharded or not, so both give the same
// bytes and the same errors.
func (s step) writeArchive(ctx context.Context, supplied supply, options build.Options) error {
	if s.hasManifest() {
		if err := supplied.checkBuilt(s.pack, s.attribute); err != nil {
			return err
		}
	}
	files, err := build.Select(s.pack, supplied.found)
	if err == nil {
		files, err = s.leaveOutBases(ctx, files)
	}
	if err == nil {
		_, err = build.Job{Pack: s.pack, Files: files}.Write(ctx, s.output, options)
	}
	return err
}
