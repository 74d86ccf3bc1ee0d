package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/download"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/scan"
	"github.com/rules-pak/rules_pak/internal/site"
)

// An earlier is a release that players may have.
type earlier struct {
	*site.Inventory
	name string // in messages
	// A site has a host and a listing. From version 2 on, text is that of its inventory.
	host    fetch.Host
	listing site.Listing
	text    []byte
	// A plain folder has files instead.
	files gamedir.Files
}

// isSite reports whether a path is that of a listing, or of a folder with one.
func isSite(ctx context.Context, path string) bool {
	if fetch.IsURL(path) {
		return false
	}
	if isListing(path) {
		return true
	}
	listings, _ := site.Listings(ctx, path) // whoever reads it next reports the error
	return len(listings) > 0
}

// isListing reads only the first bytes, since a game can have thousands of JSON files.
func isListing(path string) bool {
	file, err := gamedir.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(site.ListingStart))
	_, _ = file.ReadAt(start, 0) // what cannot be read fails when it is copied
	return string(start) == site.ListingStart
}

// readEarlier reads the site's own last release and the previous ones, and settles the product and the number.
func (p *publisher) readEarlier(ctx context.Context) error {
	highest := 0
	take := func(host fetch.Host, listings map[string]*site.Listing, channel string) error {
		for _, name := range slices.Sorted(maps.Keys(listings)) {
			l := listings[name]
			highest = max(highest, l.Number)
			if p.Product = cmp.Or(p.Product, l.Product); l.Product != "" && l.Product != p.Product {
				return fmt.Errorf("%s is a release of %q, and not of %q; give each product a site of its own", host.Locate(name+site.ListingExt), l.Product, p.Product)
			}
		}
		// A new channel starts from the default one.
		l := cmp.Or(listings[cmp.Or(channel, p.Channel)], listings[site.DefaultChannel])
		if l == nil || slices.ContainsFunc(p.earlier, func(e *earlier) bool { return slices.Equal(e.listing.Bytes, l.Bytes) }) {
			return nil
		}
		inventory, text, err := site.ReadInventory(ctx, host, l, nil)
		if err != nil {
			return fmt.Errorf("%w; give the whole site as it was published", err)
		}
		p.earlier = append(p.earlier, &earlier{Inventory: inventory, name: host.Locate(l.Channel + site.ListingExt), host: host, listing: *l, text: text})
		return nil
	}
	if err := take(fetch.Folder(p.store.dir), p.store.listings, ""); err != nil {
		return err
	}
	for _, address := range p.Previous {
		host, channel, err := site.Open(address, fetch.Options{})
		if err != nil {
			return err
		}
		listings, err := p.listingsAt(ctx, host, channel)
		if folder, isFolder := host.(fetch.Folder); err == nil && len(listings) == 0 && isFolder && !disk.SameFile(string(folder), p.store.dir) {
			err = p.readPlainFolder(ctx, string(folder))
		} else if err == nil {
			err = take(host, listings, channel)
		}
		if err != nil {
			return fmt.Errorf("a previous release: %w", err)
		}
	}
	slices.SortStableFunc(p.earlier, func(a, b *earlier) int { return cmp.Compare(a.listing.Number, b.listing.Number) })
	if p.Product == "" {
		return errors.New("a product's first release needs its name, which later ones inherit; pass --product, as in --product lighthouse")
	}
	if p.Number = cmp.Or(p.Number, highest+1); p.Number <= highest {
		return fmt.Errorf("the number %d is not above %d, so players would refuse the release or take it for an earlier one; choose a higher number", p.Number, highest)
	}
	for _, old := range p.earlier {
		maps.Copy(p.past, old.Versions())
	}
	return nil
}

// listingsAt returns all listings of a folder. A server cannot be listed, so it is asked for the likely ones.
func (p *publisher) listingsAt(ctx context.Context, host fetch.Host, channel string) (map[string]*site.Listing, error) {
	if folder, isFolder := host.(fetch.Folder); isFolder {
		return site.Listings(ctx, string(folder))
	}
	listings := map[string]*site.Listing{}
	var missing error
	for _, name := range slices.Compact([]string{cmp.Or(channel, p.Channel), site.DefaultChannel}) {
		switch l, err := site.ReadListing(ctx, host, name+site.ListingExt); {
		case err == nil:
			listings[name] = l
		case name == channel || !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, site.ErrNoListing):
			return nil, err
		default:
			missing = err
		}
	}
	if len(listings) == 0 {
		return nil, missing
	}
	return listings, nil
}

// readPlainFolder takes a game that was shipped in some other way for a release with no number.
func (p *publisher) readPlainFolder(ctx context.Context, dir string) error {
	found, err := scan.Tree(ctx, dir, scan.Options{Prune: func(_ string, entry fs.FileInfo) bool { return scan.IsLitter(entry.Name()) }})
	if err != nil {
		return err
	}
	old, sizes := &earlier{Inventory: new(site.Inventory), name: dir, files: gamedir.Files{}}, map[string]int64{}
	for _, file := range found {
		old.files[file.Path], sizes[file.Path] = file.Origin(), file.Size
	}
	if err := old.files.CheckPatches("give all the files that players have"); err != nil {
		return err
	}
	for _, name := range old.files.Names() {
		if site.IsBlobName(name) {
			return fmt.Errorf("%s has the files of a site, and no listing; give the whole site as it was published", dir)
		}
		have, err := download.Inspect(ctx, old.files.Locate(name))
		if err != nil {
			return err
		}
		f := file{File: site.File{Name: name}}
		f.Size, f.SHA256 = sizes[name], download.Stored(have.BaseSum, have.PatchSum)
		if err := cmp.Or(f.lookInside(ctx, have.Location, p.work.Threads), f.inside.Close()); err != nil {
			return err
		}
		old.Files = append(old.Files, f.File)
	}
	if p.earlier = append(p.earlier, old); len(old.Files) == 0 {
		return fmt.Errorf("%s is empty; give the site as it was published", dir)
	}
	return nil
}

// locate brings a file of an earlier release to this machine, and proves it.
func (p *publisher) locate(ctx context.Context, old *earlier, f site.File) (at gamedir.Location, err error) {
	switch folder, isFolder := old.host.(fetch.Folder); {
	case old.host == nil:
		return old.files.Locate(f.Name), nil
	case isFolder:
		at.Base = folder.Locate(f.Blob.Name())
		var sum content.Sum
		if sum, err = content.SumOf(ctx, at); err == nil && sum != f.SHA256 {
			err = fmt.Errorf("%s has other bytes than are listed", at.Base)
		}
	default:
		temp := p.store.temp()
		at.Base, err = p.store.Path(temp), p.store.Write(temp, func(out disk.File) error { return site.Fetch(ctx, old.host, f.Blob, out, 0, nil) })
	}
	if err != nil {
		return at, fmt.Errorf("%s of %s: %w; give the whole site as it was published", f.Name, old.name, err)
	}
	return at, nil
}

// openPool returns the files of an earlier release, with the ID of each. Those that
// this release has too are read from its copies, and so are not fetched.
func (p *publisher) openPool(ctx context.Context, old *earlier) (files []*delta.Old, ids map[*delta.Old]content.Sum, err error) {
	copies := map[content.Sum]string{}
	for _, f := range p.files {
		copies[f.ID()] = p.store.path(f.Blob)
	}
	listed := slices.DeleteFunc(slices.Clone(old.Files), func(f site.File) bool { return f.Size == 0 })
	files, ids = make([]*delta.Old, len(listed)), map[*delta.Old]content.Sum{}
	for i, f := range listed {
		files[i] = &delta.Old{Name: f.Name, Part: f.Part, Changed: copies[f.ID()] == "", Dropped: p.Files[f.Name] == ""}
		ids[files[i]] = f.ID()
	}
	return files, ids, parallel.For(ctx, fetch.Connections(), len(files), func(i int) (err error) {
		f, at := listed[i], gamedir.Location{Base: copies[listed[i].ID()]}
		if files[i].Changed {
			if at, err = p.locate(ctx, old, f); err != nil {
				return err
			}
		}
		if f.Contents.IsZero() {
			files[i].Whole = delta.Whole(at.Base, f.Size, f.SHA256)
		}
		if f.Unpacked > 0 || !f.Contents.IsZero() {
			files[i].Inside, err = delta.Open(at)
		}
		return err
	})
}
