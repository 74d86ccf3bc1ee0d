// Package vfs reads and writes the .vfs archives of Pathologic (LP1C).
//
// An archive is a tree of names followed by the files' bytes, little-endian:
//
//	archive:    "LP1C", directory, payloads
//	directory:  subdirectory count (u32), file count (u32), files, subdirectories
//	file:       name, size (u32), offset (u32), FILETIME (u64)
//	subdir:     name, directory
//	name:       length (7 bits, and 8 more in a second byte if the top bit is set), bytes
//
// The Void's archives (LP2C) have the same tree, and files with two more fields
// of unknown meaning:
//
//	file:       name, size (u32), unknown (u32), offset (u32), unknown (u32), FILETIME (u64)
//
// [Write] makes an archive whose bytes depend only on the paths, the contents
// and the [Options]. A [Reader] is an [io/fs.FS] over one.
package vfs

import (
	"cmp"
	"encoding/binary"
	"math"
)

// The first bytes of an archive.
const (
	Magic     = "LP1C"
	VoidMagic = "LP2C" // of The Void, whose archives are only read
)

// The limits of an archive. MaxPathBytes is ours: it bounds what
// a hostile header can cost, and holds for writers and readers alike.
const (
	MaxSize       = math.MaxUint32 // of the whole archive
	MaxNameLength = 1<<15 - 1
	MaxPathBytes  = 128 << 20 // all full paths together, with 64 bytes more for each

	entryCost = 64
)

const (
	countsSize     = 8  // the start of a directory
	fileFieldsSize = 16 // what follows a file's name
	voidFieldsSize = 24 // the same, in LP2C
)

var le = binary.LittleEndian

// compareNames orders names as the C library's stricmp does.
func compareNames(a, b string) int {
	for i := range min(len(a), len(b)) {
		if x, y := lower(a[i]), lower(b[i]); x != y {
			return cmp.Compare(x, y)
		}
	}
	return cmp.Compare(len(a), len(b))
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
