package report

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// A Request says what a report is to show.
type Request struct {
	// Paths name archives, or folders of them.
	Paths []string
	// Since is the folder of an earlier build, or "".
	Since string
	// Manifest is the path of one with budgets, or "".
	Manifest string

	OpenArchive func(path string) (archive.Archive, error)
	Warnf       func(format string, args ...any)
}

// A Pack is one archive of a report.
type Pack struct {
	Name string
	// Archive is nil for a pack that only the earlier build has.
	Archive archive.Archive
	// Earlier is the same pack in the build to compare with, if it was there.
	Earlier archive.Archive
	// Declared is what a manifest says of the pack. It is zero if none does.
	Declared manifest.Pack
}

// Packs are all those of a report.
type Packs []Pack

// Open finds and opens the packs of a request.
func (r Request) Open() (Packs, error) {
	pairs, err := r.find()
	if err != nil {
		return nil, err
	}
	packs := make(Packs, len(pairs))
	for i, pair := range pairs {
		packs[i].Name = pair.name
		if pair.now != "" {
			packs[i].Archive, err = r.OpenArchive(pair.now)
		}
		if pair.earlier != "" && err == nil {
			packs[i].Earlier, err = r.OpenArchive(pair.earlier)
		}
		if err != nil {
			break
		}
	}
	if err == nil && r.Manifest != "" {
		err = r.declare(packs)
	}
	if err != nil {
		packs.Close()
		return nil, err
	}
	return packs, nil
}

// declare looks the packs up in the manifest, and speaks up where a budget would be missing.
func (r Request) declare(packs Packs) error {
	m, err := manifest.Load(r.Manifest)
	if err != nil {
		return err
	}
	var unknown []error
	isAnyKnown, hasBudget := false, false
	for i := range packs {
		p := &packs[i]
		if p.Archive == nil {
			continue
		}
		if p.Declared, err = m.Pack(filepath.Base(p.Name)); err != nil {
			unknown = append(unknown, err)
		}
		isAnyKnown, hasBudget = isAnyKnown || err == nil, hasBudget || p.Declared.MaxSize > 0
	}
	if !isAnyKnown {
		return fmt.Errorf("-f: the manifest makes none of these archives: %w", unknown[0])
	}
	for _, err := range unknown {
		r.Warnf("%v", err)
	}
	if !hasBudget {
		r.Warnf("%s gives none of these packs a max_size, so the page shows no budgets", m.Path)
	}
	return nil
}

// Close closes the archives, which were only read from.
func (packs Packs) Close() {
	for _, p := range packs {
		for _, a := range []archive.Archive{p.Archive, p.Earlier} {
			if a != nil {
				_ = a.Close()
			}
		}
	}
}

// ContentSize adds up the sizes of the files of the present build.
func (packs Packs) ContentSize() (size int64) {
	for _, p := range packs {
		if p.Archive != nil {
			_, own := archive.Totals(p.Archive)
			size += own
		}
	}
	return size
}

// builtSize returns the size that a build gives the files of a, which is what a
// budget limits. For a patched pack that takes writing it, to a file in scratch.
func (p Pack) builtSize(ctx context.Context, a archive.Archive, scratch string, threads int) (int64, error) {
	pair := archive.PairOf(a)
	switch {
	case pair == nil:
		return a.Size(), nil
	case pair.Patch().Committed == 0:
		return pair.BaseSize(), nil
	}
	options := archive.WriteOptions{Settings: archive.DefaultSettings(), Work: formats.Work{Threads: threads}}
	if p.Declared.Format == a.Format() {
		options.Settings = p.Declared.Settings
	}
	options.ForceNames = true
	batch := disk.Batch{Dir: disk.Unlocked(scratch)}
	defer batch.Discard()
	staged, err := batch.Stage(filepath.Base(p.Name), func(out disk.File) error {
		_, err := a.Format().Spec().Link(ctx, out, archive.Files(a.Entries()), options)
		return err
	})
	return staged.Size, err
}
