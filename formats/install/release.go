package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/gamedir"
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
