// Package fores reads and writes the resource packs of the FOnline engine,
// format version 2.0.
//
// [Write] makes a pack whose bytes depend only on the paths, the contents and
// the [Options]. A [Reader] is an [io/fs.FS] over one.
package fores

import "fmt"

// Magic starts every base pack.
const Magic = "FORS"

// MaxCatalogSize limits a decoded catalog, for writers and readers alike. It is
// enough for a million paths of 80 bytes. The format allows 4 GiB, which a
// hostile file of 4 MB could make a reader allocate.
const MaxCatalogSize = 128 << 20

// A Codec says how bytes are stored.
type Codec uint32

// The codecs of the format.
const (
	Stored   Codec = 0
	Deflated Codec = 1 // one zlib stream
)

func (c Codec) String() string {
	switch c {
	case Stored:
		return "stored"
	case Deflated:
		return "deflated"
	}
	return fmt.Sprintf("codec %d", uint32(c))
}

// An Entry is one resource of a catalog.
type Entry struct {
	Path       string
	Size       int64  // decoded
	Hash       uint64 // FNV-1a 64 of the decoded bytes
	Codec      Codec
	InPatch    bool  // whether Offset counts in the patch file instead of the base
	Offset     int64 // of the payload
	StoredSize int64
}
