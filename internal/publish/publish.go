// Package publish writes a release into a site.
//
// It reads the earlier releases, copies and describes the files, makes the deltas,
// and only then moves anything into the site. The listing goes last.
package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

// A Release is what is to be published. [install.Publication] describes its fields.
type Release struct {
	Files            gamedir.Files
	Product, Channel string
	Number, Keep     int
	Executable       map[string]bool
	Optional         map[string][]string
	Drop             []string
	DropAny          bool
	Previous         []string
}

// A Summary tells what was published. [install.Summary] describes its fields.
type Summary struct {
	Product, Channel string
	Number, Files    int
	Size, Download   int64
	Parts            map[string]int64
	Added, Dropped   []string
	Updates          map[string]int64
}

const defaultKeep = 3

type publisher struct {
	Release
	work  formats.Work
	store *store
	// earlier are the releases to make deltas from, by rising number.
	earlier   []*earlier
	files     []*file
	inventory site.Inventory
	// past has the versions of the earlier releases, by ID.
	past map[content.Sum]site.Version
}

// Write publishes a release into the folder dir.
func Write(ctx context.Context, dir string, release Release, work formats.Work) (_ Summary, err error) {
	p := &publisher{Release: release, work: work, past: map[content.Sum]site.Version{}}
	p.Channel, p.Keep = cmp.Or(p.Channel, site.DefaultChannel), cmp.Or(p.Keep, defaultKeep)
	if err := p.check(ctx, dir); err != nil {
		return Summary{}, err
	}
	if p.store, err = openStore(ctx, dir); err != nil {
		return Summary{}, err
	}
	defer func() {
		for _, f := range p.files {
			_ = f.inside.Close() // only read from
		}
		p.store.close()
	}()
	if err := p.readEarlier(ctx); err != nil {
		return Summary{}, err
	}
	summary := Summary{Product: p.Product, Channel: p.Channel, Number: p.Number}
	if summary.Added, summary.Dropped, err = p.compareNames(); err != nil {
		return Summary{}, err
	}
	for _, step := range []func(context.Context) error{p.addFiles, p.addDeltas, p.addBundles, p.pruneDeltas, p.commit} {
		if err := step(ctx); err != nil {
			return Summary{}, err
		}
	}
	p.sumUp(&summary)
	return summary, nil
}

// check refuses what can be known to be wrong before the site is touched.
func (p *publisher) check(ctx context.Context, dir string) (err error) {
	if p.Number < 0 || p.Keep < 0 {
		return errors.New("the release's number, and the number of releases to keep, must be 1 or more")
	}
	// A site may lie in the folder that is published.
	p.Files = maps.Clone(p.Files)
	for _, folder := range append([]string{dir}, p.Previous...) {
		if isSite(ctx, folder) || folder == dir {
			isInside := inside(folder)
			maps.DeleteFunc(p.Files, func(_, path string) bool { return isInside(path) })
		}
	}
	for name, path := range p.Files {
		if gamedir.IsPatch(name) {
			return fmt.Errorf(`%s is a patch, and a site holds full packs; publish a build, or use "packer compact" first`, path)
		}
		if strings.HasSuffix(name, site.ListingExt) && isListing(path) {
			return fmt.Errorf("%s is the listing of a site, which is no part of a game; publish the folder that the build wrote, with no site in it", path)
		}
	}
	names := p.Files.Names()
	if len(names) == 0 {
		return errors.New("there is no file to publish; name the folder that holds the game, and another for the site")
	}
	problems := []error{site.CheckLabel("channel", p.Channel), site.CheckNames(names, gamedir.CheckFileName)}
	if p.Product != "" {
		problems = append(problems, site.CheckLabel("product", p.Product))
	}
	for _, part := range slices.Sorted(maps.Keys(p.Optional)) {
		problems = append(problems, site.CheckLabel("part", part))
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	p.inventory.Index, err = p.Files.Indexed()
	return err
}

// inside returns a test for the paths that lie below a folder.
func inside(folder string) func(path string) bool {
	here, _ := os.Getwd() // without it, relative paths are compared as they are
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(here, path)
	}
	prefix := absolute(folder) + string(filepath.Separator)
	return func(path string) bool { return strings.HasPrefix(absolute(path), prefix) }
}

// compareNames holds the release against the latest, whose players lose what it lacks.
func (p *publisher) compareNames() (added, dropped []string, err error) {
	had := map[string]bool{}
	var problems formats.Problems
	for _, old := range p.latest().Files {
		if had[old.Name] = true; p.Files[old.Name] != "" {
			continue
		}
		dropped = append(dropped, old.Name)
		if isArchive := old.Unpacked > 0 || archive.ByExtension(old.Name) != nil; isArchive && !p.DropAny && !slices.Contains(p.Drop, old.Name) {
			problems.Addf("players have %s, and would lose it; build all of the game or, if it is to go, pass --drop %q", old.Name, old.Name)
		}
	}
	for _, name := range p.Drop {
		if p.Files[name] != "" {
			problems.Addf("%s is to be dropped, and is still there; delete it, or do not drop it", p.Files[name])
		}
	}
	return slices.DeleteFunc(p.Files.Names(), func(name string) bool { return had[name] }), dropped, problems.Err()
}

// latest returns the inventory of the newest earlier release, or an empty one.
func (p *publisher) latest() *site.Inventory {
	if len(p.earlier) == 0 {
		return new(site.Inventory)
	}
	return p.earlier[len(p.earlier)-1].Inventory
}

func (p *publisher) sumUp(s *Summary) {
	s.Files, s.Parts, s.Updates = len(p.files), map[string]int64{}, map[string]int64{}
	for _, f := range p.files {
		if s.Size += f.Size; f.Part != "" {
			s.Parts[f.Part] += f.Size
		}
	}
	s.Download = p.download(nil)
	for _, old := range p.earlier {
		s.Updates[old.name] = p.download(old.Files)
	}
}

// download returns what a player who has some files fetches for all of the release.
func (p *publisher) download(installed []site.File) (size int64) {
	has, sizes, prices := idsOf(installed), map[content.Sum]int64{}, map[content.Sum]int64{}
	for _, f := range p.files {
		if !has[f.ID()] {
			sizes[f.ID()], prices[f.ID()] = f.Size, f.Price()
		}
	}
	for _, d := range site.Route(p.inventory.Deltas, func(id content.Sum) bool { return has[id] }, prices) {
		size += d.Size
		for _, id := range d.To {
			delete(sizes, id)
		}
	}
	for _, whole := range sizes {
		size += whole
	}
	return size
}

func idsOf(files []site.File) map[content.Sum]bool {
	ids := make(map[content.Sum]bool, len(files))
	for i := range files {
		ids[files[i].ID()] = true
	}
	return ids
}
