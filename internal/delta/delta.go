// Package delta says how to make the files of one archive from those of
// another, and finds the pieces that two files share.
//
// A delta works on paths and decoded contents, so it fits an archive however
// that is compressed or split into a base and a patch. docs/updates.md has the format.
package delta

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/parallel"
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

// A Sum is a SHA-256. It is zero for a folder, and for a file that is damaged.
type Sum = [sha256.Size]byte

// Files returns the entries of an archive in the order by which deltas number
// them, each with the time that the archive stores for it.
func Files(a archive.Archive) []formats.File {
	entries := a.Entries()
	files := archive.Files(entries)
	for i := range files {
		files[i].ModTime = entries[i].Time
	}
	slices.SortStableFunc(files, func(a, b formats.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// Sums decodes and hashes files.
func Sums(ctx context.Context, files []formats.File, threads int) ([]Sum, error) {
	sums := make([]Sum, len(files))
	return sums, parallel.For(ctx, threads, len(files), func(i int) (err error) {
		if files[i].IsDir {
			return nil
		}
		if sums[i], err = SumOf(ctx, files[i].Source); errors.Is(err, formats.ErrCorrupt) {
			return nil
		}
		return err
	})
}

// SumOf hashes the bytes of source.
func SumOf(ctx context.Context, source content.Source) (Sum, error) {
	hash := sha256.New()
	if err := content.Copy(ctx, hash, source, nil); err != nil {
		return Sum{}, err
	}
	return Sum(hash.Sum(nil)), nil
}

// Contents are the files of an archive, and their sums.
type Contents struct {
	Files []formats.File
	Sums  []Sum
}

// ContentsOf reads all of an archive.
func ContentsOf(ctx context.Context, a archive.Archive, threads int) (Contents, error) {
	files := Files(a)
	sums, err := Sums(ctx, files, threads)
	return Contents{files, sums}, err
}

// Sum identifies the paths and contents, however they are stored.
func (c Contents) Sum() Sum {
	hash := sha256.New()
	var b []byte
	for i := range c.Files {
		b = binary.LittleEndian.AppendUint32(b[:0], uint32(len(c.Files[i].Path)))
		b = append(append(b, c.Files[i].Path...), c.Sums[i][:]...)
		hash.Write(b)
	}
	return Sum(hash.Sum(nil))
}

// A delta counts time as a .vfs does, in ticks of 100 ns since 1601. Zero is no time.
const (
	secondsBeforeUnix = 11_644_473_600
	ticksPerSecond    = 10_000_000
)

func ticksOf(t time.Time) uint64 {
	if t.IsZero() {
		return 0
	}
	return uint64(t.Unix()+secondsBeforeUnix)*ticksPerSecond + uint64(t.Nanosecond()/100)
}

func timeOf(ticks uint64) time.Time {
	if ticks == 0 {
		return time.Time{}
	}
	return time.Unix(int64(ticks/ticksPerSecond)-secondsBeforeUnix, int64(ticks%ticksPerSecond)*100).UTC()
}
