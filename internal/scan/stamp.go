package scan

import (
	"encoding/binary"
	"io/fs"
	"sync"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fnv"
)

// A Stamp tells whether a file is still the one that was seen, without reading
// it. It rests on the time of the file's last change of any kind, which unlike
// the modification time no program can set.
type Stamp struct {
	// Sum covers the file's identity, its size and both times.
	Sum     uint64
	changed int64 // in Unix nanoseconds, or 0 where that time cannot be trusted
	id      uint64
}

// NewStamp returns the stamp of the file at path, which info describes.
func NewStamp(path string, info fs.FileInfo) Stamp {
	changed, id := changeTimeAndID(path, info)
	var fields [32]byte
	for i, field := range [...]int64{changed, int64(id), info.Size(), info.ModTime().UnixNano()} {
		binary.LittleEndian.PutUint64(fields[8*i:], uint64(field))
	}
	return Stamp{fnv.Sum(fields[:]), changed, id}
}

// IsTrusted reports whether the file's system keeps a time of change to rely on.
func (s Stamp) IsTrusted() bool { return s.changed != 0 }

var trustedDevices sync.Map // whether each is, by its number

// isTrusted asks about each device only once.
func isTrusted(device uint64, keepsChangeTimes func() bool) bool {
	trusted, isKnown := trustedDevices.Load(device)
	if !isKnown {
		trusted = keepsChangeTimes()
		trustedDevices.Store(device, trusted)
	}
	return trusted.(bool)
}

// Mapped is a set of files that programs have mapped into memory. Only the first
// write to a mapped page moves a file's times, so their stamps prove nothing.
type Mapped map[uint64]bool

// Has reports whether the file with this stamp may be in the set.
func (m Mapped) Has(s Stamp) bool { return m[s.id] }

// StampOf returns the stamp of a file that was listed with [Options.Stamps].
func StampOf(file formats.File) Stamp {
	source, _ := file.Source.(listedSource)
	return source.stamp
}

// ChangedBefore reports whether the file last changed before a time by the file
// system's own clock. Any later change then gives it another stamp.
func (s Stamp) ChangedBefore(t time.Time) bool { return s.IsTrusted() && s.changed < t.UnixNano() }

// SettledAt is [Stamp.ChangedBefore] for a time by the system's clock, which runs
// ahead of the file system's by up to one of its ticks.
func (s Stamp) SettledAt(t time.Time) bool {
	const fineTick, coarseTick = 20 * time.Millisecond, 2 * time.Second // the latter for times in whole seconds
	if s.changed%int64(time.Second) == 0 {
		return s.ChangedBefore(t.Add(-coarseTick))
	}
	return s.ChangedBefore(t.Add(-fineTick))
}
