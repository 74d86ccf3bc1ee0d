package parallel

import (
	"context"
	"sync"
)

// Ordered runs produce for 0 to n-1 on all threads, and consume on the results
// one at a time, in order. Results live in a bounded number of reused slots,
// so memory does not grow with n.
//
// There is no consumer goroutine: whichever thread finds the next result ready
// consumes it, usually while it is still in that core's cache.
func Ordered[Slot any](ctx context.Context, threads, n int, produce, consume func(i int, slot *Slot) error) error {
	threads = min(Threads(threads), n)
	p := &pipeline[Slot]{n: n, produce: produce, consume: consume, ready: make([]result[Slot], 2*threads+4)}
	p.changed.L = &p.mu
	spread(threads, func() { p.work(ctx) })
	return p.err
}

type result[Slot any] struct {
	slot *Slot
	err  error
}

type pipeline[Slot any] struct {
	n                int
	produce, consume func(int, *Slot) error

	mu        sync.Mutex
	changed   sync.Cond
	started   int
	consumed  int
	consuming bool
	ready     []result[Slot] // a ring, by job number
	free      []*Slot        // a stack, so that the warmest slot is reused first
	err       error
}

func (p *pipeline[Slot]) work(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.changed.Broadcast()
	for p.err == nil && p.consumed < p.n {
		switch {
		case ctx.Err() != nil:
			p.err = ctx.Err()
		case !p.consuming && p.ready[p.consumed%len(p.ready)].slot != nil:
			p.consumeNext()
		case p.started < min(p.n, p.consumed+len(p.ready)):
			p.produceNext()
		default:
			p.changed.Wait()
		}
	}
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
	p.mu.Unlock()
	err := p.produce(i, slot)
	p.mu.Lock()
	p.ready[i%len(p.ready)] = result[Slot]{slot, err}
}

func (p *pipeline[Slot]) consumeNext() {
	i := p.consumed
	next := p.ready[i%len(p.ready)]
	p.ready[i%len(p.ready)] = result[Slot]{}
	p.consuming = true
	p.mu.Unlock()
	if next.err == nil {
		next.err = p.consume(i, next.slot)
	}
	p.mu.Lock()
	p.consuming = false
	p.consumed++
	p.free = append(p.free, next.slot)
	if p.err == nil {
		p.err = next.err
	}
	p.changed.Broadcast()
}
