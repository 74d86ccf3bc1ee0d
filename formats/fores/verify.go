package fores

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fnv"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

const verifyBufferSize = 1 << 20

// Verify checks the base against its PackHash and decodes every resource. All
// damage is returned together as [formats.Problems], with an [fs.PathError]
// for each damaged path.
func (r *Reader) Verify(ctx context.Context, work formats.Work) error {
	// Paths that share a payload share its verdict.
	jobOf := make([]int, r.Len())
	firstWith := make(map[Entry]int, r.Len())
	var jobs []int
	for i := range jobOf {
		key := r.catalog.entry(i)
		key.Path = ""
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
	err := parallel.Each(ctx, work.Threads, len(damage), func(job int, buf *[]byte) (err error) {
		if *buf == nil {
			*buf = make([]byte, verifyBufferSize)
		}
		if job == 0 {
			err = r.verifyPackHash(ctx, (*buf)[:verifyBufferSize/4])
		} else {
			err = r.At(jobs[job-1]).verify(ctx, *buf, work)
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
	for i, job := range jobOf {
		if pathErr, damaged := errors.AsType[*fs.PathError](damage[job]); damaged {
			problems = append(problems, r.At(i).readError(pathErr.Err))
		}
	}
	return problems.Err()
}

func (r *Reader) verifyPackHash(ctx context.Context, buf []byte) error {
	hash := fnv.Start
	for offset := int64(headerSize); offset < r.baseSize; offset += int64(len(buf)) {
		buf = buf[:min(int64(len(buf)), r.baseSize-offset)]
		if err := errors.Join(ctx.Err(), readAt(r.base, buf, offset)); err != nil {
			return err
		}
		hash = fnv.Update(hash, buf)
	}
	if hash != r.header.packHash {
		return formats.Corruptf("the base does not match its PackHash")
	}
	return nil
}

func (r Resource) verify(ctx context.Context, buf []byte, work formats.Work) error {
	file := r.open()
	defer file.Close()
	for ctx.Err() == nil {
		n, err := file.Read(buf)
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
