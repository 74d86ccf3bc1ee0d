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
	var done atomic.Int64
	finished, cleared := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(cleared)
		select {
		case <-finished:
		case <-time.After(progressDelay):
			c.drawBar(label, total, &done, finished)
		}
	}()
	work.Progress = func(bytes int64) { done.Add(bytes) }
	err := job(work)
	close(finished)
	<-cleared
	return err
}

func (c *Console) drawBar(label string, total int64, done *atomic.Int64, finished <-chan struct{}) {
	progress := mpb.New(mpb.WithOutput(c.err), mpb.WithWidth(80), mpb.WithRefreshRate(progressRefresh))
	bar := progress.AddBar(total, mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.Name(Escape(label))),
		mpb.AppendDecorators(decor.CountersKibiByte("% .1f / % .1f")))
	defer progress.Wait()
	defer bar.Abort(true)
	for {
		bar.SetCurrent(done.Load())
		select {
		case <-finished:
			return
		case <-time.After(progressRefresh):
		}
	}
}
