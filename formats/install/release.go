package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// A Release is the input of [WriteRelease]. Files are matched by the last part
// of their paths, and no other file is looked at.
type Release struct {
	// Packs are today's archives.
	Packs []string
	// Shipped are the archives and patches that players have. Of files with the
	// same name the last counts, as if each release were copied over the one
	// before. An index among them is passed over.
	Shipped []string
	// Index, if set, is the game's list of pack names, from Packs or Shipped.
	Index []string
}

// WriteRelease fills the folder dir, which must be new or empty, with the files
// that give today's packs when they are copied over the shipped ones: for each
// pack a patch, a replacement or nothing, and the index of the result.
//
// Copying cannot delete, so where [Update] would remove a patch, the folder has
// one that commits nothing. The bytes depend on the inputs' names and contents
// alone.
func WriteRelease(ctx context.Context, dir string, release Release, options fores.PatchOptions) ([]Outcome, error) {
	today, files, err := release.byName()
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
	w := &releaseWriter{batch: disk.Batch{Dir: disk.Unlocked(dir)}, options: options, files: files, source: localSource{files: today, threads: options.Threads}}
	defer w.batch.Discard()
	for _, pack := range release.Packs {
		if err := w.addArchive(ctx, filepath.Base(pack)); err != nil {
			return nil, err
		}
	}
	if len(release.Index) > 0 {
		if err := w.addIndex(release.Index); err != nil {
			return nil, err
		}
	}
	return w.outcomes, w.batch.Commit()
}

func (r Release) byName() (today, shipped Files, err error) {
	if today, err = FilesNamed(r.Packs); err != nil {
		return nil, nil, err
	}
	for _, path := range r.Packs {
		if !isArchive(filepath.Base(path), path) {
			return nil, nil, fmt.Errorf("%s is not named as a full %s archive", path, archive.Choices(".", ""))
		}
	}
	shipped = Files{}
	for _, path := range r.Shipped {
		name := filepath.Base(path)
		if strings.HasPrefix(name, ownPrefix) {
			continue
		}
		if _, err := os.Stat(path); err != nil { // or a missing patch would pass for none
			return nil, nil, err
		}
		named := today[name] != "" || archive.ByExtension(name) != nil || strings.EqualFold(filepath.Ext(name), filepath.Ext(fores.IndexName))
		if !named && (filepath.Ext(name) == "" || !isArchive(name, path)) {
			return nil, nil, fmt.Errorf("the shipped file %s is not named as an archive, a patch or an index; give it the name that it has in the game's folder", path)
		}
		shipped[name] = path
	}
	return today, shipped, shipped.checkPatches("add the base to the shipped files, or players would download the whole pack")
}

type releaseWriter struct {
	batch   disk.Batch
	options fores.PatchOptions
	// files tells where the bytes lie that players will have under each name.
	files    Files
	source   localSource
	outcomes []Outcome
}

func (w *releaseWriter) stage(name string, write func(disk.File) error) error {
	staged, err := w.batch.Stage(name, write)
	w.files[name] = staged.Path
	return err
}

func (w *releaseWriter) addArchive(ctx context.Context, name string) error {
	s, err := decide(ctx, w.source, name, w.files.locate(name), w.options, func(s *step, t *target) error {
		if s.Action == Patched {
			return w.stage(fores.PatchPath(name), func(out disk.File) error { return writePatch(ctx, out, s) })
		}
		return w.stage(name, func(out disk.File) error {
			_, err := t.write(ctx, out, w.options.Threads)
			return err
		})
	})
	if err != nil {
		return err
	}
	if w.outcomes = append(w.outcomes, s.Outcome); s.dropPatch {
		return w.addEmptyPatch(name)
	}
	return nil
}

// writePatch appends to a copy of the shipped patch.
func writePatch(ctx context.Context, out disk.File, s *step) error {
	if s.patchBound {
		shipped, err := gamedir.Open(s.patch)
		if err != nil {
			return err
		}
		defer shipped.Close()
		if err := copyFile(ctx, out, shipped); err != nil {
			return err
		}
	}
	return s.plan.Apply(ctx, out)
}

func (w *releaseWriter) addEmptyPatch(name string) error {
	base, err := gamedir.OpenPair(w.files[name], "")
	if err != nil {
		return err
	}
	defer base.Close()
	return w.stage(fores.PatchPath(name), func(out disk.File) error {
		_, err := out.Write(base.EmptyPatch())
		return err
	})
}

func (w *releaseWriter) addIndex(names []string) error {
	staged, err := w.batch.Stage(fores.IndexName, func(out disk.File) error {
		return gamedir.WriteIndex(out, names, w.files.openPack, w.options.Compression)
	})
	w.outcomes = append(w.outcomes, Outcome{Name: fores.IndexName, Action: Added, Written: staged.Size})
	return err
}
