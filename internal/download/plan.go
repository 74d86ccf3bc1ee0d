// Package download gathers the files of a release in a staging folder, and proves
// each by SHA-256. It changes nothing that is installed.
//
// A [Plan] chooses one of three ways to each file that a player lacks:
//
//	copy    some file on this machine has the same bytes
//	delta   a chain of deltas leads to it, from what is installed or from nothing
//	ranges  the host sends what the installed file lacks of it, which may be all
//
// For a pack, the result is a new patch where that is smaller than a new base.
package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/site"
)

// ErrNoRoom marks an update that the disk cannot hold.
var ErrNoRoom = errors.New("not enough room")

// A Want is a file of the release.
type Want struct {
	site.File
	// IsPack is set if it may be kept as a base and a patch.
	IsPack bool
	Have   Have
	// From is where it lies, if the release is a plain folder and no site.
	From gamedir.Location
}

// A Job is what a plan is made from.
type Job struct {
	Wants []Want
	// Installed has all that can be drawn on, by ID.
	Installed map[content.Sum]gamedir.Location
	Host      fetch.Host
	Inventory *site.Inventory
	Staging   *disk.Staging
	// Free tells the room that is left on the disk.
	Free func() int64
	fores.PatchOptions
}

// A Plan says how each file is to be got, and what that takes. Making it writes nothing.
type Plan struct {
	// Entries are the wanted files that are not installed as they should be.
	Entries []*Entry
	// Download is the bytes to fetch, and Disk the most that are staged at any time.
	Download, Disk int64

	*Job
	versions map[content.Sum]site.Version
	deltas   []site.Delta
	// The rest is learnt while the plan runs, and goes into the next if some way fails.
	at          map[content.Sum]gamedir.Location
	spentDeltas map[content.Sum]bool
}

type way int

const (
	byCopy way = iota
	byDelta
	byRanges
)

// An Entry is the plan for one file.
type Entry struct {
	*Want
	// Result is set by [Plan.Run].
	Result *Result

	number int
	way    way
	// lacking is the bytes that a copy takes from its source.
	lacking int64
	ranges  *ranges
	// payloadsFailed and mismatched are set when the ways by ranges fail.
	payloadsFailed, mismatched bool
}

// staged names the entry's file in the staging folder, alike in every run.
func (e *Entry) staged() string { return e.ID().String() }

// NewPlan may fetch chunk lists and catalogs.
func NewPlan(ctx context.Context, job *Job) (*Plan, error) {
	p := &Plan{Job: job, versions: job.Inventory.Versions(), at: map[content.Sum]gamedir.Location{}, spentDeltas: map[content.Sum]bool{}}
	maps.Copy(p.at, job.Installed)
	for i := range job.Wants {
		e := &Entry{Want: &job.Wants[i], number: i, lacking: job.Wants[i].Size}
		isCurrent := e.Have.ID == e.ID() && (!e.IsPack || e.Have.Sound && !e.Have.TornPatch)
		if !isCurrent && e.From.Base != "" && e.Have.Sound {
			var err error
			if isCurrent, err = p.compareWithFolder(ctx, e); err != nil {
				return nil, err
			}
		}
		if !isCurrent {
			p.Entries = append(p.Entries, e)
		}
	}
	return p, p.choose(ctx)
}

// Results returns the staged files, by the names that they are for, once the plan has run.
func (p *Plan) Results() map[string]*Result {
	results := make(map[string]*Result, len(p.Entries))
	for _, e := range p.Entries {
		if e.Result.Staged != "" {
			results[e.Name] = e.Result
		}
	}
	return results
}

// CheckRoom returns an error that wraps [ErrNoRoom] if the plan does not fit.
func (p *Plan) CheckRoom() error {
	if free := p.Free(); p.Disk > free {
		const mebibyte = 1 << 20
		return fmt.Errorf("%w in %s: the update needs %.1f MiB, and %.1f MiB are free; free some and try again",
			ErrNoRoom, p.Staging.Dir.Join(""), float64(p.Disk)/mebibyte, float64(free)/mebibyte)
	}
	return nil
}

// choose finds the quickest ways that fit the disk, for the entries that have no result yet.
func (p *Plan) choose(ctx context.Context) error {
	staged := p.Staging.Sizes()
	var needed []*Entry
	isNeeded := map[content.Sum]bool{}
	for _, e := range p.Entries {
		id := e.ID()
		if _, isHere := p.at[id]; e.Result != nil {
			continue
		} else if e.way = byCopy; !isHere && e.From.Base == "" && !isNeeded[id] {
			needed, isNeeded[id] = append(needed, e), true
		}
	}
	// Looking into a file costs requests and time, so it is done only where it can change the choice.
	isPartlyHere := func(e *Entry) bool { return e.way == byRanges && (e.Have.Base != "" || staged[e.staged()] > 0) }
	deltas := slices.DeleteFunc(slices.Clone(p.Inventory.Deltas), func(d site.Delta) bool {
		return p.spentDeltas[d.SHA256] || d.Compressor != 0 && d.Compressor != delta.Compressor()
	})
	for {
		updates := slices.DeleteFunc(slices.Clone(deltas), func(d site.Delta) bool { return len(d.From) == 0 })
		p.route(updates, needed, staged)
		err := parallel.For(ctx, fetch.Connections(), len(needed), func(i int) (err error) {
			if e := needed[i]; e.ranges == nil && (isPartlyHere(e) || staged[e.staged()] == e.Size) {
				e.ranges, err = p.planRanges(ctx, e, staged[e.staged()])
			}
			return err
		})
		if err != nil {
			return err
		}
		if p.route(deltas, needed, staged); len(p.deltas) == 0 || p.CheckRoom() == nil {
			return nil
		}
		largest := slices.MaxFunc(p.deltas, func(a, b site.Delta) int { return cmp.Compare(a.Scratch+a.Size, b.Scratch+b.Size) })
		deltas = slices.DeleteFunc(deltas, func(d site.Delta) bool { return 2*(d.Scratch+d.Size) >= largest.Scratch+largest.Size })
	}
}
