package install

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// A commit makes the pending changes of one product. It is the only code of an
// update that touches the game's files.
type commit struct {
	*update
	product *product
	staging *disk.Staging
	// folders are those that are known to exist, and to have no link on the way.
	folders map[string]bool
}

// commit also reports the files that are unchanged, and brings the index up to date.
func (u *update) commit(ctx context.Context, p *product, unchanged []Outcome) error {
	c, first := &commit{u, p, u.stagingOf(p), map[string]bool{".": true}}, len(u.outcomes)
	if err := c.check(ctx); err != nil {
		return err
	}
	// A file that an earlier commit of this run has changed is not told of twice.
	told := map[string]bool{}
	for _, outcome := range u.outcomes {
		told[outcome.Name] = true
	}
	u.outcomes = append(u.outcomes, slices.DeleteFunc(unchanged, func(o Outcome) bool { return told[o.Name] })...)
	err := c.run(ctx)
	slices.SortStableFunc(u.outcomes[first:], func(a, b Outcome) int { return strings.Compare(a.Name, b.Name) })
	if err != nil {
		return err
	}
	if p.Files[fores.IndexName] == nil { // or it has been copied
		index, err := u.rebuildIndex()
		if err != nil {
			return fmt.Errorf("the files are up to date, but not the index: %w", err)
		}
		u.outcomes = append(u.outcomes, slices.DeleteFunc(index, func(o Outcome) bool { return told[o.Name] && o.Action == Unchanged })...)
	}
	for _, change := range p.Pending.changes() {
		if p.Files[change.file()] = []content.Sum{change.Sum}; change.Staged == "" {
			delete(p.Files, change.file())
		}
	}
	p.Pending = nil
	if err := u.saveRecord(); err != nil {
		return err
	}
	c.staging.Clear()
	return nil
}

// check finds what would stop the commit half way.
func (c *commit) check(ctx context.Context) error {
	var paths []string
	for _, change := range c.product.Pending.changes() {
		if err := c.checkBase(ctx, change); err != nil {
			return err
		}
		if change.Action != Added && change.file() != fores.IndexName {
			paths = append(paths, c.Join(change.file()))
		}
	}
	// An engine that opens an archive again by its path would read the new one with
	// the old one's offsets. A running program does not, and may be our own launcher.
	isArchive := func(path string) bool {
		opened, err := archive.Open(path, archive.Options{NoPatch: true})
		if err == nil {
			_ = opened.Close() // only read from
		}
		return err == nil || archive.ByExtension(path) != nil
	}
	if path := disk.FirstInUse(paths, isArchive); path != "" {
		return fmt.Errorf("the update is downloaded and nothing is changed yet, because of %s: %w", path, ErrInUse)
	}
	return nil
}

func (c *commit) run(ctx context.Context) error {
	changes := c.product.Pending.changes()
	for _, change := range changes {
		apply := c.place
		if change.Staged == "" {
			apply = c.remove
		}
		if err := apply(ctx, change); err != nil {
			return err
		}
	}
	if len(changes) == 0 {
		return nil
	}
	// The record forgets the old sums next, so the new names must be durable.
	return c.Sync(slices.DeleteFunc(slices.Sorted(maps.Keys(c.folders)), func(folder string) bool { return !c.has(folder) })...)
}

// mayDestroy reports whether the bytes under a name are those of a release. The index
// is a cache, which the engine rewrites as it likes.
func (c *commit) mayDestroy(ctx context.Context, name string) (bool, error) {
	sum, err := c.sumOf(ctx, name)
	return !sum.IsZero() && (name == fores.IndexName || slices.Contains(c.product.Files[name], sum)), err
}

func (c *commit) remove(ctx context.Context, change change) (err error) {
	name, folder := change.Name, path.Dir(change.Name)
	if info, err := os.Lstat(c.Join(name)); err != nil || !isRegular(info) || disk.FirstNonFolder(c.Dir, folder) != "" {
		return nil //nolint:nilerr // it is gone, and whatever is there now is not in the way
	}
	// What made a patch needless may be a rename, and that must reach the disk first.
	isPatch := gamedir.IsPatch(name)
	if isPatch {
		err = c.Sync(folder)
	}
	mayDestroy, sumErr := c.mayDestroy(ctx, name)
	if err = cmp.Or(err, sumErr); err == nil && mayDestroy {
		err = c.staging.Discard(name)
	} else if err == nil {
		change.Kept, err = disk.Keep(c.Dir, name, false)
	}
	if err == nil && isPatch {
		err = c.Sync(folder)
	}
	if err != nil {
		return err
	}
	c.outcomes = append(c.outcomes, change.Outcome)
	for ; folder != "." && os.Remove(c.Join(folder)) == nil; folder = path.Dir(folder) { // only an empty one goes
		delete(c.folders, folder)
	}
	c.folders[folder] = true
	return nil
}

func (c *commit) place(ctx context.Context, change change) error {
	name, staged := change.file(), c.staging.Path(change.Staged)
	old, absent := os.Lstat(c.Join(name))
	if absent == nil && !disk.Exists(staged) { // a run that was stopped has placed it
		return nil
	}
	if !c.folders[path.Dir(name)] {
		if err := c.makeFolder(path.Dir(name)); err != nil {
			return err
		}
		old, absent = os.Lstat(c.Join(name))
	}
	if absent == nil {
		mayDestroy, err := c.mayDestroy(ctx, name)
		if err == nil && !mayDestroy && (!old.IsDir() || os.Remove(c.Join(name)) != nil) {
			change.Kept, err = disk.Keep(c.Dir, name, isRegular(old))
		}
		if err != nil {
			return err
		}
	}
	// Windows, FAT and some shares have no permissions, so a failure to set them is none.
	if absent == nil && isRegular(old) {
		_ = os.Chmod(staged, withExecutable(old.Mode(), change.Executable))
	} else if change.Executable {
		if info, err := os.Stat(staged); err == nil {
			_ = os.Chmod(staged, withExecutable(info.Mode(), true))
		}
	}
	if err := c.staging.Place(change.Staged, name); err != nil {
		return err
	}
	c.outcomes = append(c.outcomes, change.Outcome)
	return nil
}

// makeFolder moves away a file or a link that lies in its way.
func (c *commit) makeFolder(folder string) error {
	if obstacle := disk.FirstNonFolder(c.Dir, folder); obstacle != "" {
		kept, err := disk.Keep(c.Dir, obstacle, false)
		if err != nil {
			return err
		}
		c.outcomes = append(c.outcomes, Outcome{Name: obstacle, Action: Moved, Reason: "the release has a folder there", Kept: kept})
	}
	for above := folder; !c.folders[above]; above = path.Dir(above) {
		c.folders[above] = true
	}
	return os.MkdirAll(c.Join(folder), 0o777)
}
