package pack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/vfs"
	"github.com/rules-pak/rules_pak/internal/atomicfile"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// Options are what a caller adds to a pack's settings.
type Options struct {
	formats.Work
	// KeepTimes stores each file's own time in a .vfs.
	KeepTimes bool
	// Link copies files that come from .fores packs without recompressing them.
	Link bool
	// OnForced is told of the names in a .vfs that had to be forced.
	OnForced func(formats.Problems)
	// HowToForce is how the user would force names, if not in a manifest.
	HowToForce string
}

// Check returns the error that the names and sizes of files would cause.
func Check(p manifest.Pack, files []formats.File, options Options) error {
	if p.Format == manifest.VFS {
		return options.explain(p, vfs.Check(files, options.vfs(p)))
	}
	return options.explain(p, fores.Check(files, options.fores(p)))
}

// Stage writes the archive beside path, and returns it with its size. The
// caller commits or discards it.
func Stage(ctx context.Context, p manifest.Pack, files []formats.File, path string, options Options) (atomicfile.Staged, int64, error) {
	var size int64
	staged, err := atomicfile.Stage(path, func(out *os.File) (err error) {
		switch {
		case p.Format == manifest.VFS:
			size, err = vfs.Write(ctx, out, files, options.vfs(p))
		case options.Link:
			size, err = fores.Link(ctx, out, files, options.fores(p))
		default:
			size, err = fores.Write(ctx, out, files, options.fores(p))
		}
		if err == nil && p.MaxSize > 0 && size > p.MaxSize {
			return fmt.Errorf("it takes %d bytes, %d over its max_size of %d; remove assets or raise max_size", size, size-p.MaxSize, p.MaxSize)
		}
		return err
	})
	return staged, size, options.explain(p, err)
}

// Write is [Stage] and the commit.
func Write(ctx context.Context, p manifest.Pack, files []formats.File, path string, options Options) (int64, error) {
	staged, size, err := Stage(ctx, p, files, path, options)
	if err != nil {
		return 0, err
	}
	return size, staged.Commit()
}

func (o Options) vfs(p manifest.Pack) vfs.Options {
	return vfs.Options{ForceNames: p.ForceNames, OnForced: o.OnForced, Time: p.Timestamp, KeepTimes: o.KeepTimes, Work: o.Work}
}

func (o Options) fores(p manifest.Pack) fores.Options {
	compression := fores.Compression{Level: p.Level, MinGain: p.MinGain}
	return fores.Options{Compression: compression, Dedup: p.Dedup, ForceNames: p.ForceNames, Work: o.Work}
}

// explain adds the cures that the libraries cannot know of.
func (o Options) explain(p manifest.Pack, err error) error {
	if errors.Is(err, formats.ErrStrictName) {
		err = fmt.Errorf("%w\nto store such names as they are, %s", err, cmp.Or(o.HowToForce, `set "names: force"`))
	}
	if errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("%w; check the permissions", err)
	}
	return Blame(p, err)
}
