// Package site has the formats of a published release, and reads them from a host.
//
//	release.json    the listing: small, signed, and replaced by each release
//	  -> inventory  the files of the release, and the deltas that lead to them
//	       -> each file whole, its chunk list, and the deltas
//
// All but the listing lie under their SHA-256, so its signature covers them too.
// docs/wire.md has the bytes.
package site

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// DefaultChannel is the channel of those who name none.
const DefaultChannel = "release"

// ListingStart is how every listing starts.
const ListingStart = `{"packer_release":`

// The endings of a listing's name, after its channel, and of a signature's, after what it signs.
const (
	ListingExt   = ".json"
	SignatureExt = ".minisig"
)

const (
	formatVersion = 2
	// A listing of version 1 holds what is now the inventory.
	maxListingSize = 16 << 20
	maxFileSize    = 1 << 40
	// MaxSignatureSize is far more than minisign writes.
	MaxSignatureSize = 16 << 10
)

var (
	// ErrNoListing marks a file under a listing's name that some other program wrote.
	ErrNoListing = errors.New(`"packer publish" did not write it`)
	// ErrDamaged marks a listing or an inventory that cannot be parsed.
	ErrDamaged = errors.New("it is cut short, or is not a release's listing")
)

// A Listing names the newest release of a channel.
type Listing struct {
	Format int `json:"packer_release"`
	// Product is empty in version 1.
	Product string `json:"product"`
	Channel string `json:"channel"`
	Number  int    `json:"number"`
	// Inventory is compressed, and Text is the sum of what it expands to.
	Inventory Blob        `json:"inventory"`
	Text      content.Sum `json:"text"`
	// Changes is the same text, compressed with the previous release's at hand.
	// It spares the players who have that a download.
	Changes []byte `json:"changes,omitzero"`

	// Bytes are those of the listing's file.
	Bytes []byte `json:"-"`
}

// A Blob is a file of a site.
type Blob struct {
	Size   int64       `json:"size"`
	SHA256 content.Sum `json:"sha256"`

	name string // only in version 1
}

// BlobOf returns the blob that holds data.
func BlobOf(data []byte) Blob { return Blob{Size: int64(len(data)), SHA256: sha256.Sum256(data)} }

// Name returns what the site calls it.
func (b Blob) Name() string {
	if b.name != "" {
		return b.name
	}
	return b.SHA256.String()
}

// IsBlobName recognises the name of a blob, or of the signature that an earlier listing had.
func IsBlobName(name string) bool {
	return new(content.Sum).UnmarshalText([]byte(strings.TrimSuffix(name, SignatureExt))) == nil
}

var label = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]{0,63}$`)

// CheckLabel checks the name of a product, a channel or a part. These become parts of file names and URLs.
func CheckLabel(kind, name string) error {
	if !label.MatchString(strings.ToLower(name)) || gamedir.CheckFileName(name) != nil || kind == "channel" && name != strings.ToLower(name) {
		return fmt.Errorf(`%.100q cannot be the name of a %s; use up to 64 of a-z, 0-9, "_", "-" and ".", and start with a letter or a digit`, name, kind)
	}
	return nil
}

// ParseListing reads and checks a listing, which may be a stranger's.
func ParseListing(data []byte) (*Listing, error) {
	var version struct {
		Format int `json:"packer_release"`
	}
	// An editor may have added a byte order mark.
	text := bytes.TrimPrefix(data, []byte("\ufeff"))
	if err := json.Unmarshal(text, &version); err != nil && bytes.HasPrefix(text, []byte(ListingStart[:len(ListingStart)/2])) {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if version.Format == 0 {
		return nil, ErrNoListing
	}
	if version.Format != 1 && version.Format != formatVersion {
		return nil, fmt.Errorf("it has format version %d, and this packer reads up to %d; get a newer one", version.Format, formatVersion)
	}
	l := &Listing{Channel: DefaultChannel, Bytes: data}
	if err := json.Unmarshal(text, l); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	switch {
	case l.Number < 1:
		return nil, errors.New("it needs a number above 0")
	case l.Format == 1:
		l.Product, l.Channel = "", DefaultChannel
		return l, nil
	case l.Inventory.Size <= 0 || l.Inventory.Size > maxInventorySize:
		return nil, fmt.Errorf("its inventory must have between 1 and %d bytes", maxInventorySize)
	}
	return l, errors.Join(CheckLabel("product", l.Product), CheckLabel("channel", l.Channel))
}

// Encode returns the bytes of the listing's file.
func (l *Listing) Encode() ([]byte, error) {
	l.Format = formatVersion
	data, err := json.Marshal(l)
	return append(data, '\n'), err
}
