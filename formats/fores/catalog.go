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

func (at catalogLocation) payload(file io.ReaderAt) payload {
	return payload{file, int64(at.offset), int64(at.storedSize), int64(at.size), at.codec}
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
	return buildCatalog(len(entries), func(i int) Entry { return entries[i] })
}

func buildCatalog(count int, entryAt func(i int) Entry) catalog {
	pathOffset, size := count*entrySize, 0
	for i := range count {
		size += entrySize + len(entryAt(i).Path)
	}
	data := make([]byte, size)
	b := data[:0]
	for i := range count {
		entry := entryAt(i)
		b = le.AppendUint32(b, uint32(pathOffset))
		b = le.AppendUint32(b, uint32(len(entry.Path)))
		b = le.AppendUint64(b, uint64(entry.Offset))
		b = le.AppendUint64(b, uint64(entry.StoredSize))
		b = le.AppendUint64(b, uint64(entry.Size))
		b = le.AppendUint32(b, uint32(entry.Codec))
		b = le.AppendUint32(b, entry.source())
		b = le.AppendUint64(b, entry.Hash)
		pathOffset += copy(data[pathOffset:], entry.Path)
	}
	return catalog{data, count}
}

// encode returns the catalog as it is stored at offset.
func (c catalog) encode(offset int64, compression Compression, threads int) ([]byte, catalogLocation) {
	stored, codec := compression.encode(c.data, threads)
	return stored, catalogLocation{uint64(offset), uint64(len(stored)), uint64(len(c.data)), codec, uint32(c.count), c.contentHash()}
}

// readCatalog reads and checks a catalog, whose stored extent the caller has
// found to lie in file. The regions are those of the base and, for a patch's
// catalog, of the patch.
func readCatalog(file io.ReaderAt, at catalogLocation, regions ...region) (catalog, error) {
	data, err := readTable(file, at, uint64(at.count)*entrySize)
	if err != nil {
		return catalog{}, err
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

// readTable decodes a catalog or the body of an index: records, then a pool.
func readTable(file io.ReaderAt, at catalogLocation, recordsSize uint64) ([]byte, error) {
	if at.size > MaxCatalogSize {
		return nil, formats.Corruptf("%w: the catalog declares %d bytes, and the limit is %d", formats.ErrTooLarge, at.size, MaxCatalogSize)
	}
	if recordsSize > at.size {
		return nil, formats.Corruptf("%d entries do not fit a catalog of %d bytes", at.count, at.size)
	}
	stored := at.payload(file)
	if err := stored.check(); err != nil {
		return nil, formats.Corruptf("the catalog %w", err)
	}
	data, err := stored.decode(nil)
	if err != nil {
		return nil, fmt.Errorf("catalog: %w", err)
	}
	return data, nil
}

// A pool checks the references to the strings that end a table.
type pool struct{ start, end, claimed uint64 }

// claim reports whether the string that record starts by naming lies in the
// pool. Together the strings may not outgrow it: overlapping ones could make a
// small table cost quadratic time.
func (p *pool) claim(record []byte) bool {
	offset, length := uint64(le.Uint32(record)), uint64(le.Uint32(record[4:]))
	p.claimed += length
	return offset >= p.start && offset+length <= p.end && p.claimed <= p.end-p.start
}

// pooled returns the string of a record that has passed [pool.claim].
func pooled(table, record []byte) string {
	b := table[le.Uint32(record):][:le.Uint32(record[4:])]
	return unsafe.String(unsafe.SliceData(b), len(b))
}

func (c catalog) check(regions []region) error {
	paths := pool{start: uint64(c.count) * entrySize, end: uint64(len(c.data))}
	previous := ""
	for i := range c.count {
		record := c.record(i)
		if !paths.claim(record) {
			return formats.Corruptf("the path of entry %d does not fit the catalog", i)
		}
		entry := c.entry(i)
		if err := checkEntry(entry, previous, le.Uint32(record[36:]), regions); err != nil {
			return err
		}
		previous = entry.Path
	}
	return nil
}

// checkEntry checks all that an entry says of itself, and that it follows the
// previous path.
func checkEntry(entry Entry, previous string, source uint32, regions []region) error {
	if err := checkPath(entry.Path); err != nil {
		return formats.Corruptf("the path %.200q %w", entry.Path, err)
	}
	if entry.Path <= previous {
		return formats.Corruptf("%.200q is repeated or out of order", entry.Path)
	}
	if uint64(source) >= uint64(len(regions)) {
		return formats.Corruptf("%.200q has the unknown source %d", entry.Path, source)
	}
	if err := entry.payload(nil).check(); err != nil {
		return formats.Corruptf("%.200q %w", entry.Path, err)
	}
	if in := regions[source]; entry.Offset < in.start || entry.Offset > in.end || entry.StoredSize > in.end-entry.Offset {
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

func (c catalog) path(i int) string { return pooled(c.data, c.record(i)) }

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
