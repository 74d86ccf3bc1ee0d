package install

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/download"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// A Plan tells what an update is going to do.
type Plan struct {
	// Product and Channel are empty and Number is 0 for a plain folder.
	Product string `json:"product"`
	Channel string `json:"channel"`
	Number  int    `json:"number"`
	// Download is the bytes to fetch. Disk is the free room that the update needs while it runs.
	Download int64 `json:"download"`
	Disk     int64 `json:"disk"`
	// Changes are the files that are to be [Added] or [Removed], or are [Outdated].
	Changes []Outcome `json:"changes"`
	Parts   []Part    `json:"parts"`
}

// A Part is some files of a release that a player gets only by asking for them.
type Part struct {
	Name string `json:"name"`
	// Size is that of its files, once they are installed.
	Size int64 `json:"size"`
	// Wanted tells whether it is installed after this update.
	Wanted bool `json:"wanted"`
}

func (u *update) planDownloads(ctx context.Context, s *survey) (*download.Plan, error) {
	r := s.release
	job := &download.Job{
		Wants: s.wants, Installed: map[content.Sum]gamedir.Location{}, Host: r.host, Inventory: r.Inventory,
		Staging: u.stagingOf(s.product), Free: func() int64 { return u.free(u.Install) }, PatchOptions: u.PatchOptions,
	}
	for _, name := range slices.Sorted(maps.Keys(s.found)) {
		// A damaged pack still has its contents, but should be the last choice.
		if f := s.found[name]; !f.ID.IsZero() && (f.Sound || job.Installed[f.ID].Base == "") {
			job.Installed[f.ID] = f.Location
		}
	}
	plan, err := download.NewPlan(ctx, job)
	if err != nil || r.host != nil || r.isCopy {
		return plan, err
	}
	return plan, checkArchives(ctx, plan)
}

// checkArchives checks those that come from a plain folder, since no sum vouches
// for them. Packs are checked as they are taken.
func checkArchives(ctx context.Context, plan *download.Plan) error {
	for _, e := range plan.Entries {
		if !e.IsPack {
			view, err := delta.OpenChecked(ctx, e.Name, e.From, plan.Threads)
			if err = cmp.Or(err, view.Close()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *survey) newPlan() Plan {
	l := &s.release.listing
	plan, sizes := Plan{Product: l.Product, Channel: l.Channel, Number: l.Number, Changes: []Outcome{}, Parts: []Part{}}, map[string]int64{}
	for _, f := range s.release.Files {
		if f.Part != "" {
			sizes[f.Part] += f.Size
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		plan.Parts = append(plan.Parts, Part{name, sizes[name], s.parts[name]})
	}
	return plan
}

func (s *survey) plan(downloads *download.Plan) Plan {
	plan, isFetched := s.newPlan(), map[string]bool{}
	plan.Download, plan.Disk = downloads.Download, downloads.Disk
	for _, e := range downloads.Entries {
		action := Outdated
		if isFetched[e.Name] = true; e.Have.Base == "" {
			action = Added
		}
		plan.Changes = append(plan.Changes, Outcome{Name: e.Name, Action: action})
	}
	for _, w := range s.wants {
		if w.Have.StalePatch && !isFetched[w.Name] {
			plan.Changes = append(plan.Changes, Outcome{Name: fores.PatchPath(w.Name), Action: Removed, Reason: outdatedPatch})
		}
	}
	plan.Changes = append(plan.Changes, s.dropped...)
	return plan
}

// planOfPending is the plan for a release that has arrived already.
func (s *survey) planOfPending(p *pending) Plan {
	plan := s.newPlan()
	for _, c := range p.Changes {
		if c.Action == Patched || c.Action == Replaced {
			c.Action, c.Reason = Outdated, ""
		}
		plan.Changes = append(plan.Changes, Outcome{Name: c.Name, Action: c.Action, Reason: c.Reason})
	}
	return plan
}
