package publish

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/site"
)

// mostSteps is the number of releases whose deltas a site carries forward.
const mostSteps = 64

// pruneDeltas drops the deltas that no player would take, and brings the others to this site.
func (p *publisher) pruneDeltas(ctx context.Context) error {
	// The budget of a version is what its holder would pay in downloads without deltas, less the deltas from there on.
	budgets := map[content.Sum]int64{}
	for _, f := range p.files {
		budgets[f.ID()] = f.Price()
	}
	bundles := map[content.Sum]bool{}
	for _, d := range site.Route(p.inventory.Deltas, hasNothing, budgets) {
		bundles[d.SHA256] = true
	}
	var kept []site.Delta
	numbers := map[int]bool{}
	for _, d := range slices.Backward(p.inventory.Deltas) {
		budget := -d.Price()
		for _, id := range d.To {
			budget += budgets[id]
		}
		// A player who takes some parts only, or has some files, may gain by a bundle that others do not.
		isUseful := bundles[d.SHA256] || d.Number == p.Number || len(d.From) > 0 && (numbers[d.Number] || len(numbers) < mostSteps)
		if budget <= 0 || !isUseful || len(kept) == site.MaxDeltas {
			continue
		}
		kept, numbers[d.Number] = append(kept, d), true
		for _, id := range d.From {
			budgets[id] = max(budgets[id], min(budget, p.past[id].Price()*2))
		}
	}
	slices.Reverse(kept)
	isLost := make([]bool, len(kept))
	err := parallel.For(ctx, fetch.Connections(), len(kept), func(i int) (err error) {
		if p.store.path(kept[i].Blob) == "" {
			err = p.carry(ctx, kept[i].Blob)
		}
		// Players can do without it.
		if isLost[i] = errors.Is(err, fs.ErrNotExist) || errors.Is(err, fetch.ErrMismatch); isLost[i] {
			return nil
		}
		return err
	})
	p.inventory.Deltas = nil
	for i, d := range kept {
		if !isLost[i] {
			p.inventory.Deltas = append(p.inventory.Deltas, d)
		}
	}
	p.listPast()
	return err
}

// listPast lists the versions that the deltas name. Those of the previous releases
// are listed too, as that tells a player's update which files are the game's.
func (p *publisher) listPast() {
	listed := idsOf(p.inventory.Files)
	list := func(id content.Sum) {
		if !listed[id] {
			listed[id], p.inventory.Past = true, append(p.inventory.Past, p.past[id])
		}
	}
	for _, d := range p.inventory.Deltas {
		for _, id := range slices.Concat(d.From, d.To) {
			list(id)
		}
	}
	for _, old := range p.earlier {
		for _, f := range old.Files {
			list(f.ID())
		}
	}
}
