package console

import (
	"fmt"
	"time"

	"github.com/rules-pak/rules_pak/internal/archive"
)

// A Listed file is one element of the JSON listing.
type Listed struct {
	Path       string `json:"path"`
	Size       int64  `json:"size"`
	StoredSize int64  `json:"stored_size"`
	Offset     int64  `json:"offset"`
	Codec      string `json:"codec"`
	InPatch    bool   `json:"in_patch,omitzero"`
	Hash       string `json:"hash,omitzero"`
	Time       string `json:"time,omitzero"`
}

// Listing describes the files of an archive. It depends on the archive's bytes
// alone, so it can be a build's output.
func Listing(a archive.Archive) []Listed {
	listing := []Listed{}
	for _, entry := range a.Entries() {
		if entry.IsDir {
			continue
		}
		listed := Listed{
			Path: JSONPath(entry.Path), Size: entry.Size, StoredSize: entry.StoredSize,
			Codec: entry.Codec, InPatch: entry.InPatch,
		}
		listed.Offset, _ = entry.DataOffset() // if this fails, so does reading
		if entry.Hash != 0 {
			listed.Hash = fmt.Sprintf("%016x", entry.Hash)
		}
		if !entry.Time.IsZero() {
			listed.Time = entry.Time.UTC().Format(time.RFC3339)
		}
		listing = append(listing, listed)
	}
	return listing
}
