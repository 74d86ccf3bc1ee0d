package build

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"github.com/rules-pak/rules_pak/formats"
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
	var problems formats.Problems
	for i, p := range packs {
		found, err := checkout.Scan(ctx, p, threads)
		if err == nil {
			plan.Jobs[i].Pack = p
			plan.Jobs[i].Files, err = Select(p, found)
		}
		if err != nil {
			problems = append(problems, err)
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return plan, problems.Err()
}

// Check returns the errors that [Plan.Run] would give, as far as they can be known
// without writing the archives.
func (p *Plan) Check(ctx context.Context, threads int) error {
	var problems formats.Problems
	for _, job := range p.Jobs {
		if err := cmp.Or(job.Check(Options{}), job.CheckPath(p.pathOf(job.FileName())), Blame(job.Pack, findPointers(ctx, job.Files, threads))); err != nil {
			problems = append(problems, err)
		}
	}
	return problems.Err()
}

func (p *Plan) pathOf(name string) string { return filepath.Join(p.checkout.Out, name) }
