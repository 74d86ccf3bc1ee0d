// Package fores reads and writes the resource packs of the FOnline engine,
// format version 2.0.
//
// [Write] makes a pack whose bytes depend only on the paths, the contents and
// the [Options]. A [Reader] is an [io/fs.FS] over one, or with
// [Reader.WithPatch] over a pack and its patch. [PlanPatch] appends an update
// to a patch, and an [Index] finds a path across many packs.
//
// The package works on readers and outputs alone. Files on disk are the
// business of the packages mount and install.
package fores

import "fmt"

// The first bytes of a base pack, a patch and an index.
const (
	Magic      = "FORS"
	PatchMagic = "FORP"
	IndexMagic = "FOIX"
)

// The names that the engine gives to files. A pack "Art" is "Art"+Ext, its
// patch "Art"+PatchExt.
const (
	Ext       = ".fores"
	PatchExt  = ".patch.fores"
	IndexName = "Resources.foindex"
)

// MaxCatalogSize limits a decoded catalog or index, for writers and readers
// alike. It is enough for a million paths of 75 bytes. The format allows 4 GiB,
// which a hostile file of 4 MB could make a reader allocate.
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

// source is the format's number for the file that holds the payload.
func (e Entry) source() uint32 {
	if e.InPatch {
		return 1
	}
	return 0
}

// pathless is equal for the entries that share a payload.
func (e Entry) pathless() Entry {
	e.Path = ""
	return e
}
