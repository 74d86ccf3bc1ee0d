package console

import (
	"sync/atomic"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

const (
	// Work that ends sooner than this shows no bar at all.
	progressDelay   = 500 * time.Millisecond
	progressRefresh = 100 * time.Millisecond
)

// Track runs a job over total bytes. If it takes long and standard error is a
// terminal, a bar is shown meanwhile, so the job itself must not print.
func (c *Console) Track(work formats.Work, label string, total int64, job func(formats.Work) error) error {
	if !c.terminal {
		return job(work)
	}
	var m meter
	m.total.Store(total)
	work.Progress = func(bytes int64) { m.done.Add(bytes) }
	return c.showing(label, &m, func() error { return job(work) })
}

// Follow is [Console.Track] for a job that learns its total on the way.
func (c *Console) Follow(label string, job func(show func(done, total int64)) error) error {
	if !c.terminal {
		return job(nil)
	}
	var m meter
	return c.showing(label, &m, func() error {
		return job(func(done, total int64) {
			m.total.Store(total)
			m.done.Store(done)
		})
	})
}

type meter struct{ done, total atomic.Int64 }

func (c *Console) showing(label string, m *meter, job func() error) error {
	finished, cleared := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(cleared)
		select {
		case <-finished:
		case <-time.After(progressDelay):
			c.drawBar(label, m, finished)
		}
	}()
	err := job()
	close(finished)
	<-cleared
	return err
}

func (c *Console) drawBar(label string, m *meter, finished <-chan struct{}) {
	progress := mpb.New(mpb.WithOutput(c.err), mpb.WithWidth(80), mpb.WithRefreshRate(progressRefresh))
	bar := progress.AddBar(0,
		mpb.PrependDecorators(decor.Name(Escape(label))),
		mpb.AppendDecorators(decor.CountersKibiByte("% .1f / % .1f")))
	defer progress.Wait()
	defer bar.Abort(true)
	for {
		bar.SetTotal(m.total.Load(), false)
		bar.SetCurrent(m.done.Load())
		select {
		case <-finished:
			return
		case <-time.After(progressRefresh):
		}
	}
}
