package scan

import (
	"encoding/binary"
	"io/fs"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fnv"
)

// A Stamp tells whether a file is still the one that was seen, without reading
// it. It rests on the time of the file's last change of any kind, which unlike
// the modification time no program can set. It is zero where that is not known.
type Stamp struct {
	// Sum covers the file's identity, its size and both times.
	Sum     uint64
	changed int64 // in Unix nanoseconds
}

// NewStamp returns the stamp of the file at path, which info describes.
func NewStamp(path string, info fs.FileInfo) Stamp {
	changed, id := changeTimeAndID(path, info)
	if changed == 0 {
		return Stamp{}
	}
	var fields [32]byte
	for i, field := range [...]int64{changed, int64(id), info.Size(), info.ModTime().UnixNano()} {
		binary.LittleEndian.PutUint64(fields[8*i:], uint64(field))
	}
	return Stamp{fnv.Sum(fields[:]), changed}
}

// StampOf returns the stamp of a file that was listed with [Options.Stamps].
func StampOf(file formats.File) Stamp {
	source, _ := file.Source.(listedSource)
	return source.stamp
}

// ChangedBefore reports whether the file last changed before a time by the file
// system's own clock. Any later change then gives it another stamp.
func (s Stamp) ChangedBefore(t time.Time) bool { return s.changed != 0 && s.changed < t.UnixNano() }

// SettledAt is [Stamp.ChangedBefore] for a time by the system's clock, which runs
// ahead of the file system's by up to one of its ticks.
func (s Stamp) SettledAt(t time.Time) bool {
	const fineTick, coarseTick = 20 * time.Millisecond, 2 * time.Second // the latter is FAT's
	if s.changed%int64(time.Second) == 0 {
		return s.ChangedBefore(t.Add(-coarseTick))
	}
	return s.ChangedBefore(t.Add(-fineTick))
}
