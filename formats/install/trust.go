package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"aead.dev/minisign"
	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/site"
)

// parseKey returns a key as the record has it, or "" for nil.
func parseKey(text []byte) (string, error) {
	if text == nil {
		return "", nil
	}
	var key minisign.PublicKey
	if err := key.UnmarshalText([]byte(strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")))); err != nil {
		return "", fmt.Errorf(`the key is not a public key, such as the minisign.pub that "minisign -G" writes: %w`, err)
	}
	return key.String(), nil
}

// rememberKey notes a key before the first request, so that it holds even if this
// update fails. Which product it is for is known only once a listing bears it out.
func (u *update) rememberKey(key string) error {
	if u.givenKey = key; slices.ContainsFunc(u.record.Products, func(p *product) bool { return p.Key == key }) {
		return nil
	}
	u.record.Key = key
	// What arrived before there was this key has not been checked with it.
	for _, p := range u.record.Products {
		if p.Key == "" {
			p.Pending = nil
		}
	}
	return u.saveRecord()
}

// keysFor returns the keys of which one must have signed a product's listing, if there are any.
func (u *update) keysFor(p *product) []string {
	switch {
	case u.givenKey != "":
		return []string{u.givenKey}
	case p != nil && p.Key != "":
		return []string{p.Key}
	case p != nil && p.isNamed() && u.record.Key == "":
		return nil
	}
	// Or a host could get round a key by naming a new product, or none.
	return u.record.keys()
}

// trust holds a listing to the product's key, and to the numbers that the install has seen.
func (u *update) trust(ctx context.Context, r *release) error {
	l, known := &r.listing, u.record.find(r.product)
	where, keys := r.host.Locate(l.Channel+site.ListingExt), u.keysFor(known)
	if server, isServer := r.host.(*fetch.Server); len(keys) == 0 && isServer && server.WasExposed() {
		return untrustedf("%s: %w", where, fetch.ErrPlainHTTP)
	}
	if len(keys) > 0 {
		key, err := findSigner(ctx, r.host, l, keys)
		if err != nil {
			return err
		}
		if p := u.record.product(r.product); p.Key != key || u.record.Key == key {
			if p.Key = key; u.record.Key == key || u.givenKey != "" {
				u.record.Key = ""
			}
			if err := u.saveRecord(); err != nil {
				return err
			}
		}
	}
	if known == nil || u.AllowDowngrade {
		return nil
	}
	switch last := known.Seen[l.Channel]; {
	case l.Number < last.Number:
		return fmt.Errorf("%s has release %d, which is %w, %d; if a cache is stale, try again later, and to go back, allow a downgrade", where, l.Number, ErrDowngrade, last.Number)
	case l.Number == last.Number && len(keys) > 0 && !last.Listing.IsZero() && last.Listing != site.BlobOf(l.Bytes).SHA256:
		return fmt.Errorf("%s has another release %d, which is %w; publish it with a higher number, or allow a downgrade", where, l.Number, ErrDowngrade)
	}
	return nil
}

// findSigner looks for a signature beside the listing. If the listing is a stale
// one, the site has its signature under its sum.
func findSigner(ctx context.Context, host fetch.Host, l *site.Listing, keys []string) (string, error) {
	name := l.Channel + site.ListingExt
	var refusal error
	for _, signed := range []string{name, site.BlobOf(l.Bytes).Name()} {
		signature, err := host.Read(ctx, signed+site.SignatureExt, site.MaxSignatureSize)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, formats.ErrTooLarge) {
			refusal = cmp.Or(refusal, fmt.Errorf("%s is missing, so the release is %w", host.Locate(name+site.SignatureExt), ErrSignature))
			continue
		} else if err != nil {
			return "", err
		}
		var ids []string
		for _, text := range keys {
			var key minisign.PublicKey
			if key.UnmarshalText([]byte(text)) == nil && minisign.Verify(key, l.Bytes, signature) {
				return text, nil
			}
			ids = append(ids, fmt.Sprintf("%X", key.ID()))
		}
		refusal = cmp.Or(refusal, fmt.Errorf("%s is %w, %s; if the site is being uploaded, try again later", host.Locate(name), ErrSignature, strings.Join(ids, " or ")))
	}
	return "", refusal
}
