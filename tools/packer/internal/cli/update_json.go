package cli

import (
	"context"
	"time"

	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// The lines of "packer update --json".
type (
	event struct {
		Event string `json:"event"`
	}
	planEvent struct {
		event
		install.Plan
	}
	progressEvent struct {
		event
		Done  int64 `json:"done"`
		Total int64 `json:"total"`
	}
	fileEvent struct {
		event
		install.Outcome
	}
	doneEvent struct {
		event
		Copied  int64 `json:"copied"`
		Written int64 `json:"written"`
	}
	errorEvent struct {
		event
		Kind    string `json:"kind"`
		Message string `json:"message"`
	}
)

func (c *updateCommand) runForPrograms(ctx context.Context, con *console.Console, options install.Options) error {
	const interval = 100 * time.Millisecond
	var next time.Time
	last := progressEvent{Done: -1}
	options.Planned = func(plan install.Plan) { con.JSONLine(planEvent{event{"plan"}, plan}) }
	options.Progress = func(done, total int64) {
		if now := time.Now(); done != last.Done && (done == total || now.After(next)) {
			last, next = progressEvent{event{"progress"}, done, total}, now.Add(interval)
			con.JSONLine(last)
		}
	}
	outcomes, err := install.UpdateWith(ctx, c.dirs(), options)
	if c.DryRun { // the plan has them
		outcomes = nil
	}
	for _, outcome := range outcomes {
		con.JSONLine(fileEvent{event{"file"}, outcome})
	}
	if err == nil {
		copied, written := totalsOf(outcomes)
		con.JSONLine(doneEvent{event{"done"}, copied, written})
	}
	return err
}
