package parallel

import (
	"context"
	"sync"
)

// Ordered runs produce for 0 to n-1 on all threads, and passes each result
// through the stages. A stage sees the results one at a time and in order, and
// different stages run side by side. Results live in a bounded number of reused
// slots, so memory does not grow with n.
//
// A stage has no goroutine of its own: whichever thread finds its next result
// ready runs it, usually while that is still in the core's cache.
func Ordered[Slot any](ctx context.Context, threads, n int, produce func(i int, slot *Slot) error, stages ...func(i int, slot *Slot) error) error {
	threads = min(Threads(threads), n)
	const spareSlots = 6 // let threads go on while one slow job holds up the stages
	p := &pipeline[Slot]{produce: produce, end: n, ring: make([]*Slot, threads+spareSlots), stages: make([]stage[Slot], len(stages))}
	for i, run := range stages {
		p.stages[i].run = run
	}
	p.changed.L = &p.mu
	spread(threads, func() { p.work(ctx) })
	return p.err
}

type stage[Slot any] struct {
	run  func(int, *Slot) error
	done int
	busy bool
}

type pipeline[Slot any] struct {
	produce func(int, *Slot) error

	mu      sync.Mutex
	changed sync.Cond
	started int
	stages  []stage[Slot]
	ring    []*Slot // the produced results, by job number
	free    []*Slot // a stack, so that the warmest slot is reused first
	end     int     // n, or the lowest job that has failed
	err     error
}

func (p *pipeline[Slot]) work(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.changed.Broadcast()
	for last := &p.stages[len(p.stages)-1]; last.done < p.end; {
		if err := ctx.Err(); err != nil {
			p.fail(0, err)
		} else if ready := p.readyStage(); ready != nil {
			p.advance(ready, ready == last)
		} else if p.started < min(p.end, last.done+len(p.ring)) {
			p.produceNext()
		} else {
			p.changed.Wait()
		}
	}
}

// readyStage prefers later stages, so that a thread stays with its result.
func (p *pipeline[Slot]) readyStage() *stage[Slot] {
	for i := len(p.stages) - 1; i >= 0; i-- {
		s := &p.stages[i]
		available := min(p.started, p.end)
		if i > 0 {
			available = min(available, p.stages[i-1].done)
		}
		if !s.busy && s.done < available && p.ring[s.done%len(p.ring)] != nil {
			return s
		}
	}
	return nil
}

func (p *pipeline[Slot]) produceNext() {
	i := p.started
	p.started++
	var slot *Slot
	if last := len(p.free) - 1; last >= 0 {
		slot, p.free = p.free[last], p.free[:last]
	} else {
		slot = new(Slot)
	}
	p.call(p.produce, i, slot)
	p.ring[i%len(p.ring)] = slot
}

func (p *pipeline[Slot]) advance(s *stage[Slot], isLast bool) {
	slot := &p.ring[s.done%len(p.ring)]
	s.busy = true
	p.call(s.run, s.done, *slot)
	s.busy = false
	s.done++
	if isLast {
		p.free, *slot = append(p.free, *slot), nil
	}
	p.changed.Broadcast()
}

// call runs a step of job i without the lock.
func (p *pipeline[Slot]) call(step func(int, *Slot) error, i int, slot *Slot) {
	p.mu.Unlock()
	err := step(i, slot)
	p.mu.Lock()
	if err != nil {
		p.fail(i, err)
	}
}

func (p *pipeline[Slot]) fail(i int, err error) {
	if i < p.end {
		p.end, p.err = i, err
	}
}
