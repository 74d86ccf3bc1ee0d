package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// A Job is a pack with its files.
type Job struct {
	manifest.Pack
	Files []formats.File
}

// Options are what a caller adds to a pack's settings.
type Options struct {
	formats.Work
	// Link copies files that come from an archive of the same format without recompressing them.
	Link bool
	// OnForced is told of the names in a .vfs that had to be forced.
	OnForced func(formats.Problems)
	// HowToForce is how the user would force names, if not in a manifest.
	HowToForce string
}

// Check returns the error that the names and sizes of the files would cause.
func (j Job) Check(options Options) error {
	err := cmp.Or(archive.CheckEngine(j.Extension, j.Files, 0), j.Format.Spec().Check(j.Files, options.forFormat(j.Pack)))
	return options.explain(j.Pack, err)
}

// Stage writes the archive as the file name of a batch.
func (j Job) Stage(ctx context.Context, batch *disk.Batch, name string, options Options) (disk.Staged, error) {
	write := j.Format.Spec().Write
	if options.Link {
		write = j.Format.Spec().Link
	}
	staged, err := batch.Stage(name, func(out disk.File) error {
		if err := archive.CheckEngine(j.Extension, j.Files, 0); err != nil {
			return err
		}
		size, err := write(ctx, out, j.Files, options.forFormat(j.Pack))
		return cmp.Or(err, archive.CheckEngine(j.Extension, nil, size))
	})
	if err == nil {
		err = j.checkSize(staged, batch.Dir.Join(name))
	}
	return staged, options.explain(j.Pack, err)
}

// CheckPath refuses to write a pack beside a patch. That would either hide the new
// pack, or lose the base that it needs. It may have shipped, so it is not removed.
func (j Job) CheckPath(path string) error {
	if patch := fores.PatchPath(path); j.Format.Spec().TakesPatches && disk.Exists(patch) {
		return fmt.Errorf("%s lies beside %s, which would be read through it; move the patch away, or write the pack to another folder", patch, filepath.Base(path))
	}
	return nil
}

// Write writes the archive to path, and returns its size.
func (j Job) Write(ctx context.Context, path string, options Options) (int64, error) {
	batch := disk.Batch{Dir: disk.Unlocked(filepath.Dir(path))}
	defer batch.Discard()
	staged, err := j.Stage(ctx, &batch, filepath.Base(path), options)
	if err != nil {
		return 0, err
	}
	return staged.Size, batch.Commit()
}

func (o Options) forFormat(p manifest.Pack) archive.WriteOptions {
	return archive.WriteOptions{Settings: p.Settings, Work: o.Work, OnForced: o.OnForced}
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
