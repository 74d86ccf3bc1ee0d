package build

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/scan"
)

// An outFolder is the output folder, as earlier builds have left it. It belongs to
// one manifest, so that publishing it ships the packs of no other.
type outFolder struct {
	*Checkout
	records map[string]record // by the names of their outputs
}

// CheckOut returns the error that a build would give for its output folder.
func (c *Checkout) CheckOut() error {
	_, err := c.openOut()
	return err
}

func (c *Checkout) openOut() (outFolder, error) {
	for _, name := range []string{scan.RecordFolder, disk.KeptFolder} {
		path := filepath.Join(c.Out, name)
		if info, err := os.Lstat(path); err == nil && (!info.IsDir() || scan.IsLink(info)) {
			return outFolder{}, fmt.Errorf("%s is a link or a file, where the build keeps a folder of its own; remove it", path)
		}
	}
	folder := outFolder{c, readRecords(c.Out)}
	return folder, folder.checkOwner()
}

// checkOwner refuses a folder with outputs of another manifest. Where that one is
// gone and this one makes the same files, it was only renamed or moved.
func (f outFolder) checkOwner() error {
	var foreign []string
	var owner string
	for _, name := range slices.Sorted(maps.Keys(f.records)) {
		r, path := f.records[name], filepath.Join(f.Out, name)
		if f.owns(r) || !disk.Exists(f.manifestOf(r)) && f.makes(name) || !r.Fits(path) {
			continue
		}
		foreign, owner = append(foreign, name), f.manifestOf(r)
	}
	if len(foreign) == 0 {
		return nil
	}
	const shown = 10
	if len(foreign) > shown {
		foreign = append(foreign[:shown], fmt.Sprintf("and %d more", len(foreign)-shown))
	}
	return fmt.Errorf("%s holds what another manifest, %s, built (%s); give %s a folder of its own with -o, or delete those files",
		f.Out, owner, strings.Join(foreign, ", "), f.Manifest.Path)
}

func (f outFolder) owns(r record) bool { return disk.SameFile(f.manifestOf(r), f.Manifest.Path) }

func (f outFolder) makes(name string) bool {
	return f.outputs[name] && (name != fores.IndexName || len(f.Manifest.Index) > 0)
}

// manifestOf returns where the manifest that a record names would be.
func (f outFolder) manifestOf(r record) string {
	path := filepath.FromSlash(r.Manifest)
	if filepath.IsAbs(path) {
		return path
	}
	out, _ := scan.Resolve(f.Out) // it has records, so it is there
	return filepath.Join(out, path)
}

// manifestFromOut returns the manifest's path from the output folder, which stays
// the same when a checkout is moved, and from wherever the packer is run.
func (f outFolder) manifestFromOut() string {
	out, _ := scan.Resolve(f.Out) // both have just been read
	root, _ := scan.Resolve(f.root())
	if relative, err := filepath.Rel(out, root); err == nil {
		root = relative
	}
	return filepath.ToSlash(filepath.Join(root, filepath.Base(f.Manifest.Path)))
}

// A Removal is an earlier output that the manifest no longer makes.
type Removal struct {
	Path string
	// KeptAs is where it was moved to, if it could not be proved untouched.
	KeptAs string
}

// removeStale clears the folder of the outputs that the manifest no longer makes.
// A file that has taken the place of one is the user's, and stays.
func (f outFolder) removeStale(hasIndex bool) (removals []Removal, err error) {
	current := map[string]string{} // by the name in lower case
	if hasIndex {
		current[strings.ToLower(fores.IndexName)] = fores.IndexName
	}
	for _, pack := range f.Manifest.Packs {
		current[strings.ToLower(pack.FileName())] = pack.FileName()
	}
	for _, name := range slices.Sorted(maps.Keys(f.records)) {
		r, path := f.records[name], filepath.Join(f.Out, name)
		// Where case is ignored, a pack that changed only its case is the same file.
		if now := current[strings.ToLower(name)]; now == name || now != "" && disk.SameFile(path, filepath.Join(f.Out, now)) {
			continue
		}
		switch {
		case f.isBase(path):
		case r.isIntact:
			removals, err = append(removals, Removal{Path: path}), os.Remove(path)
		case r.Fits(path):
			var kept string
			kept, err = disk.Keep(disk.Unlocked(f.Out), name, false)
			removals = append(removals, Removal{path, filepath.Join(f.Out, kept)})
		}
		if err == nil {
			err = os.Remove(scan.RecordPath(path))
		}
		if err != nil {
			return nil, err
		}
	}
	return removals, nil
}

// isBase reports whether the manifest lays a pack over the archive at path, which makes it an input.
func (f outFolder) isBase(path string) bool {
	for _, pack := range f.Manifest.Packs {
		for _, base := range pack.Bases {
			if !base.IsPack && disk.SameFile(path, filepath.Join(f.root(), base.Path)) {
				return true
			}
		}
	}
	return false
}

// lockOut waits until no other build is at work in the output folder. Two at once
// could each record the other's archive as their own.
func (c *Checkout) lockOut(ctx context.Context, watcher Watcher) (unlock func(), err error) {
	if err := os.MkdirAll(c.Out, 0o777); err != nil {
		return nil, err
	}
	for isFirstTry := true; ctx.Err() == nil; isFirstTry = false {
		lock, err := disk.Lock(c.Out)
		if err == nil {
			return func() { _ = lock.Close() }, nil
		}
		if !errors.Is(err, disk.ErrBusy) {
			// A network's file system may have no locks. No stamp is trusted there, and so no record.
			return func() {}, nil
		}
		if isFirstTry {
			watcher.Warnf("waiting for another program that is writing to %s", c.Out)
		}
		time.Sleep(50 * time.Millisecond)
	}
	return nil, ctx.Err()
}
