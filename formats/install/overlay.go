package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/download"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/patchhead"
	"github.com/rules-pak/rules_pak/internal/site"
)

// An Overlay is the input of [WriteOverlay]. Files are matched by the last part
// of their paths, and no other file is looked at.
type Overlay struct {
	// Packs are today's archives.
	Packs []string
	// Shipped are the archives and patches that players have. Of files with the
	// same name the last counts, as if each release were copied over the one
	// before. An index among them is passed over.
	Shipped []string
	// Index, if set, is the game's list of pack names, from Packs or Shipped.
	Index []string
}

// WriteOverlay fills the folder dir, which must be new or empty, with the files
// that give today's packs when they are copied over the shipped ones: for each
// pack a patch, a replacement or nothing, and the index of the result.
//
// Copying cannot delete, so where [UpdateWith] would remove a patch, the folder has
// one that commits nothing. The bytes depend on the inputs' names and contents
// alone.
func WriteOverlay(ctx context.Context, dir string, overlay Overlay, options fores.PatchOptions) ([]Outcome, error) {
	today, files, err := overlay.byName()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if entries, err := os.ReadDir(dir); err != nil {
		return nil, err
	} else if len(entries) > 0 {
		return nil, fmt.Errorf("%s is not empty, and its files would be shipped too; name a new folder", dir)
	}
	staging := &disk.Staging{Dir: disk.Unlocked(dir), Folder: tempFolder}
	defer staging.Clear()
	r := &release{Inventory: new(site.Inventory), files: today}
	if err := r.describe(ctx, today.Names(), options.Threads); err != nil {
		return nil, err
	}
	job := &download.Job{Inventory: r.Inventory, Staging: staging, Free: func() int64 { return disk.Free(dir) }, PatchOptions: options}
	for _, f := range r.Files {
		want := download.Want{File: f, IsPack: gamedir.IsPack(f.Name), From: today.Locate(f.Name)}
		if want.Have, err = download.Inspect(ctx, files.Locate(f.Name)); err == nil && want.IsPack {
			err = want.Have.InspectPack(ctx, nil, options.Threads)
		}
		if job.Wants = append(job.Wants, want); err != nil {
			return nil, err
		}
	}
	plan, err := download.NewPlan(ctx, job)
	if err == nil {
		err = checkArchives(ctx, plan)
	}
	if err == nil {
		err = plan.Run(ctx, nil)
	}
	if err != nil {
		return nil, err
	}
	w := &overlayWriter{staging: staging, files: files, staged: map[string]string{}}
	results := plan.Results()
	for _, want := range job.Wants {
		if err := w.add(want, results[want.Name]); err != nil {
			return nil, err
		}
	}
	if len(overlay.Index) > 0 {
		size, err := w.write(fores.IndexName, func(out disk.File) error {
			return gamedir.WriteIndex(out, overlay.Index, files.OpenPack, options.Compression)
		})
		if err != nil {
			return nil, err
		}
		w.outcomes = append(w.outcomes, Outcome{Name: fores.IndexName, Action: Added, Written: size})
	}
	for name, staged := range w.staged {
		if err := staging.Place(staged, name); err != nil {
			return nil, err
		}
	}
	return w.outcomes, nil
}

func (r Overlay) byName() (today, shipped gamedir.Files, err error) {
	named, err := FilesNamed(r.Packs)
	if today = gamedir.Files(named); err != nil {
		return nil, nil, err
	}
	for _, path := range r.Packs {
		if !delta.IsArchive(path, path) || gamedir.IsPatch(path) {
			return nil, nil, fmt.Errorf("%s is not named as a full %s archive", path, archive.Choices(".", ""))
		}
	}
	shipped = gamedir.Files{}
	for _, path := range r.Shipped {
		name := filepath.Base(path)
		if strings.HasPrefix(name, gamedir.OwnPrefix) {
			continue
		}
		if _, err := os.Stat(path); err != nil { // or a missing patch would pass for none
			return nil, nil, err
		}
		named := today[name] != "" || archive.ByExtension(name) != nil || strings.EqualFold(filepath.Ext(name), filepath.Ext(fores.IndexName))
		if !named && (filepath.Ext(name) == "" || !delta.IsArchive(name, path)) {
			return nil, nil, fmt.Errorf("the shipped file %s is not named as an archive, a patch or an index; give it the name that it has in the game's folder", path)
		}
		shipped[name] = path
	}
	return today, shipped, shipped.CheckPatches("add the base to the shipped files, or players would download the whole pack")
}

type overlayWriter struct {
	staging *disk.Staging
	// files tells where the bytes lie that players will have under each name, and staged which of them are new.
	files    gamedir.Files
	staged   map[string]string
	outcomes []Outcome
}

func (w *overlayWriter) note(name, staged string) {
	w.staged[name], w.files[name] = staged, w.staging.Path(staged)
}

func (w *overlayWriter) write(name string, write func(disk.File) error) (int64, error) {
	w.note(name, name)
	err := w.staging.Write(name, write)
	return w.staging.Sizes()[name], err
}

func (w *overlayWriter) add(want download.Want, result *download.Result) error {
	c := changeFor(&want, result)
	if w.outcomes = append(w.outcomes, c.Outcome); result != nil {
		w.note(c.file(), c.Staged)
	}
	if !dropsPatch(&want, result) {
		return nil
	}
	base, err := gamedir.OpenPair(w.files[want.Name], "")
	if err != nil {
		return err
	}
	defer base.Close()
	_, err = w.write(fores.PatchPath(want.Name), disk.Writing(patchhead.For(base.PackHash())))
	return err
}
