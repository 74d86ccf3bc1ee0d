// Package parallel runs numbered jobs on several goroutines. Jobs start in
// order, and the error returned is that of the lowest job that failed, so a
// run's outcome does not depend on the number of threads.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Threads resolves a wish for a number of threads; 0 means one for each CPU.
func Threads(wish int) int {
	if wish > 0 {
		return wish
	}
	return runtime.GOMAXPROCS(0)
}

// Each runs job for 0 to n-1. After an error, or once ctx is done, no further
// job starts. Every thread has a scratch value of its own that it reuses.
func Each[Scratch any](ctx context.Context, threads, n int, job func(i int, scratch *Scratch) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		failedAt = n
		failure  error
	)
	spread(min(Threads(threads), n), func() {
		var scratch Scratch
		for ctx.Err() == nil {
			i := int(next.Add(1) - 1)
			if i >= n {
				return
			}
			if err := job(i, &scratch); err != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < failedAt {
					failedAt, failure = i, err
				}
				mu.Unlock()
			}
		}
	})
	if failure != nil {
		return failure
	}
	return ctx.Err()
}

// For is [Each] for jobs that need no scratch value.
func For(ctx context.Context, threads, n int, job func(i int) error) error {
	return Each(ctx, threads, n, func(i int, _ *struct{}) error { return job(i) })
}

// spread runs work on the given number of goroutines, the caller's among them.
func spread(threads int, work func()) {
	var group sync.WaitGroup
	for range threads - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
}
