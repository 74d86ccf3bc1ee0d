package site

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// The limits on an inventory. A few bytes of JSON can stand for 200 in memory,
// so its objects are counted before it is parsed.
const (
	maxInventorySize = 48 << 20
	maxObjects       = 1 << 18
	maxValues        = 1 << 20
	// MaxDeltas bounds the time that finding a route takes.
	MaxDeltas = 1 << 13
)

// An Inventory is what a release consists of.
type Inventory struct {
	Files []File `json:"files"`
	// Index names the packs of the game's index, in order.
	Index []string `json:"index,omitzero"`
	// Deltas are in the order in which they were made.
	Deltas []Delta `json:"deltas,omitzero"`
	// Past has the files of earlier releases that the deltas start from or pass through.
	Past []Version `json:"past,omitzero"`
	// Earlier are the channel's last listings, newest first, whose files the site keeps.
	Earlier []content.Sum `json:"earlier,omitzero"`
}

// A File is one that players get.
type File struct {
	Name string `json:"name"`
	Version
	Executable bool `json:"executable,omitzero"`
	// Part is the optional part that has it, if any.
	Part string `json:"part,omitzero"`
	// Catalog is the offset at which the payloads of a pack end.
	Catalog int64 `json:"catalog,omitzero"`
	// Chunks is its chunk list. A small file has none.
	Chunks Blob `json:"chunks,omitzero"`
}

// A Version is the bytes of a file, under whatever name.
type Version struct {
	Blob
	// Unpacked adds up the sizes of the entries, if it is an archive.
	Unpacked int64 `json:"unpacked,omitzero"`
	// Contents is set for a pack that takes patches. It is the sum of its paths and files.
	Contents content.Sum `json:"contents,omitzero"`
}

// ID tells versions apart. A pack counts by its contents, since each player's may be stored differently.
func (v Version) ID() content.Sum {
	if v.Contents.IsZero() {
		return v.SHA256
	}
	// An empty pack must not pass for an empty file.
	return sha256.Sum256(v.Contents[:])
}

// A Delta makes the versions To from the versions From. With no From, it is a bundle for new players.
type Delta struct {
	Blob
	From []content.Sum `json:"from,omitzero"`
	To   []content.Sum `json:"to"`
	// Number is that of the release that it was made for.
	Number int `json:"number"`
	// Scratch is the room that applying it takes, besides what it makes. Added is
	// about what it would append to a patch.
	Scratch int64 `json:"scratch,omitzero"`
	Added   int64 `json:"added,omitzero"`
	// Work is the time that applying it takes, as the bytes that could be downloaded meanwhile.
	Work int64 `json:"work,omitzero"`
	// Compressor is set if only that version of the compressor gives the right bytes.
	Compressor uint32 `json:"compressor,omitzero"`
}

// Versions returns those of the files and of the past, by their IDs.
func (inv *Inventory) Versions() map[content.Sum]Version {
	versions := make(map[content.Sum]Version, len(inv.Past)+len(inv.Files))
	for _, v := range inv.Past {
		versions[v.ID()] = v
	}
	for i := range inv.Files {
		versions[inv.Files[i].ID()] = inv.Files[i].Version
	}
	return versions
}

// Encode returns the text of an inventory that [ParseInventory] accepts.
func (inv *Inventory) Encode() ([]byte, error) {
	text, err := json.Marshal(inv)
	if err != nil {
		return nil, err
	}
	return text, cmp.Or(checkSize(text), inv.check(gamedir.CheckFileName))
}

func checkSize(text []byte) error {
	if len(text) > maxInventorySize || bytes.Count(text, []byte("{")) > maxObjects || bytes.Count(text, []byte(",")) > maxValues {
		return fmt.Errorf("%w: a release can have about 100,000 files; put the small ones into packs", formats.ErrTooLarge)
	}
	return nil
}

// ParseInventory reads and checks an inventory, which may be a stranger's.
func ParseInventory(text []byte) (*Inventory, error) {
	inv := new(Inventory)
	if err := checkSize(text); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, inv); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return inv, inv.check(gamedir.CheckFileName)
}

func (inv *Inventory) check(checkName func(string) error) error {
	names, packs := make([]string, len(inv.Files)), map[string]bool{}
	for i := range inv.Files {
		f := &inv.Files[i]
		names[i] = f.Name
		if !areSizes(f.Size, f.Unpacked, f.Catalog, f.Size-f.Catalog, f.Chunks.Size, maxChunkList(f.Size)-f.Chunks.Size) || f.Contents.IsZero() == gamedir.IsPack(f.Name) {
			return fmt.Errorf("the sizes or sums of %.200q cannot be right; a file and its entries must each stay under 1 TiB", f.Name)
		}
		if f.Part != "" {
			if err := CheckLabel("part", f.Part); err != nil {
				return err
			}
		}
		packs[f.Name] = true
	}
	if len(names) == 0 {
		return errors.New("it has no file")
	}
	if err := CheckNames(names, checkName); err != nil {
		return err
	}
	for _, pack := range inv.Index {
		if !packs[pack+fores.Ext] {
			return fmt.Errorf("the index names %.200q twice, or without its pack", pack)
		}
		delete(packs, pack+fores.Ext)
	}
	return inv.checkDeltas()
}

func (inv *Inventory) checkDeltas() error {
	versions := inv.Versions()
	isUnknown := func(id content.Sum) bool {
		v, known := versions[id]
		return !known || !areSizes(v.Size, v.Unpacked)
	}
	for _, d := range inv.Deltas {
		if len(inv.Deltas) > MaxDeltas || !areSizes(d.Size, d.Scratch, d.Added, d.Work) || slices.ContainsFunc(d.From, isUnknown) || slices.ContainsFunc(d.To, isUnknown) {
			return fmt.Errorf("the delta %s has impossible sizes, names an unknown file, or is one of over %d", d.Name(), MaxDeltas)
		}
	}
	return nil
}

func areSizes(sizes ...int64) bool { return slices.Min(sizes) >= 0 && slices.Max(sizes) < maxFileSize }
