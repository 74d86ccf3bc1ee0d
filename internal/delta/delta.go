// Package delta says how to make the files of one archive from those of
// another, and finds the pieces that two files share.
//
// A delta works on paths and decoded contents, so it fits an archive however
// that is compressed or split into a base and a patch. docs/updates.md has the format.
package delta

import (
	"hash"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/filetime"
)

const (
	magic      = "PAKD\x01"
	windowSize = 8 << 20

	// The limits on the entries that a delta spells out, and on their paths.
	maxNamed     = 1 << 20
	maxPathBytes = 64 << 20
)

// The kinds of records.
const (
	recordEnd = iota
	recordKeep
	recordFolder
	recordTwin
	recordFresh
)

// seal returns what ends a delta, given the hash of the fresh files' bytes.
func seal(fresh hash.Hash, files []formats.File) Sum {
	var b []byte
	for i := range files {
		b = append(appendNumbers(b[:0], uint64(files[i].Size), uint64(len(files[i].Path))), files[i].Path...)
		fresh.Write(b)
	}
	return Sum(fresh.Sum(nil))
}

// maxResult returns the most that the files which a delta makes may add up to.
// Without a limit, a few bytes could fill a player's disk.
func maxResult(old []formats.File, deltaSize int64) int64 {
	return 64<<20 + 4*formats.TotalSize(old) + 1024*deltaSize
}

// timeOf reads a delta's time, which is a FILETIME or else zero for none.
func timeOf(ticks uint64) time.Time {
	if ticks == 0 {
		return time.Time{}
	}
	return filetime.Time(ticks)
}
