package download

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/site"
)

// A Result is a proven file in the staging folder.
type Result struct {
	// Staged is empty for a pack that turned out to need no change.
	Staged string
	Size   int64
	Sum    content.Sum
	// IsPatch is set if it takes the place of a pack's patch, and else Reason may say why not.
	IsPatch bool
	Reason  string
	// Taken counts the bytes that came from the release.
	Taken int64
}

type run struct {
	*Plan
	mu          sync.Mutex // for the plan's maps, and the progress
	done, total int64
	progress    func(done, total int64)
	// heavy is held while an archive is written, which takes all threads and much memory.
	heavy sync.Mutex
}

// Run gives each entry its result. Where a way leads nowhere, it plans anew and
// takes another. Progress, which may be nil, is called by one goroutine at a time.
// Neither figure falls, and they are equal at the end.
func (p *Plan) Run(ctx context.Context, progress func(done, total int64)) error {
	r := &run{Plan: p, progress: progress}
	for isFirst := true; slices.ContainsFunc(p.Entries, func(e *Entry) bool { return e.Result == nil }); isFirst = false {
		if !isFirst {
			if err := p.choose(ctx); err != nil {
				return err
			}
		}
		if err := p.CheckRoom(); err != nil {
			return err
		}
		r.total = max(r.total, r.done+p.Download)
		r.advance(0)
		if err := r.pass(ctx); err != nil {
			return err
		}
	}
	if r.done < r.total {
		r.advance(r.total - r.done)
	}
	return nil
}

func (r *run) advance(bytes int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A server without ranges sends more than was planned.
	r.done += bytes
	if r.total = max(r.total, r.done); r.progress != nil {
		r.progress(r.done, r.total)
	}
}

func (r *run) locate(id content.Sum) (gamedir.Location, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at, isHere := r.at[id]
	return at, isHere
}

func (r *run) note(id content.Sum, at gamedir.Location) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.at[id] = at; at.Base == "" {
		delete(r.at, id)
	}
}

// finish gives an entry its result, on which later entries and deltas can draw.
func (r *run) finish(e *Entry, result Result) {
	switch e.Result = &result; {
	case result.IsPatch:
		r.note(e.ID(), gamedir.Location{Base: e.Have.Base, Patch: r.Staging.Path(result.Staged)})
	case result.Staged != "":
		r.note(e.ID(), gamedir.Location{Base: r.Staging.Path(result.Staged)})
	default:
		r.note(e.ID(), e.Have.Location)
	}
}

func (r *run) taking(w way) []*Entry {
	return slices.DeleteFunc(slices.Clone(r.Entries), func(e *Entry) bool { return e.Result != nil || e.way != w })
}

// pass downloads on several connections, and meanwhile applies the deltas one by one.
func (r *run) pass(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	ranged, made, copied := r.taking(byRanges), r.taking(byDelta), r.taking(byCopy)
	arrivals := make([]chan error, len(r.deltas))
	for i := range arrivals {
		arrivals[i] = make(chan error, 1)
	}
	stopAt := func(err error) error {
		if err != nil {
			cancel(err)
		}
		return err
	}
	var downloads sync.WaitGroup
	downloads.Go(func() {
		_ = parallel.For(ctx, fetch.Connections(), len(r.deltas)+len(ranged), func(i int) error { // the context has the error
			if i >= len(r.deltas) {
				return stopAt(r.takeRanges(ctx, ranged[i-len(r.deltas)]))
			}
			err := r.fetchDelta(ctx, r.deltas[i].Blob)
			if arrivals[i] <- err; isDeadEnd(err) {
				return nil
			}
			return stopAt(err)
		})
	})
	_ = stopAt(r.applyDeltas(ctx, arrivals, made))
	if downloads.Wait(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return parallel.For(ctx, r.Threads, len(copied), func(i int) error { return r.takeCopy(ctx, copied[i]) })
}

func (r *run) fetchDelta(ctx context.Context, blob site.Blob) error {
	out, held, err := r.Staging.Resume(blob.Name())
	if err != nil {
		return err
	}
	return errors.Join(site.Fetch(ctx, r.Host, blob, out, held, r.advance), out.Close())
}

// isDeadEnd tells a way that leads nowhere from a failure of the network or the
// disk, which the next way would meet too, and with more to download.
func isDeadEnd(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fetch.ErrMismatch) || errors.Is(err, formats.ErrCorrupt) || errors.Is(err, errors.ErrUnsupported)
}

// stage has write fill a staged file, and hashes it.
func (r *run) stage(ctx context.Context, name string, write func(disk.File) (int64, error)) (result Result, err error) {
	result.Staged = name
	err = r.Staging.Write(name, func(out disk.File) (err error) {
		if result.Size, err = write(out); err == nil {
			err = whileSyncing(out, result.Size, func() (err error) {
				result.Sum, err = content.SumOf(ctx, content.NewSection(out, 0, result.Size))
				return err
			})
		}
		return err
	})
	return result, err
}

// whileSyncing lets the disk write a large file while the processor hashes it. The commit would have to wait for that.
func whileSyncing(file disk.File, size int64, hash func() error) error {
	const large = 8 << 20
	if size < large {
		return hash()
	}
	synced := make(chan error)
	go func() { synced <- file.Sync() }()
	return errors.Join(hash(), <-synced)
}

// stageCopy stages the bytes of source, which must have the sum want.
func (r *run) stageCopy(ctx context.Context, name string, source formats.Source, want content.Sum) (result Result, err error) {
	hash := sha256.New()
	err = r.Staging.Write(name, func(out disk.File) error {
		return content.Copy(ctx, io.MultiWriter(out, hash), source, func(bytes int64) { result.Size += bytes })
	})
	if result.Staged, result.Sum = name, content.Sum(hash.Sum(nil)); err == nil && result.Sum != want && !want.IsZero() {
		err = formats.Corruptf("%s changed while it was being copied; try again", source)
	}
	return result, err
}

// takeCopy leaves an entry without a result if its source has not come about.
func (r *run) takeCopy(ctx context.Context, e *Entry) error {
	from, isHere := r.locate(e.ID())
	if e.From.Base != "" {
		from = e.From
	} else if !isHere {
		return nil
	}
	name := fmt.Sprint(e.staged(), ".", e.number)
	if e.IsPack {
		if err := r.takePack(ctx, e, from, name); err != nil {
			return err
		}
	} else {
		result, err := r.stageCopy(ctx, name, from, e.SHA256)
		if err != nil {
			return err
		}
		e.Result = &result
	}
	if e.From.Base != "" {
		if r.advance(e.lacking); !e.Result.IsPatch {
			e.Result.Taken = e.Result.Size
		}
	} else {
		e.Result.Taken = 0
	}
	return nil
}
