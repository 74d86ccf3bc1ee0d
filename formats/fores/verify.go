package fores

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

const verifyBufferSize = 1 << 20

type verifyBuffer [verifyBufferSize]byte

var verifyBuffers = sync.Pool{New: func() any { return new(verifyBuffer) }}

// Verify checks the base against its PackHash and decodes every resource. All
// damage is returned together as [formats.Problems], with an [fs.PathError]
// for each damaged path. The [PatchInfo.Damage] of a pair is among it.
func (r *Reader) Verify(ctx context.Context, work formats.Work) error {
	// Paths that share a payload share its verdict.
	jobOf := make([]int, r.Len())
	firstWith := make(map[Entry]int, r.Len())
	var jobs []int
	for i := range jobOf {
		key := r.catalog.entry(i).pathless()
		job, seen := firstWith[key]
		if seen {
			work.Report(key.Size)
		} else {
			job = len(jobs) + 1 // job 0 is the PackHash
			firstWith[key], jobs = job, append(jobs, i)
		}
		jobOf[i] = job
	}
	damage := make([]error, len(jobs)+1)
	err := parallel.For(ctx, work.Threads, len(damage), func(job int) (err error) {
		if job == 0 {
			err = r.VerifyPackHash(ctx)
		} else {
			err = r.At(jobs[job-1]).verify(ctx, work)
		}
		if errors.Is(err, formats.ErrCorrupt) {
			damage[job], err = err, nil
		}
		return err
	})
	if err != nil {
		return err
	}
	var problems formats.Problems
	if damage[0] != nil {
		problems = append(problems, damage[0])
	}
	if r.patch.Damage != nil {
		problems = append(problems, r.patch.Damage)
	}
	for i, job := range jobOf {
		if pathErr := (*fs.PathError)(nil); damage[job] != nil && errors.As(damage[job], &pathErr) {
			problems = append(problems, r.At(i).readError(pathErr.Err))
		}
	}
	return problems.Err()
}

// VerifyPackHash checks the base's bytes, and decodes nothing.
func (r *Reader) VerifyPackHash(ctx context.Context) error {
	verifier := r.Base().NewVerifier()
	for !verifier.Done() {
		if err := cmp.Or(ctx.Err(), verifier.Step(verifyBufferSize)); err != nil {
			return err
		}
	}
	return verifier.BaseDamage()
}

func (r Resource) verify(ctx context.Context, work formats.Work) error {
	buf := verifyBuffers.Get().(*verifyBuffer)
	defer verifyBuffers.Put(buf)
	file := r.open()
	defer file.Close()
	for ctx.Err() == nil {
		n, err := file.Read(buf[:])
		work.Report(int64(n))
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
