package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/scan"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// A Plan is some packs of a manifest, with their files.
type Plan struct {
	Jobs []Job

	checkout *Checkout
	scanned  time.Time // just before the first file was looked at
}

// NewPlan finds the files of every pack, and writes nothing.
func NewPlan(ctx context.Context, checkout *Checkout, packs []manifest.Pack, threads int) (*Plan, error) {
	plan := &Plan{make([]Job, len(packs)), checkout, time.Now()}
	finder := &planner{checkout: checkout, threads: threads, jobs: map[string]*Job{}, bases: map[string]Base{}}
	for i, p := range packs {
		if job := finder.job(ctx, p); job != nil {
			plan.Jobs[i] = *job
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return plan, finder.problems.Err()
}

// A planner finds the files of each pack once, however many packs have it as their base.
type planner struct {
	checkout *Checkout
	threads  int
	jobs     map[string]*Job // by name, and nil for a pack that failed
	bases    map[string]Base // of those jobs that have a layer
	problems formats.Problems
}

var errBaseFailed = errors.New("its base has failed")

// job returns nil if the pack, or one beneath it, has added to the problems.
func (pl *planner) job(ctx context.Context, p manifest.Pack) *Job {
	job, isKnown := pl.jobs[p.Name]
	if isKnown {
		return job
	}
	if files, err := pl.files(ctx, p); err == nil {
		job = &Job{p, files}
	} else if !errors.Is(err, errBaseFailed) {
		pl.problems = append(pl.problems, err)
	}
	pl.jobs[p.Name] = job
	return job
}

func (pl *planner) files(ctx context.Context, p manifest.Pack) ([]formats.File, error) {
	found, err := pl.checkout.Scan(ctx, p, pl.threads)
	if err != nil {
		return nil, err
	}
	files, err := Select(p, found)
	if err != nil {
		return nil, err
	}
	var bases []Base
	for _, base := range p.Bases {
		if base.IsPack {
			below := pl.job(ctx, pl.checkout.Manifest.BasePack(base))
			if below == nil {
				return nil, errBaseFailed
			}
			if pl.bases[below.Name] == nil {
				pl.bases[below.Name] = newPlannedBase(*below)
			}
			bases = append(bases, pl.bases[below.Name])
			continue
		}
		opened, err := pl.checkout.openBase(base.Path)
		if err != nil {
			return nil, Blame(p, base.At.Errorf("base: %w", err))
		}
		defer opened.Close()
		bases = append(bases, opened)
	}
	return LeaveOutBases(ctx, p, files, bases, pl.threads)
}

// openBase opens the archive at a path from the manifest, through its patch if it has one.
func (c *Checkout) openBase(slashPath string) (archive.Archive, error) {
	path := filepath.Join(c.root(), slashPath)
	for name := range c.outputs {
		if strings.EqualFold(name, filepath.Base(path)) && disk.SameFile(path, filepath.Join(c.Out, name)) {
			return nil, fmt.Errorf("a build replaces %s; to mean the pack, write its name, and otherwise keep a copy of the archive elsewhere or build into another folder", path)
		}
	}
	opened, err := archive.Open(path, archive.Options{})
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; write the name of a pack, or the path of an archive from the manifest's folder", err)
	}
	return opened, err
}

// Check returns the errors that [Plan.Run] would give, as far as they can be known
// without writing the archives.
func (p *Plan) Check(ctx context.Context, threads int) error {
	var problems formats.Problems
	for _, job := range p.Jobs {
		if err := cmp.Or(job.Check(Options{}), job.CheckPath(p.pathOf(job.FileName())), Blame(job.Pack, scan.FindPointers(ctx, job.Files, threads))); err != nil {
			problems = append(problems, err)
		}
	}
	return problems.Err()
}

func (p *Plan) pathOf(name string) string { return filepath.Join(p.checkout.Out, name) }
