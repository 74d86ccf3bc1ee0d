package site

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/squeeze"
)

// Open returns the host at a URL or a path. That may be the address of a listing,
// whose channel is then returned too.
func Open(address string, options fetch.Options) (host fetch.Host, channel string, err error) {
	if fetch.IsURL(address) {
		server, err := fetch.NewServer(address, options)
		if err != nil {
			return nil, "", err
		}
		if name, isListing := strings.CutSuffix(server.Last(), ListingExt); isListing {
			return server.Parent(), name, nil
		}
		return server, "", nil
	}
	if name, isListing := strings.CutSuffix(filepath.Base(address), ListingExt); isListing {
		if info, err := os.Stat(address); err == nil && !info.IsDir() {
			return fetch.Folder(filepath.Dir(address)), name, nil
		}
	}
	return fetch.Folder(address), "", nil
}

// ReadListing reads the listing that lies under a name.
func ReadListing(ctx context.Context, host fetch.Host, name string) (*Listing, error) {
	data, err := host.Read(ctx, name, maxListingSize)
	if err != nil {
		return nil, err
	}
	listing, err := ParseListing(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", host.Locate(name), err)
	}
	return listing, nil
}

// Listings returns the listings in a folder, by the channels that their names give.
func Listings(ctx context.Context, dir string) (map[string]*Listing, error) {
	entries, err := os.ReadDir(dir)
	listings := map[string]*Listing{}
	for _, entry := range entries {
		channel, isJSON := strings.CutSuffix(entry.Name(), ListingExt)
		if !isJSON || entry.IsDir() {
			continue
		}
		switch listing, err := ReadListing(ctx, fetch.Folder(dir), entry.Name()); {
		case err == nil:
			listings[channel] = listing
		case !errors.Is(err, ErrNoListing) && !errors.Is(err, formats.ErrTooLarge):
			return nil, err
		}
	}
	return listings, err
}

// ReadInventory returns the inventory of a listing, and its text. If known is the
// text of this release's or the previous one's, it makes no request.
func ReadInventory(ctx context.Context, host fetch.Host, l *Listing, known []byte) (inv *Inventory, text []byte, err error) {
	if l.Format == 1 {
		inv, err = parseVersion1(l.Bytes)
	} else if text, err = readText(ctx, host, l, known); err != nil {
		return nil, nil, err
	} else {
		inv, err = ParseInventory(text)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", host.Locate(l.Channel+ListingExt), err)
	}
	return inv, text, nil
}

func readText(ctx context.Context, host fetch.Host, l *Listing, known []byte) ([]byte, error) {
	isRight := func(text []byte) bool { return content.Sum(sha256.Sum256(text)) == l.Text }
	if isRight(known) {
		return known, nil
	}
	if len(known) > 0 && l.Changes != nil {
		if text, _ := squeeze.Expand(l.Changes, known, maxInventorySize); isRight(text) { // or known is another release's
			return text, nil
		}
	}
	compressed, err := ReadBlob(ctx, host, l.Inventory)
	if err != nil {
		return nil, err
	}
	text, err := squeeze.Expand(compressed, nil, maxInventorySize)
	if err != nil || !isRight(text) {
		return nil, fmt.Errorf("%s is %w", host.Locate(l.Inventory.Name()), fetch.ErrMismatch)
	}
	return text, nil
}

// ReadBlob returns the proven bytes of a blob that fits in memory.
func ReadBlob(ctx context.Context, host fetch.Host, blob Blob) ([]byte, error) {
	var out formats.Buffer
	err := Fetch(ctx, host, blob, &out, 0, nil)
	return out.Bytes(), err
}

// Fetch completes a copy of a blob in out, whose first held bytes are there already,
// and proves it. If that fails, it asks once more, for all of it and past any cache.
func Fetch(ctx context.Context, host fetch.Host, blob Blob, out formats.Output, held int64, progress func(bytes int64)) (err error) {
	for _, again := range []bool{false, true} {
		request := fetch.Request{Name: blob.Name(), Size: blob.Size, Spans: fetch.Merge([]fetch.Span{{Start: held, End: blob.Size}}), Uncached: again, Progress: progress}
		if err = host.Copy(ctx, out, request); err == nil {
			err = Prove(ctx, host, blob, out)
		}
		if held = 0; !errors.Is(err, fetch.ErrMismatch) {
			break
		}
	}
	return err
}

// Prove cuts a copy of a blob to its size, and checks its sum.
func Prove(ctx context.Context, host fetch.Host, blob Blob, file formats.Output) error {
	if err := file.Truncate(blob.Size); err != nil {
		return err
	}
	sum, err := content.SumOf(ctx, content.NewSection(file, 0, blob.Size))
	if err == nil && sum != blob.SHA256 {
		err = fmt.Errorf("%s has another SHA-256, and is %w", host.Locate(blob.Name()), fetch.ErrMismatch)
	}
	return err
}
