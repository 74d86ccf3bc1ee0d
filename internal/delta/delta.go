// Package delta says how to make some files of a release from files that a player has.
//
// It looks inside archives. An archive counts as its entries, decoded, and any
// other file as one entry with no name. So a delta fits however a pack is split
// into base and patch, and an entry can move from one file to another for free.
// With no old files, a delta is the new ones compressed as a whole.
//
//	old files --> old entries --+-- kept or copied ---------+--> new entries --> new files
//	                            +-- differ --> fresh bytes -+
//
// A delta is the differ's blocks and then the recipe, which lists the new entries.
// docs/wire.md has the bytes.
package delta

import (
	"io"
	"time"

	"github.com/rules-pak/rules_pak/internal/filetime"
)

const (
	magic = "PAKD\x02"

	// The limits on a recipe, and on the entries that it makes beyond the number of the old ones.
	maxRecipeSize = 64 << 20
	maxAdded      = 1 << 20
)

// The kinds of records in a recipe.
const (
	recordEnd    = iota
	recordKeep   // a run of old entries
	recordFolder // an empty folder
	recordCopy   // an earlier entry under another path, stored as it was
	recordRecode // likewise, but compressed anew
	recordFresh  // the next of the fresh bytes
)

// A Scratch is an empty file that holds what memory should not.
type Scratch interface {
	io.ReaderAt
	io.WriterAt
}

// mostMade returns the most that the entries which a delta makes may add up to.
// Without a limit, a few forged bytes could keep a player's disk busy for hours.
func mostMade(oldSize, deltaSize int64) int64 { return 64<<20 + 4*oldSize + 1024*deltaSize }

// timeOf reads a recipe's time, which is a FILETIME or else zero for none.
func timeOf(ticks uint64) time.Time {
	if ticks == 0 {
		return time.Time{}
	}
	return filetime.Time(ticks)
}
