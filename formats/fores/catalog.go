package fores

import (
	"fmt"
	"io"
	"unsafe"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fnv"
	"github.com/rules-pak/rules_pak/internal/treefs"
)

// A decoded catalog is its entries, then their paths. An entry is:
//
//	 0  path offset in the catalog (u32), path length (u32)
//	 8  payload offset
//	16  stored size
//	24  decoded size
//	32  codec (u32), source (u32): 0 for the base, 1 for the patch
//	40  FileContentHash
const entrySize = 48

// A catalogLocation is what a header or a footer says of a catalog.
type catalogLocation struct {
	offset, storedSize, size uint64
	codec                    Codec
	count                    uint32
	contentHash              uint64
}

// A region is the part of a file in which payloads may lie.
type region struct{ start, end int64 }

// A catalog stays in its decoded form, which is cheaper to open than a slice
// of entries and gives the garbage collector nothing to scan. Its bytes never
// change.
type catalog struct {
	data  []byte
	count int
}

func newCatalog(entries []Entry) catalog {
	pathOffset, size := len(entries)*entrySize, 0
	for i := range entries {
		size += entrySize + len(entries[i].Path)
	}
	b := make([]byte, 0, size)
	for _, entry := range entries {
		var source uint32
		if entry.InPatch {
			source = 1
		}
		b = le.AppendUint32(b, uint32(pathOffset))
		b = le.AppendUint32(b, uint32(len(entry.Path)))
		b = le.AppendUint64(b, uint64(entry.Offset))
		b = le.AppendUint64(b, uint64(entry.StoredSize))
		b = le.AppendUint64(b, uint64(entry.Size))
		b = le.AppendUint32(b, uint32(entry.Codec))
		b = le.AppendUint32(b, source)
		b = le.AppendUint64(b, entry.Hash)
		pathOffset += len(entry.Path)
	}
	for i := range entries {
		b = append(b, entries[i].Path...)
	}
	return catalog{b, len(entries)}
}

// encode returns the catalog as it is stored at offset.
func (c catalog) encode(offset int64, compression Compression) ([]byte, catalogLocation) {
	stored, codec := compression.encode(c.data)
	return stored, catalogLocation{uint64(offset), uint64(len(stored)), uint64(len(c.data)), codec, uint32(c.count), c.contentHash()}
}

// readCatalog reads and checks a catalog, whose stored extent the caller has
// found to lie in file. The regions are those of the base and, for a patch's
// catalog, of the patch.
func readCatalog(file io.ReaderAt, at catalogLocation, regions ...region) (catalog, error) {
	if at.size > MaxCatalogSize {
		return catalog{}, formats.Corruptf("%w: the catalog declares %d bytes, and the limit is %d", formats.ErrTooLarge, at.size, MaxCatalogSize)
	}
	if uint64(at.count)*entrySize > at.size {
		return catalog{}, formats.Corruptf("%d entries do not fit a catalog of %d bytes", at.count, at.size)
	}
	stored := payload{file, int64(at.offset), int64(at.storedSize), int64(at.size), at.codec}
	if err := stored.check(); err != nil {
		return catalog{}, formats.Corruptf("the catalog %w", err)
	}
	data, err := stored.decode(nil)
	if err != nil {
		return catalog{}, fmt.Errorf("catalog: %w", err)
	}
	c := catalog{data, int(at.count)}
	if err := c.check(regions); err != nil {
		return catalog{}, err
	}
	if c.contentHash() != at.contentHash {
		return catalog{}, formats.Corruptf("the catalog does not match its ContentHash")
	}
	return c, nil
}

func (c catalog) check(regions []region) error {
	poolStart, poolEnd := uint64(c.count)*entrySize, uint64(len(c.data))
	// Overlapping paths could make a small catalog cost quadratic time.
	unclaimed := poolEnd - poolStart
	previous := ""
	for i := range c.count {
		record := c.record(i)
		offset, length := uint64(le.Uint32(record)), uint64(le.Uint32(record[4:]))
		if offset < poolStart || offset+length > poolEnd || length > unclaimed {
			return formats.Corruptf("the path of entry %d does not fit the catalog", i)
		}
		unclaimed -= length
		entry := c.entry(i)
		if entry.Path <= previous && i > 0 {
			return formats.Corruptf("%.200q is repeated or out of order", entry.Path)
		}
		previous = entry.Path
		if source := le.Uint32(record[36:]); uint64(source) >= uint64(len(regions)) {
			return formats.Corruptf("%.200q has the unknown source %d", entry.Path, source)
		} else if err := checkEntry(entry, regions[source]); err != nil {
			return err
		}
	}
	return nil
}

// checkEntry checks all that an entry says of itself.
func checkEntry(entry Entry, in region) error {
	if err := checkPath(entry.Path); err != nil {
		return formats.Corruptf("the path %.200q %w", entry.Path, err)
	}
	if err := entry.payload(nil).check(); err != nil {
		return formats.Corruptf("%.200q %w", entry.Path, err)
	}
	if entry.Offset < in.start || entry.Offset > in.end || entry.StoredSize > in.end-entry.Offset {
		return formats.Corruptf("%.200q lies outside the data", entry.Path)
	}
	return nil
}

// contentHash identifies the paths and contents, however they are stored.
func (c catalog) contentHash() uint64 {
	const batch = 16 << 10 // long inputs hash several times as fast
	hash := fnv.Start
	b := le.AppendUint32(make([]byte, 0, min(2*batch, len(c.data)+4)), uint32(c.count))
	for i := range c.count {
		record := c.record(i)
		b = append(b, record[4:8]...)
		b = append(b, record[24:32]...)
		b = append(b, record[40:48]...)
		if b = append(b, c.path(i)...); len(b) >= batch {
			hash, b = fnv.Update(hash, b), b[:0]
		}
	}
	return fnv.Update(hash, b)
}

func (c catalog) record(i int) []byte { return c.data[i*entrySize:][:entrySize] }

func (c catalog) path(i int) string {
	record := c.record(i)
	path := c.data[le.Uint32(record):][:le.Uint32(record[4:])]
	return unsafe.String(unsafe.SliceData(path), len(path))
}

func (c catalog) paths() treefs.Sorted { return treefs.Sorted{Len: c.count, Path: c.path} }

func (c catalog) entry(i int) Entry {
	record := c.record(i)
	return Entry{
		Path:       c.path(i),
		Offset:     int64(le.Uint64(record[8:])),
		StoredSize: int64(le.Uint64(record[16:])),
		Size:       int64(le.Uint64(record[24:])),
		Codec:      Codec(le.Uint32(record[32:])),
		InPatch:    le.Uint32(record[36:]) == 1,
		Hash:       le.Uint64(record[40:]),
	}
}
