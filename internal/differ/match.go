package differ

import "math/bits"

const (
	// An exact match that is in step with the last one is taken from shortestInStep
	// bytes on. From trustedInStep bytes on, no other is looked for.
	shortestInStep, trustedInStep = 8, 24
	// leastStepCost is the number of literals that compress to about the size of a step with no jump.
	leastStepCost = 8
)

// A match says that the bytes of a block from start up to end are about those at
// the offset start+shift of the stream.
type match struct {
	start, end int
	shift      int64
}

// A matcher finds the matches of one block.
type matcher struct {
	index  *index
	old    *pages
	data   []byte
	offset int64 // of the block, and so the end of what it can copy

	// matches starts with an empty one, whose shift is the first guess.
	matches    []match
	candidates []int64
}

func (m *matcher) last() *match { return &m.matches[len(m.matches)-1] }

// run looks for exact matches, and leaves it to add to widen them.
func (m *matcher) run() {
	// Bytes that were only overwritten leave the rest in step, which is worth a try even where there is no anchor.
	const longestStride = 256
	var hash uint64
	for at := 0; at < len(m.data); {
		at, hash = m.index.nextAnchor(m.data[:min(at+longestStride, len(m.data))], at, hash)
		found, ok := m.find(at, hash)
		if !ok {
			continue
		}
		if m.add(found); found.end-m.index.window > at {
			// The hash needs a whole window before it means anything.
			for at = found.end - m.index.window; at < found.end; {
				at, hash = m.index.nextAnchor(m.data[:found.end], at, hash)
			}
		}
	}
	m.last().end += m.widen(*m.last(), len(m.data))
}

// find returns a match around the place at that is worth its step.
func (m *matcher) find(at int, hash uint64) (best match, ok bool) {
	last := m.last()
	if at <= last.end {
		return best, false
	}
	inStep := m.exact(at, last.shift, last.end)
	if inStep.end-inStep.start >= trustedInStep {
		return inStep, true
	}
	m.candidates = m.candidates[:0]
	if hash < m.index.limit {
		m.candidates = m.index.near(m.candidates, hash, int64(at)+last.shift, m.offset)
	}
	bestGain := 0
	for _, offset := range m.candidates {
		c := m.exact(at, offset-int64(at), last.end)
		if gain := c.end - c.start - stepCost(c.shift-last.shift); gain > bestGain {
			best, bestGain = c, gain
		}
	}
	// A jump must also beat going on in step, with corrections.
	if bestGain > 0 && best.end-best.start-m.countEqual(match{best.start, best.end, last.shift}) > leastStepCost {
		return best, true
	}
	return inStep, inStep.end-inStep.start >= shortestInStep
}

func stepCost(jump int64) int { return leastStepCost + bits.Len64(uint64(max(jump, -jump))) }

// exact returns the equal bytes on both sides of the place at, none of them before floor.
func (m *matcher) exact(at int, shift int64, floor int) match {
	offset := int64(at) + shift
	if offset < 0 || offset > m.offset {
		return match{at, at, shift}
	}
	before := m.old.equalBefore(offset, m.data[max(int64(floor), -shift):at])
	return match{at - before, at + m.old.equalAfter(offset, m.data[at:m.clip(len(m.data), shift)]), shift}
}

// clip limits the end of a match to what the block can copy.
func (m *matcher) clip(end int, shift int64) int { return int(min(int64(end), m.offset-shift)) }

func (m *matcher) countEqual(c match) (equal int) {
	for at, end := int(max(int64(c.start), -c.shift)), m.clip(c.end, c.shift); at < end; {
		for _, b := range m.old.from(int64(at)+c.shift, end-at) {
			if b == m.data[at] {
				equal++
			}
			at++
		}
	}
	return equal
}

// add widens the last match and the next one towards each other, and joins them if they are in step.
func (m *matcher) add(next match) {
	last := m.last()
	last.end += m.widen(*last, next.start)
	next.start -= m.widenBack(next, last.end)
	if gap := next.start - last.end; next.shift == last.shift && last.end > last.start && gap-m.countEqual(match{last.end, next.start, last.shift}) <= shortestInStep {
		last.end = next.end
	} else {
		m.matches = append(m.matches, next)
	}
}

// A tally scores the bytes beside a match: a point for each that is equal, and
// one off for each that is not. The match is best widened up to the highest score.
type tally struct{ count, score, bestCount, bestScore int }

// note reports whether there is hope in looking further.
func (t *tally) note(equal bool) bool {
	if t.count++; !equal {
		t.score--
	} else if t.score++; t.score > t.bestScore {
		t.bestCount, t.bestScore = t.count, t.score
	}
	const hopeless = 100
	return t.score > t.bestScore-hopeless
}

// widen returns by how many bytes a match is best made to end later, up to end.
func (m *matcher) widen(c match, end int) int {
	var t tally
	for end = m.clip(end, c.shift); c.end > c.start && c.end+t.count < end; {
		for _, b := range m.old.from(int64(c.end+t.count)+c.shift, end-c.end-t.count) {
			if !t.note(b == m.data[c.end+t.count]) {
				return t.bestCount
			}
		}
	}
	return t.bestCount
}

// widenBack returns by how many bytes a match is best made to start earlier, down to start.
func (m *matcher) widenBack(c match, start int) int {
	var t tally
	for start = int(max(int64(start), -c.shift)); c.start-t.count > start; {
		old := m.old.upTo(int64(c.start-t.count)+c.shift, c.start-t.count-start)
		for i := len(old) - 1; i >= 0; i-- {
			if !t.note(old[i] == m.data[c.start-1-t.count]) {
				return t.bestCount
			}
		}
	}
	return t.bestCount
}
