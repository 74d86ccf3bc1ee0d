package fores

import (
	"io"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fnv"
)

// A position is an offset in a pack and the PackHash up to there. Going back
// to an earlier one takes back what was appended since.
type position struct {
	offset int64
	hash   uint64
}

// A dataSection is the part of a pack after the header, as it is being written.
type dataSection struct {
	out      formats.Output
	end      position
	reserved int64
	offsets  map[fingerprint][]int64 // nil without de-duplication
}

// Equal contents are encoded alike, so they have equal fingerprints. The
// reverse does not hold: FNV collisions are easy to make.
type fingerprint struct {
	hash             uint64
	size, storedSize int64
	codec            Codec
}

func (e *Entry) fingerprint() fingerprint { return fingerprint{e.Hash, e.Size, e.StoredSize, e.Codec} }

func newDataSection(out formats.Output, dedup bool) *dataSection {
	d := &dataSection{out: out, end: position{headerSize, fnv.Start}}
	if dedup {
		d.offsets = map[fingerprint][]int64{}
	}
	return d
}

func (d *dataSection) append(b []byte) error {
	if len(b) == 0 {
		return nil
	}
	// The pack's size is not known, so the disk is taken in growing steps.
	if needed := d.end.offset + int64(len(b)); needed > d.reserved {
		const longestStep = 32 << 20
		upTo := needed + min(needed, longestStep)
		disk.Reserve(d.out, d.reserved, upTo-d.reserved)
		d.reserved = upTo
	}
	_, err := d.out.WriteAt(b, d.end.offset)
	d.end = position{d.end.offset + int64(len(b)), fnv.Update(d.end.hash, b)}
	return err
}

// remember offers the payload of entry to later ones.
func (d *dataSection) remember(entry *Entry) {
	if d.offsets != nil && entry.Size > 0 {
		key := entry.fingerprint()
		d.offsets[key] = append(d.offsets[key], entry.Offset)
	}
}

// mayHold reports whether share has anything to compare entry with.
func (d *dataSection) mayHold(entry *Entry) bool { return len(d.offsets[entry.fingerprint()]) > 0 }

// share points entry at an earlier payload with the same bytes as its own,
// which lie at offset in file.
func (d *dataSection) share(entry *Entry, file io.ReaderAt, offset int64) (bool, error) {
	for _, earlier := range d.offsets[entry.fingerprint()] {
		equal, err := content.Equal(io.NewSectionReader(d.out, earlier, entry.StoredSize), io.NewSectionReader(file, offset, entry.StoredSize))
		if equal {
			entry.Offset = earlier
		}
		if equal || err != nil {
			return equal, err
		}
	}
	return false, nil
}
