package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

// A Publication is the input of [Publish].
type Publication struct {
	// Files are the full archives, and their index if the game has one. Other
	// files are left out.
	Files Files
	// Previous are the releases to make deltas from: sites, or the archives and
	// patches that players have.
	Previous []Files
	// Number is by default one more than the highest previous one.
	Number int
}

// Published tells what [Publish] wrote.
type Published struct {
	Number   int
	Archives int
	Size     int64 // of the archives
	// Updates has for each previous release the bytes of its deltas, and of the
	// archives that changed and have none.
	Updates []int64
}

// Publish writes a site into dir, which must be empty or hold an earlier site.
// That may be among the previous ones. The bytes depend on the inputs' names and
// contents alone.
func Publish(ctx context.Context, dir string, p Publication, work formats.Work) (Published, error) {
	w := &siteWriter{batch: disk.Batch{Dir: disk.Unlocked(dir), KeepEqual: true}, work: work, written: map[string]bool{}}
	r, err := p.check()
	if err != nil {
		return Published{}, err
	}
	if w.previous, w.listing.Number, err = p.readPrevious(); err != nil {
		return Published{}, err
	}
	replaced, err := siteIn(dir, w.listing.Number)
	if err != nil {
		return Published{}, err
	}
	defer w.batch.Discard()
	w.listing.Index, w.Updates = r.index, make([]int64, len(w.previous))
	for _, name := range r.names {
		if err := w.addArchive(ctx, name, p.Files[name]); err != nil {
			return Published{}, err
		}
	}
	if r.index != nil {
		if _, err := w.add(ctx, fores.IndexName, content.Path(p.Files[fores.IndexName]), nil); err != nil {
			return Published{}, err
		}
	}
	w.Number, w.Archives = w.listing.Number, len(r.names)
	return w.Published, w.commit(replaced)
}

func (p Publication) check() (release, error) {
	for name, path := range p.Files {
		if gamedir.IsPatch(name) {
			return release{}, fmt.Errorf(`%s is a patch, and a site holds full packs; publish a build, or use "packer compact" first`, path)
		}
	}
	r, err := p.Files.check()
	if err == nil && len(r.names) == 0 {
		err = fmt.Errorf("there is no %s archive to publish; name the folder that the build wrote", archive.Choices(".", ""))
	}
	for _, name := range r.names {
		if bad := site.CheckName(name); bad != nil {
			return r, fmt.Errorf("%s: %w", p.Files[name], bad)
		}
	}
	return r, err
}

// A previous release has sums if it is a site.
type previous struct {
	files Files
	sums  map[string]site.Sum
}

func (p Publication) readPrevious() (all []previous, number int, err error) {
	highest := 0
	for i, files := range p.Previous {
		listing, err := files.listing()
		if err != nil {
			return nil, 0, err
		}
		if err := files.checkPatches("give all the files that players have"); err != nil {
			return nil, 0, err
		}
		old := previous{files, map[string]site.Sum{}}
		if listing != nil {
			highest = max(highest, listing.Number)
			for _, a := range listing.Archives {
				if old.sums[a.Name] = a.SHA256; files[a.Name] == "" {
					return nil, 0, fmt.Errorf("%s lists %s, which is missing; give the whole site as it was published", files[site.ListingName], a.Name)
				}
			}
		} else if len(files.archives()) == 0 {
			return nil, 0, fmt.Errorf("previous release %d of %d holds no archive; give the site as it was published", i+1, len(p.Previous))
		}
		all = append(all, old)
	}
	if number = cmp.Or(p.Number, highest+1); number <= highest {
		return nil, 0, fmt.Errorf("the number %d is not above %d, so players would refuse the release or take it for an earlier one; choose a higher number", number, highest)
	}
	return all, number, nil
}

// siteIn returns the names of the files of the site that dir holds, if any.
func siteIn(dir string, number int) ([]string, error) {
	listing, err := Files{site.ListingName: filepath.Join(dir, site.ListingName)}.listing()
	if err != nil {
		return nil, err
	}
	if listing == nil {
		entries, err := os.ReadDir(dir)
		if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
			return !strings.HasPrefix(entry.Name(), ".") && entry.Name() != site.PartsFolder // which a failed run leaves
		}) {
			return nil, fmt.Errorf("%s holds other files than a site; name a new folder", dir)
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		return nil, err
	}
	if number < listing.Number {
		return nil, fmt.Errorf("%s holds release %d, and players who have that would refuse release %d; give it as a previous release, or choose a number", dir, listing.Number, number)
	}
	names := []string{fores.IndexName}
	for _, a := range listing.Archives {
		names = append(names, a.Name, a.Chunks.PartName())
		for _, d := range a.Deltas {
			names = append(names, d.PartName())
		}
	}
	return names, nil
}

// commit puts the listing in place last, and then removes what only the site
// that it replaces had.
func (w *siteWriter) commit(replaced []string) error {
	data, err := w.listing.Encode()
	if err != nil {
		return fmt.Errorf("%s: %w", site.ListingName, err)
	}
	staged, err := w.batch.Stage(site.ListingName, func(out disk.File) error {
		_, err := out.Write(data)
		return err
	})
	if err != nil {
		return err
	}
	if err := w.batch.Commit(); err != nil {
		return err
	}
	if !staged.Unchanged {
		replaced = append(replaced, site.SignatureName)
	}
	for _, name := range replaced {
		if w.written[name] {
			continue
		}
		if err := w.batch.Dir.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
