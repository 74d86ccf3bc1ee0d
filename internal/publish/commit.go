package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/site"
	"github.com/rules-pak/rules_pak/internal/squeeze"
)

// commit moves the release into the site, and then removes what no kept release needs.
func (p *publisher) commit(ctx context.Context) error {
	if err := p.keepEarlierListings(ctx); err != nil {
		return err
	}
	listing, err := p.writeInventory(ctx)
	if err != nil {
		return err
	}
	data, err := listing.Encode()
	if err != nil {
		return err
	}
	name, needed := p.Channel+site.ListingExt, map[string]bool{}
	addNeeded(needed, listing, &p.inventory)
	if err := cmp.Or(p.store.Write(name, disk.Writing(data)), ctx.Err()); err != nil {
		return err
	}
	if err := p.store.place(needed); err != nil {
		return err
	}
	if err := p.store.Place(name, name); err != nil {
		return err
	}
	// The signature is that of the listing that was replaced.
	if err := disk.RemoveIfExists(p.store.Dir, name+site.SignatureExt); err != nil {
		return err
	}
	return p.removeUnneeded(ctx, needed)
}

// keepEarlierListings stores the channel's last listings under their sums, each with
// its signature. A player who gets a stale listing from a cache can still check it.
func (p *publisher) keepEarlierListings(ctx context.Context) error {
	var older []content.Sum
	for _, old := range slices.Backward(p.earlier) {
		if old.text == nil || old.listing.Channel != p.Channel {
			continue
		}
		blob, err := p.store.addBytes(ctx, old.listing.Bytes)
		if err != nil {
			return err
		}
		p.inventory.Earlier, older = append(p.inventory.Earlier, blob.SHA256), append(older, old.Earlier...)
		signature, err := old.host.Read(ctx, p.Channel+site.ListingExt+site.SignatureExt, site.MaxSignatureSize)
		if name := blob.Name() + site.SignatureExt; err == nil && p.store.sizes[name] == 0 {
			err = p.store.Write(name, disk.Writing(signature))
			p.store.adopt(name, name)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, sum := range older {
		if !slices.Contains(p.inventory.Earlier, sum) {
			p.inventory.Earlier = append(p.inventory.Earlier, sum)
		}
	}
	p.inventory.Earlier = p.inventory.Earlier[:min(len(p.inventory.Earlier), p.Keep-1)]
	return nil
}

func (p *publisher) writeInventory(ctx context.Context) (*site.Listing, error) {
	text, err := p.inventory.Encode()
	if err != nil {
		return nil, fmt.Errorf("the release: %w", err)
	}
	listing := &site.Listing{Product: p.Product, Channel: p.Channel, Number: p.Number, Text: site.BlobOf(text).SHA256}
	// Every player fetches the listing at every check, so it stays small.
	const mostChanges = 12 << 10
	if last := len(p.earlier) - 1; last >= 0 && p.earlier[last].text != nil {
		if changes := squeeze.Compress(text, p.earlier[last].text); len(changes) <= mostChanges {
			listing.Changes = changes
		}
	}
	listing.Inventory, err = p.store.addBytes(ctx, squeeze.Compress(text, nil))
	return listing, err
}

// addNeeded adds the names of all that a player may ask for, once it has a listing.
func addNeeded(needed map[string]bool, listing *site.Listing, inventory *site.Inventory) {
	needed[listing.Inventory.Name()] = true
	for _, f := range inventory.Files {
		needed[f.Blob.Name()], needed[f.Chunks.Name()] = true, true
	}
	for _, d := range inventory.Deltas {
		needed[d.Name()] = true
	}
	for _, sum := range inventory.Earlier {
		needed[sum.String()], needed[sum.String()+site.SignatureExt] = true, true
	}
}

func (p *publisher) removeUnneeded(ctx context.Context, needed map[string]bool) error {
	host, earlier := fetch.Folder(p.store.dir), slices.Clone(p.inventory.Earlier)
	for channel, listing := range p.store.listings {
		if channel == p.Channel {
			continue
		}
		inventory, _, err := site.ReadInventory(ctx, host, listing, nil)
		if err != nil {
			return fmt.Errorf("the release is published, but no old file is removed: %w", err)
		}
		addNeeded(needed, listing, inventory)
		earlier = append(earlier, inventory.Earlier...)
	}
	for _, sum := range earlier {
		// A folder that was made with a previous site lacks that release's files.
		if listing, err := site.ReadListing(ctx, host, sum.String()); err == nil {
			if inventory, _, err := site.ReadInventory(ctx, host, listing, nil); err == nil {
				inventory.Earlier = nil
				addNeeded(needed, listing, inventory)
			}
		}
	}
	for name := range p.store.sizes {
		if site.IsBlobName(name) && !needed[name] && ctx.Err() == nil {
			if err := disk.RemoveIfExists(p.store.Dir, name); err != nil {
				return err
			}
		}
	}
	return nil
}
