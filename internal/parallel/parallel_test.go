package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
)

func TestOrderedConsumesInOrderWithFewSlots(t *testing.T) {
	const jobs = 2000
	for _, threads := range []int{1, 2, 8} {
		slots, next := map[*int]bool{}, 0
		err := Ordered(t.Context(), threads, jobs, func(i int, slot *int) error {
			for range i % 7 {
				runtime.Gosched()
			}
			*slot = i
			return nil
		}, func(i int, slot *int) error {
			if slots[slot] = true; i != next || *slot != i {
				return fmt.Errorf("got job %d with result %d, want %d", i, *slot, next)
			}
			next++
			return nil
		})
		if err != nil || next != jobs || len(slots) > 2*threads+4 {
			t.Errorf("%d threads: %v after %d jobs in %d slots", threads, err, next, len(slots))
		}
	}
}

var runners = map[string]func(ctx context.Context, threads, n int, job func(int) error) error{
	"For": For,
	"Ordered": func(ctx context.Context, threads, n int, job func(int) error) error {
		return Ordered(ctx, threads, n, func(i int, _ *int) error { return job(i) }, func(int, *int) error { return nil })
	},
}

func TestLowestFailureWins(t *testing.T) {
	for name, run := range runners {
		laterFailed := make(chan struct{})
		err := run(t.Context(), 4, 100, func(i int) error {
			switch i {
			case 10:
				<-laterFailed
				return errors.New("first")
			case 11:
				defer close(laterFailed)
				return errors.New("second")
			}
			return nil
		})
		if err == nil || err.Error() != "first" {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCancelStartsNoMoreJobs(t *testing.T) {
	for name, run := range runners {
		ctx, cancel := context.WithCancel(t.Context())
		var started atomic.Int64
		err := run(ctx, 4, 100, func(int) error {
			started.Add(1)
			cancel()
			return nil
		})
		if !errors.Is(err, context.Canceled) || started.Load() > 4 {
			t.Errorf("%s: %v after %d jobs", name, err, started.Load())
		}
	}
}
