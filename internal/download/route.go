package download

import (
	"slices"

	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/site"
)

// route sets the way of each needed entry, and adds up the sizes.
func (p *Plan) route(deltas []site.Delta, needed []*Entry, staged map[string]int64) {
	prices := make(map[content.Sum]int64, len(needed))
	for _, e := range needed {
		if prices[e.ID()] = e.Price(); e.ranges != nil {
			prices[e.ID()] = e.ranges.price()
		}
	}
	// What has arrived of a delta makes it cheaper.
	deltas = slices.Clone(deltas)
	for i := range deltas {
		deltas[i].Work -= min(staged[deltas[i].Name()], deltas[i].Size)
	}
	p.deltas = site.Route(deltas, func(id content.Sum) bool { _, isHere := p.at[id]; return isHere }, prices)

	p.Download, p.Disk = 0, 0
	added, largestStep := map[content.Sum]int64{}, int64(0)
	for _, d := range p.deltas {
		rest := max(d.Size-staged[d.Name()], 0)
		p.Download, p.Disk = p.Download+rest, p.Disk+disk.Footprint(rest)
		var addedBefore int64
		for _, id := range d.From {
			addedBefore += added[id]
		}
		for _, id := range d.To {
			added[id] = min(addedBefore+d.Added, p.versions[id].Size)
		}
		largestStep = max(largestStep, d.Scratch+d.Added)
	}
	p.Disk += largestStep + p.roomOnTheWay(prices)
	for _, e := range needed {
		e.way = byRanges
		if size, isMade := added[e.ID()]; isMade {
			e.way, e.lacking = byDelta, size
		}
	}
	for _, e := range p.Entries {
		if e.Result == nil {
			download, room := e.cost(staged[e.staged()])
			p.Download, p.Disk = p.Download+download, p.Disk+disk.Footprint(room)
		}
	}
}

// lastUses returns for each version that a delta starts from the number of the last that does.
func (p *Plan) lastUses() map[content.Sum]int {
	last := map[content.Sum]int{}
	for i, d := range p.deltas {
		for _, id := range d.From {
			last[id] = i
		}
	}
	return last
}

// roomOnTheWay returns the most that the versions between the deltas of a chain take at once.
func (p *Plan) roomOnTheWay(wanted map[content.Sum]int64) (most int64) {
	last, held := p.lastUses(), map[content.Sum]int64{}
	var now int64
	for i, d := range p.deltas {
		for _, id := range d.To {
			if _, isWanted := wanted[id]; !isWanted && last[id] > i && held[id] == 0 {
				held[id] = disk.Footprint(p.versions[id].Size)
				now += held[id]
			}
		}
		most = max(most, now)
		for _, id := range d.From {
			if last[id] == i {
				now -= held[id]
			}
		}
	}
	return most
}

// cost returns what the entry's own way downloads, and the room that its files take.
func (e *Entry) cost(staged int64) (download, room int64) {
	switch {
	case e.way == byCopy && e.From.Base != "":
		return e.lacking, e.resultSize(e.lacking)
	case e.way != byRanges:
		return 0, e.resultSize(e.lacking)
	case e.ranges == nil:
		return e.Size, e.Size
	case e.ranges.payloads == nil:
		return fetch.Total(e.ranges.spans), max(e.Size-staged, 0)
	}
	lacking := fetch.Total(e.ranges.payloads.spans)
	return fetch.Total(e.ranges.spans), lacking + e.resultSize(lacking)
}

// resultSize is about the size of the new file or, for a pack that lacks so many bytes, of its new patch.
func (e *Entry) resultSize(lacking int64) int64 {
	if !e.Have.Sound {
		return e.Size
	}
	return min(e.Size, e.Have.patchSize+lacking+e.Size-e.Catalog)
}
