package vfs

import (
	"context"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/chunk"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// DefaultTime returns the time that entries get unless [Options] say otherwise.
func DefaultTime() time.Time { return time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) }

// Options are the settings of an archive. The zero value is the default.
type Options struct {
	// ForceNames stores names outside a-z A-Z 0-9 _ . # @ instead of refusing
	// them. The game reads such names.
	ForceNames bool
	// OnForced, if set, is told once of all the names that had to be forced.
	OnForced func(formats.Problems)
	// Time is the time of every entry; if zero, [DefaultTime].
	Time time.Time
	// KeepTimes gives each file its own time instead, as the game's tool does.
	// The archive is then not reproducible.
	KeepTimes bool
	formats.Work
}

func (o Options) timeOf(file *formats.File) time.Time {
	switch {
	case o.KeepTimes && !file.ModTime.IsZero():
		return file.ModTime
	case o.Time.IsZero():
		return DefaultTime()
	}
	return o.Time
}

// Check returns the error that [Write] would give for the names and sizes of
// files, without reading or writing anything.
func Check(files []formats.File, options Options) error {
	_, err := newLayout(files, options)
	return err
}

// Write replaces the contents of out with an archive of files, and returns its
// size. The order of files does not matter. Bad names and sizes are refused,
// all together, before anything is written.
func Write(ctx context.Context, out formats.Output, files []formats.File, options Options) (int64, error) {
	l, err := newLayout(files, options)
	if err != nil {
		return 0, err
	}
	if len(l.forced) > 0 && options.OnForced != nil {
		options.OnForced(l.forced)
	}
	disk.Reserve(out, 0, l.size())
	if err := out.Truncate(l.size()); err != nil {
		return 0, err
	}
	header, order := l.header()
	if _, err := out.WriteAt(header, 0); err != nil {
		return 0, err
	}
	plan := chunk.NewPlan(func(i int) formats.File { return *order[i] }, 0, len(order), chunk.CopySize)
	defer plan.Close()
	return l.size(), parallel.Each(ctx, chunk.Threads(options.Threads), len(plan), func(i int, buf *[]byte) (err error) {
		if *buf, err = plan[i].Read(*buf, nil); err != nil {
			return err
		}
		options.Report(int64(len(*buf)))
		_, err = out.WriteAt(*buf, l.headerSize+plan[i].Start)
		return err
	})
}
