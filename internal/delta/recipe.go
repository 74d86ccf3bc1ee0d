package delta

import (
	"encoding/binary"
	"fmt"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/filetime"
	"github.com/rules-pak/rules_pak/internal/squeeze"
)

// A recipe is the end of a delta. It is written last, when it is known which old files the differ has used.
type recipe struct {
	*Change
	Summary
	similar []entry
	isRead  []bool
	seal    content.Sum // of the fresh bytes

	text []byte
	// Entries are numbered through the sources and then the targets. firsts has each view's first number.
	firsts map[*View]int
	count  int
}

func (r *recipe) put(numbers ...int64) {
	for _, n := range numbers {
		r.text = binary.AppendUvarint(r.text, uint64(n))
	}
}

func (r *recipe) putText(text string) {
	r.put(int64(len(text)))
	r.text = append(r.text, text...)
}

func (r *recipe) number(e entry) int64 { return int64(r.firsts[e.view] + e.number) }

func (r *recipe) encode() ([]byte, error) {
	r.firsts = map[*View]int{}
	for _, origins := range r.origins {
		for _, origin := range origins {
			r.putSource(origin.view)
		}
	}
	for i, e := range r.similar {
		if r.isRead[i] {
			r.putSource(e.view)
		}
	}
	old := r.count
	for i := range r.targets {
		r.firsts[r.targets[i].View] = r.count
		r.count, r.madeSize = r.count+len(r.targets[i].Entries), r.madeSize+r.targets[i].Unpacked()
		r.putTarget(&r.targets[i], r.origins[i])
	}
	r.putKnown()
	if r.text = append(r.text, r.seal[:]...); len(r.text) > maxRecipeSize || r.count-old > old+maxAdded {
		return nil, fmt.Errorf("%w: too many paths have changed", formats.ErrTooLarge)
	}
	return squeeze.Compress(r.text, nil), nil
}

// putSource says how to view an old file, the first time that it is needed.
func (r *recipe) putSource(v *View) {
	if _, listed := r.firsts[v]; listed || v == nil || r.pool.owners[v] == nil {
		return
	}
	r.Sources, r.firsts[v] = append(r.Sources, r.pool.owners[v]), r.count
	r.count, r.oldSize = r.count+len(v.Entries), r.oldSize+v.Unpacked()
	r.putText(string(v.Format))
}

func (r *recipe) putTarget(t *Target, origins []entry) {
	r.putText(string(t.Format))
	r.put(int64(t.Level))
	before := r.pool.predecessor(t)
	var run struct{ start, count, ticks int64 }
	endRun := func() {
		if run.count > 0 {
			r.put(recordKeep, run.ticks, run.start, run.count)
		}
		run.count = 0
	}
	for i, origin := range origins {
		next := entry{t.View, i}
		e, ticks := next.get(), int64(filetime.Ticks(next.get().ModTime))
		isCopied := origin.view != nil && canCopy(origin, next)
		if origin.view != before || !isCopied {
			r.Added += e.StoredSize
		}
		if isCopied && origin.view != t.View && origin.get().Path == e.Path {
			if ticks == int64(filetime.Ticks(origin.get().ModTime)) {
				ticks = 0
			}
			if r.number(origin) != run.start+run.count || ticks != run.ticks {
				endRun()
				run.start, run.ticks = r.number(origin), ticks
			}
			run.count++
			continue
		}
		endRun()
		switch {
		case e.IsDir:
			r.put(recordFolder, ticks, 0)
		case origin.view == nil:
			r.put(recordFresh, ticks, e.Size)
		case isCopied:
			r.put(recordCopy, ticks, r.number(origin))
		default:
			r.put(recordRecode, ticks, r.number(origin))
		}
		if r.putText(e.Path); e.StoredSize < e.Size && (!isCopied || origin.view == t.View) {
			r.Compressed[t.Level] += e.Size
		}
	}
	endRun()
	r.put(recordEnd)
}

// canCopy reports whether the payload of an entry can stand for that of one with
// equal bytes. A pack need not have the publisher's bytes, so any pack's will do.
func canCopy(origin, next entry) bool {
	format := next.view.Format
	return origin.isStoredLike(next) || format != "" && format == origin.view.Format && format.Spec().TakesPatches
}

// putKnown lays out the bytes that the differ knows: each entry that it reads
// after the size of a hole, which stands for those that it does not.
func (r *recipe) putKnown() {
	var hole int64
	for i, e := range r.similar {
		if !r.isRead[i] {
			hole += e.get().Size
			continue
		}
		r.put(hole, r.number(e)+1)
		if hole = 0; needsScratch(e.get()) {
			r.Scratch += e.get().Size
		}
	}
	r.put(hole, 0)
}
