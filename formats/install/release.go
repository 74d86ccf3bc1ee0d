package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// A Release is the input of [WriteRelease]. Files are matched by the last part
// of their paths, and no other file is looked at.
type Release struct {
	// Packs are today's .fores and .vfs archives.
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
	files, err := release.shippedByName()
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
	w := &releaseWriter{batch: disk.Batch{Dir: disk.Unlocked(dir)}, options: options, files: files}
	defer w.batch.Discard()
	for _, pack := range release.Packs {
		if err := w.addArchive(ctx, pack); err != nil {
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

func (r Release) shippedByName() (map[string]string, error) {
	today := map[string]string{}
	for _, path := range r.Packs {
		name := filepath.Base(path)
		if !isArchive(name) {
			return nil, fmt.Errorf("%s is not named as a full .fores or .vfs archive", path)
		}
		if other, twice := today[name]; twice {
			return nil, fmt.Errorf("%s and %s have the same name; leave out one", other, path)
		}
		today[name] = path
	}
	shipped := map[string]string{}
	for _, path := range r.Shipped {
		name := filepath.Base(path)
		if !isArchive(name) && !gamedir.IsPatch(name) && !hasExt(name, filepath.Ext(fores.IndexName)) {
			return nil, fmt.Errorf("the shipped file %s is not named as an archive, a patch or an index; give it the name that it has in the game's folder", path)
		}
		if _, err := os.Stat(path); gamedir.IsPatch(name) && err != nil { // or it would pass for no patch
			return nil, err
		}
		shipped[name] = path
	}
	return shipped, nil
}

type releaseWriter struct {
	batch   disk.Batch
	options fores.PatchOptions
	// files tells where the bytes lie that players will have under each name.
	files    map[string]string
	outcomes []Outcome
}

func (w *releaseWriter) stage(name string, write func(disk.File) error) error {
	staged, err := w.batch.Stage(name, write)
	w.files[name] = staged.Path
	return err
}

func (w *releaseWriter) locate(name string) location {
	return location{w.files[name], w.files[fores.PatchPath(name)]}
}

func (w *releaseWriter) addArchive(ctx context.Context, path string) error {
	name := filepath.Base(path)
	s, err := decide(ctx, w.locate(name), location{base: path}, verified{}, w.options)
	if err != nil {
		return err
	}
	defer s.target.Close()
	switch s.Action {
	case Patched:
		err = w.stage(fores.PatchPath(name), func(out disk.File) error { return writePatch(ctx, out, s) })
	case Added, Replaced:
		err = w.stage(name, func(out disk.File) error { return s.writeWhole(ctx, out, w.options.Threads) })
	default:
	}
	if err == nil && s.dropPatch {
		err = w.addEmptyPatch(name)
	}
	w.outcomes = append(w.outcomes, s.Outcome)
	return err
}

// writePatch appends to a copy of the shipped patch.
func writePatch(ctx context.Context, out disk.File, s *step) error {
	if s.patchBound {
		shipped, err := gamedir.Open(s.installed.patch)
		if err != nil {
			return err
		}
		defer shipped.Close()
		if _, err := copyFile(ctx, out, shipped); err != nil {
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
		return gamedir.WriteIndex(out, names, func(name string) (*gamedir.Pair, error) {
			at := w.locate(name + fores.Ext)
			if at.base == "" {
				return nil, fmt.Errorf("the index names %q, and %s is neither among today's packs nor among the shipped files", name, name+fores.Ext)
			}
			return gamedir.OpenPair(at.base, at.patch)
		}, w.options.Compression)
	})
	w.outcomes = append(w.outcomes, Outcome{Name: fores.IndexName, Action: Added, Written: staged.Size})
	return err
}
