package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/download"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/site"
)

// A release is what an update arrives at.
type release struct {
	*site.Inventory
	// product is the name under which the record has it.
	product string

	// A site has a host and a listing. From version 2 on, text is that of its inventory.
	host    fetch.Host
	listing site.Listing
	text    []byte
	// knownText is that of the last inventory that the install has seen.
	knownText []byte

	// Any other release is files on this machine. They are checked by the means
	// of their formats, unless they are to be copied just as they are.
	files  gamedir.Files
	isCopy bool
}

// isWhole is false for a plain folder, which may be a part of the game. What it lacks stays.
func (r *release) isWhole() bool { return r.product != plainFolder }

// hasModes is false for the releases that do not tell which files are programs.
func (r *release) hasModes() bool { return !r.isCopy && r.listing.Format != 1 }

const order = "name the game's folder first and the release second"

// checkIsNoSite keeps an update from writing into a site, whose files never change.
func checkIsNoSite(install string) error {
	if disk.Exists(filepath.Join(install, recordName)) {
		return nil
	}
	listings, _ := site.Listings(context.Background(), install) // a folder that cannot be read fails later
	for channel := range listings {
		return fmt.Errorf("%s is a published site; %s. If it is the game, delete %s", install, order, filepath.Join(install, channel+site.ListingExt))
	}
	return nil
}

func (u *update) readRelease(ctx context.Context) (*release, error) {
	host, named, err := site.Open(u.Release, fetch.Options{Client: u.Client, Timeout: u.Timeout, Signed: len(u.record.keys()) > 0})
	var listing *site.Listing
	if err == nil {
		listing, err = u.readListing(ctx, host, named)
	}
	folder, isFolder := host.(fetch.Folder)
	switch isMissing := errors.Is(err, fs.ErrNotExist) || errors.Is(err, site.ErrNoListing) || errors.Is(err, syscall.ENOTDIR); {
	case errors.Is(err, fetch.ErrPlainHTTP):
		return nil, untrusted{err}
	case isMissing && isFolder:
		return u.readFolder(ctx, string(folder), named)
	case isMissing:
		return nil, fetch.Unavailable(fmt.Errorf(`%w; check the channel, and that the URL is that of the folder that "packer publish" wrote`, err))
	case errors.Is(err, site.ErrDamaged):
		return nil, fetch.Unavailable(err)
	case err != nil:
		return nil, err
	}
	r := &release{product: cmp.Or(listing.Product, unnamedSite), host: host, listing: *listing}
	if err := u.trust(ctx, r); err != nil {
		return nil, err
	}
	r.knownText, _ = os.ReadFile(u.Join(inventoryName(r.product))) // without it, the inventory is fetched
	r.Inventory, r.text, err = site.ReadInventory(ctx, host, listing, r.knownText)
	if errors.Is(err, site.ErrDamaged) {
		err = fetch.Unavailable(err)
	}
	return r, err
}

// readListing reads the listing of the channel that is asked for or remembered.
func (u *update) readListing(ctx context.Context, host fetch.Host, named string) (*site.Listing, error) {
	read := func(channel string) (*site.Listing, error) {
		if err := site.CheckLabel("channel", channel); err != nil {
			return nil, err
		}
		l, err := site.ReadListing(ctx, host, channel+site.ListingExt)
		if err == nil && l.Channel != channel {
			err = untrustedf("%s is a listing of the channel %q; publish each channel under its own name", host.Locate(channel+site.ListingExt), l.Channel)
		}
		return l, err
	}
	if named != "" && u.Channel != "" && named != u.Channel {
		return nil, fmt.Errorf("the address names the channel %q, and the option %q; leave out one", named, u.Channel)
	}
	if channel := cmp.Or(u.Channel, named); channel != "" {
		return read(channel)
	}
	// Each product has a channel of its own, and only a listing tells which product this is.
	var first error
	for _, channel := range u.record.channels() {
		l, err := read(channel)
		if first = cmp.Or(first, err); errors.Is(err, fs.ErrNotExist) || errors.Is(err, site.ErrNoListing) {
			continue
		} else if err != nil {
			return nil, err
		}
		if followed := u.record.find(l.Product).channel(); followed != channel {
			return read(followed)
		}
		return l, nil
	}
	return nil, first
}

// readFolder takes a folder without the channel's listing for a plain one.
func (u *update) readFolder(ctx context.Context, dir, named string) (*release, error) {
	listings, err := site.Listings(ctx, dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w; name a folder, or a URL that starts with https://", err)
	case len(listings) > 0:
		return nil, fetch.Unavailable(fmt.Errorf("%s lacks that channel; choose one of %s", dir, strings.Join(slices.Sorted(maps.Keys(listings)), ", ")))
	case named != "" || u.Channel != "":
		return nil, fmt.Errorf(`%s has no channels, as "packer publish" did not write it`, dir)
	case len(u.record.keys()) > 0:
		return nil, fmt.Errorf("%s has no listing, so it is %w", dir, ErrSignature)
	case disk.Exists(filepath.Join(dir, recordName)):
		return nil, fmt.Errorf("%s is an installed game, and may hold a player's files; %s. To use it as a release, delete %s", dir, order, filepath.Join(dir, recordName))
	}
	files, err := filesIn(ctx, dir, u.Install)
	if err != nil {
		return nil, err
	}
	r := &release{Inventory: new(site.Inventory), product: plainFolder, files: gamedir.Files(files)}
	names := r.files.Names()
	if len(names) == 0 {
		return nil, fmt.Errorf("%s holds no file; name the folder of the new release", dir)
	}
	if !slices.ContainsFunc(names, func(name string) bool { return !site.IsBlobName(name) }) {
		return nil, fetch.Unavailable(fmt.Errorf("%s has the files of a site, and no listing yet", dir))
	}
	if err := r.files.CheckPatches("name a folder of full packs, or copy a folder of patches over the installed files"); err != nil {
		return nil, err
	}
	if err := site.CheckNames(names, gamedir.CheckFileName); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if r.Index, err = r.files.Indexed(); err != nil {
		return nil, err
	}
	return r, r.describe(ctx, names, u.Threads)
}

func copyRelease(ctx context.Context, files Files, owner string, threads int) (*release, error) {
	r := &release{Inventory: new(site.Inventory), product: copiedBy + owner, files: gamedir.Files(files), isCopy: true}
	names := r.files.Names()
	if err := site.CheckNames(names, gamedir.CheckFileName); err != nil {
		return nil, err
	}
	if files[fores.IndexName] != "" {
		names = append(names, fores.IndexName)
	}
	return r, r.describe(ctx, names, threads)
}

// describe makes the inventory of files on this machine. A pack counts by its bytes here, which saves decoding it.
func (r *release) describe(ctx context.Context, names []string, threads int) error {
	r.Files = make([]site.File, len(names))
	return parallel.For(ctx, threads, len(names), func(i int) error {
		f, at := &r.Files[i], r.files.Locate(names[i])
		found, err := download.Inspect(ctx, at)
		if err != nil {
			return err
		}
		f.Name, f.SHA256 = names[i], download.Stored(found.BaseSum, found.PatchSum)
		for _, path := range []string{at.Patch, at.Base} {
			if info, err := os.Stat(path); err == nil {
				f.Size, f.Executable = f.Size+info.Size(), info.Mode()&0o100 != 0 && r.hasModes()
			}
		}
		f.Catalog = f.Size
		return nil
	})
}
