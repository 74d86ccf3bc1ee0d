// Package site has the format of a published release's listing.
package site

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// The names of a site's own files.
const (
	ListingName   = "release.json"
	SignatureName = ListingName + ".minisig"
	PartsFolder   = "parts"
)

// The limits on a listing.
const (
	MaxListingSize = 16 << 20
	maxValues      = 1 << 18
	maxFileSize    = 1 << 40
	maxNameSize    = 1 << 10
)

const formatVersion = 1

// ErrForeign marks JSON that some other program wrote.
var ErrForeign = errors.New(`"packer publish" did not write it`)

// A Listing is release.json.
type Listing struct {
	Format int `json:"packer_release"`
	Number int `json:"number"`
	// Index names the packs of the game's index, in order.
	Index    []string  `json:"index,omitzero"`
	Archives []Archive `json:"archives"`
}

// An Archive is a file that players get.
type Archive struct {
	Name string `json:"name"`
	Blob
	// Unpacked adds up the sizes of the files in it.
	Unpacked int64 `json:"unpacked"`
	// Contents and Catalog are set for a format that takes patches. They are the
	// sum of its paths and files, and the offset at which its payloads end.
	Contents Sum   `json:"contents,omitzero"`
	Catalog  int64 `json:"catalog,omitzero"`
	// Chunks is its chunk list. A small archive has none.
	Chunks Blob    `json:"chunks,omitzero"`
	Deltas []Delta `json:"deltas,omitzero"`
}

// Identity is what an installed archive must have to count as this one.
func (a *Archive) Identity() Sum {
	if gamedir.IsPack(a.Name) {
		return a.Contents
	}
	return a.SHA256
}

// A Delta leads to its archive from the one whose identity is From.
type Delta struct {
	From Sum `json:"from"`
	// FromStored is the sum of that archive's bytes, if it is a pack. A player
	// who has those very bytes need not decode them.
	FromStored Sum `json:"from_stored,omitzero"`
	// Verbatim is set if it works on the archive's bytes, and not on its files.
	Verbatim bool `json:"verbatim,omitzero"`
	Blob
}

// A Blob is the size and sum of a file.
type Blob struct {
	Size   int64 `json:"size"`
	SHA256 Sum   `json:"sha256"`
}

// PartName returns where a site keeps a delta or a chunk list.
func (b Blob) PartName() string { return PartsFolder + "/" + b.SHA256.Short() + ".bin" }

// A Sum is a SHA-256 that JSON holds as hex.
type Sum delta.Sum

// Short returns the first 32 hex digits.
func (s Sum) Short() string { return hex.EncodeToString(s[:16]) }

// MarshalText implements [encoding.TextMarshaler].
func (s Sum) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, s[:]), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Sum) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(s)) {
		return fmt.Errorf("%.70q is not a SHA-256", text)
	}
	_, err := hex.Decode(s[:], text)
	return err
}

// ParseListing reads and checks a listing, which may be a stranger's.
func ParseListing(data []byte) (*Listing, error) {
	// A few bytes of JSON can stand for 200 in memory.
	if len(data) > MaxListingSize || bytes.Count(data, []byte(",")) > maxValues {
		return nil, errors.New("it lists too much; use fewer packs or previous releases")
	}
	var version struct {
		Format int `json:"packer_release"`
	}
	if err := json.Unmarshal(data, &version); err != nil {
		return nil, fmt.Errorf("it is cut short, or is not a release's listing: %w", err)
	}
	if version.Format == 0 {
		return nil, ErrForeign
	}
	if version.Format != formatVersion {
		return nil, fmt.Errorf("it has format version %d, and this packer reads %d; get a newer one", version.Format, formatVersion)
	}
	l := new(Listing)
	if err := json.Unmarshal(data, l); err != nil {
		return nil, err
	}
	return l, l.check()
}

// Encode returns the bytes of a listing that [ParseListing] accepts.
func (l *Listing) Encode() ([]byte, error) {
	l.Format = formatVersion
	data, err := json.Marshal(l)
	if err != nil {
		return nil, err
	}
	data = append(bytes.ReplaceAll(data, []byte(`{"name":`), []byte("\n"+`{"name":`)), '\n')
	_, err = ParseListing(data)
	return data, err
}

func (l *Listing) check() error {
	if l.Number < 1 || len(l.Archives) == 0 {
		return errors.New("it needs a number above 0, and an archive")
	}
	names := make(map[string]string, len(l.Archives))
	for i := range l.Archives {
		a := &l.Archives[i]
		if err := a.check(); err != nil {
			return fmt.Errorf("%.200q: %w", a.Name, err)
		}
		key := strings.ToLower(a.Name)
		if other, twice := names[key]; twice {
			return fmt.Errorf("%q and %q are one file on some systems; rename one", other, a.Name)
		}
		names[key] = a.Name
	}
	for name := range names {
		for i, c := range name {
			if c == '/' && names[name[:i]] != "" {
				return fmt.Errorf("%q is both a file and a folder; rename one", name[:i])
			}
		}
	}
	indexed := map[string]bool{}
	for _, pack := range l.Index {
		if names[strings.ToLower(pack)+fores.Ext] != pack+fores.Ext || indexed[pack] {
			return fmt.Errorf("the index names %.200q twice, or without its archive", pack)
		}
		indexed[pack] = true
	}
	return nil
}

func (a *Archive) check() error {
	sizes := []int64{a.Size - 1, a.Unpacked, a.Catalog, a.Size - a.Catalog, a.Chunks.Size, delta.MaxChunkList(a.Size) - a.Chunks.Size}
	for _, d := range a.Deltas {
		sizes = append(sizes, d.Size, a.Size-d.Size)
	}
	if slices.Min(sizes) < 0 || slices.Max(sizes) >= maxFileSize {
		return errors.New("its sizes cannot be right; an archive and its files must each stay under 1 TiB")
	}
	if a.Identity() == (Sum{}) {
		return errors.New("it has no sum")
	}
	return CheckName(a.Name)
}

// device matches what Windows takes for a device, whatever system publishes.
var device = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|$)`)

// CheckName makes sure that a file of this name lies below the game's folder on
// every system, and is none of those that updating keeps there.
func CheckName(name string) error {
	lower := strings.ToLower(name)
	badPart := func(part string) bool {
		return strings.HasPrefix(part, ".") || strings.HasSuffix(part, ".") || strings.HasSuffix(part, " ") || device.MatchString(part)
	}
	switch {
	case len(name) > maxNameSize || !fs.ValidPath(name) || !filepath.IsLocal(name) || slices.ContainsFunc(strings.Split(name, "/"), badPart),
		strings.ContainsAny(name, `\:`) || strings.Contains(name, "!/") || strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("this is not a safe name for a file of a game; rename it")
	case gamedir.IsPatch(name) || strings.HasPrefix(lower, ListingName) || strings.HasPrefix(lower, PartsFolder+"/"),
		path.Ext(lower) == path.Ext(fores.IndexName) || path.Ext(lower) == gamedir.BackupSuffix:
		return errors.New("updates use this name themselves; rename it")
	}
	return nil
}
