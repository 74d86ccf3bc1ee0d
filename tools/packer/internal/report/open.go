package report

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// A Request says what a report is to show.
type Request struct {
	// Paths name archives, or folders of them.
	Paths []string
	// Since is the folder or an archive of an earlier build, or "".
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

	patch *patchData
}

// An opening is a request that is being turned into a report.
type opening struct {
	Request
	*Report
}

// Open finds and opens the packs of a request.
func (r Request) Open(ctx context.Context, work formats.Work) (*Report, error) {
	o := opening{r, new(Report)}
	if err := o.open(ctx, work); err != nil {
		o.Close()
		return nil, err
	}
	return o.Report, nil
}

func (o opening) open(ctx context.Context, work formats.Work) error {
	pairs, err := o.find()
	if err != nil {
		return err
	}
	o.Packs = make([]Pack, len(pairs))
	for i, pair := range pairs {
		p := &o.Packs[i]
		p.Name = pair.name
		if err := cmp.Or(o.openArchive(pair.now, &p.Archive), o.openArchive(pair.earlier, &p.Earlier)); err != nil {
			return err
		}
		if pack := archive.PairOf(p.Archive); pack != nil && pack.Patch().Size > 0 {
			p.patch = &patchData{pack.BaseSize(), pack.Patch().Size, archive.CheckPatch(p.Archive) != nil}
		}
	}
	if o.Manifest != "" {
		if err := o.declare(pairs); err != nil {
			return err
		}
	}
	for i := range o.Packs {
		p := &o.Packs[i]
		if err := cmp.Or(o.rebuild(ctx, &p.Archive, p.Declared, work), o.rebuild(ctx, &p.Earlier, p.Declared, work)); err != nil {
			return err
		}
	}
	return nil
}

func (o opening) openArchive(path string, opened *archive.Archive) (err error) {
	if path == "" {
		return nil
	}
	if *opened, err = o.OpenArchive(path); err != nil {
		return err
	}
	if err := archive.CheckPatch(*opened); err != nil {
		o.Warnings = append(o.Warnings, err.Error()) // OpenArchive has told the terminal
	}
	return nil
}

// warnReader warns in the report too, as its reader may never see the terminal.
func (o opening) warnReader(format string, args ...any) {
	o.Warnf(format, args...)
	o.Warnings = append(o.Warnings, fmt.Sprintf(format, args...))
}

// declare looks the packs up in the manifest, and speaks up where a budget would be missing.
func (o opening) declare(pairs []pairing) error {
	m, err := manifest.Load(o.Manifest)
	if err != nil {
		return err
	}
	var unknown []error
	var dirs []string
	shown, hasBudget := map[string]bool{}, false
	for i, pair := range pairs {
		if pair.now == "" {
			continue
		}
		p := &o.Packs[i]
		if p.Declared, err = m.Pack(filepath.Base(p.Name)); err != nil {
			unknown = append(unknown, err)
			continue
		}
		shown[p.Declared.Name], hasBudget, dirs = true, hasBudget || p.Declared.MaxSize > 0, append(dirs, filepath.Dir(pair.now))
	}
	if len(shown) == 0 {
		return fmt.Errorf("-f: the manifest makes none of these archives: %w", unknown[0])
	}
	for _, err := range unknown {
		o.warnReader("%v", err)
	}
	dirs = slices.Compact(dirs)
	for _, p := range m.Packs {
		// One that lies beside those that were named was left out on purpose.
		if !shown[p.Name] && !slices.ContainsFunc(dirs, func(dir string) bool { return disk.Exists(filepath.Join(dir, p.FileName())) }) {
			o.warnReader("%s is in the manifest but not in this build, so its size is not counted; build it first", p.FileName())
		}
	}
	if !hasBudget {
		o.Warnf("%s gives none of these packs a max_size, so the report shows no budgets", m.Path)
	}
	return nil
}

// Close closes the archives, which were only read from, and removes the temporary ones.
func (r *Report) Close() {
	for _, p := range r.Packs {
		for _, a := range []archive.Archive{p.Archive, p.Earlier} {
			if a != nil {
				_ = a.Close()
			}
		}
	}
	_ = os.RemoveAll(r.scratch)
}

// ContentSize adds up the sizes of the files of the present build.
func (r *Report) ContentSize() (size int64) {
	for _, p := range r.Packs {
		if p.Archive != nil {
			_, own := archive.Totals(p.Archive)
			size += own
		}
	}
	return size
}
