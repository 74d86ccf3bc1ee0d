package fores

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fnv"
	"github.com/rules-pak/rules_pak/internal/treefs"
)

// An index is a header and a body. The header is:
//
//	 0  "FOIX", major (u16), minor (u16)
//	 8  PackListHash
//	16  body offset, always 72
//	24  body stored size
//	32  body decoded size
//	40  body codec (u32), entry count (u32)
//	48  pack count (u32), 12 zero bytes
//	64  hash of the bytes above
//
// The decoded body is the packs, the entries, the names and the paths:
//
//	pack                                 entry
//	 0  name offset, length (u32s)        0  path offset, length (u32s)
//	 8  PackHash                          8  pack number (u32), codec (u32)
//	16  hash of the commit's catalog     16  payload offset
//	24  committed size                   24  stored size
//	                                     32  decoded size
//	                                     40  FileContentHash
//	                                     48  source (u32), zero (u32)
const (
	indexHeaderSize = 72
	indexPackSize   = 32
	indexEntrySize  = 56
)

// MaxIndexPacks limits the packs of an index, for writers and readers alike.
const MaxIndexPacks = 1 << 16

// ErrStale marks an index that was made for other packs than those at hand.
var ErrStale = errors.New("stale index")

// An IndexFile is an index that is not yet held against any packs.
type IndexFile struct {
	body  []byte
	names []string
	count int
	codec Codec
	size  int64
}

// ReadIndex reads the index that fills the first size bytes of file.
func ReadIndex(file io.ReaderAt, size int64) (*IndexFile, error) {
	b, err := readFirstRecord(file, size, IndexMagic, indexHeaderSize)
	if err != nil {
		return nil, err
	}
	at := catalogLocation{offset: le.Uint64(b[16:]), storedSize: le.Uint64(b[24:]), size: le.Uint64(b[32:]), codec: Codec(le.Uint32(b[40:])), count: le.Uint32(b[44:])}
	if at.offset != indexHeaderSize || at.storedSize != uint64(size-indexHeaderSize) {
		return nil, formats.Corruptf("the body (%d bytes at %d) does not fill the file of %d bytes; was a copy cut short?", at.storedSize, at.offset, size)
	}
	if le.Uint32(b[52:]) != 0 || le.Uint64(b[56:]) != 0 {
		return nil, formats.Corruptf("the header's reserved field is not zero")
	}
	packs := le.Uint32(b[48:])
	if packs > MaxIndexPacks {
		return nil, formats.Corruptf("%w: it declares %d packs, and the limit is %d", formats.ErrTooLarge, packs, MaxIndexPacks)
	}
	texts := pool{start: uint64(packs)*indexPackSize + uint64(at.count)*indexEntrySize, end: at.size}
	body, err := readTable(file, at, texts.start)
	if err != nil {
		return nil, err
	}
	x := &IndexFile{body, make([]string, packs), int(at.count), at.codec, size}
	listHash := fnv.Start
	for i := range x.names {
		if !texts.claim(x.packRecord(i)) {
			return nil, formats.Corruptf("the name of pack %d does not fit the index", i)
		}
		x.names[i] = pooled(body, x.packRecord(i))
		listHash = hashPack(listHash, x.names[i], x.packRecord(i)[8:])
	}
	if listHash != le.Uint64(b[8:]) {
		return nil, formats.Corruptf("the packs do not match the PackListHash")
	}
	if err := checkIndexNames(x.names); err != nil {
		return nil, formats.Corruptf("%w", err)
	}
	for i := range x.count {
		if record := x.record(i); !texts.claim(record) || le.Uint32(record[8:]) >= packs || le.Uint32(record[52:]) != 0 {
			return nil, formats.Corruptf("entry %d has a bad path, pack number or reserved field", i)
		}
	}
	return x, nil
}

// Packs returns the names of the packs, in the game's order.
func (x *IndexFile) Packs() []string { return slices.Clone(x.names) }

// Len returns the number of paths.
func (x *IndexFile) Len() int { return x.count }

// Size returns the size of the file.
func (x *IndexFile) Size() int64 { return x.size }

// An Index finds a path among many packs with one search. It is safe for
// concurrent use.
type Index struct {
	file  *IndexFile
	packs []Pack
}

// Over returns the index for use with a game's packs, of which it covers those
// that [Indexed] returns. If it was made for others, the error wraps [ErrStale].
func (x *IndexFile) Over(packs []Pack) (*Index, error) {
	packs = indexed(packs)
	if !slices.EqualFunc(x.names, packs, func(name string, pack Pack) bool { return name == pack.Name }) {
		return nil, fmt.Errorf("%w: it lists other packs, or another order", ErrStale)
	}
	regions := make([][]region, len(packs))
	for i, pack := range packs {
		if !bytes.Equal(x.packRecord(i)[8:], pack.identity()) {
			return nil, fmt.Errorf("%w: the pack %q has changed since it was made", ErrStale, pack.Name)
		}
		regions[i] = pack.regions()
	}
	previous := ""
	for i := range x.count {
		entry := x.entry(i)
		if err := checkEntry(entry.Entry, previous, le.Uint32(x.record(i)[48:]), regions[entry.pack]); err != nil {
			return nil, err
		}
		previous = entry.Path
	}
	index := &Index{x, slices.Clone(packs)}
	// A zlib stream has a checksum. In a stored body, a flipped bit could
	// make an asset vanish.
	if x.codec == Stored {
		if err := index.Verify(); err != nil {
			return nil, err
		}
	}
	return index, nil
}

// Lookup finds the resource that wins at path.
func (x *Index) Lookup(path string) (Resource, bool) {
	i, found := treefs.Sorted{Len: x.file.count, Path: x.file.path}.Find(path)
	if !found {
		return Resource{}, false
	}
	entry := x.file.entry(i)
	return x.packs[entry.pack].withFile(entry.Entry), true
}

// Verify compares every entry with the packs' catalogs, and returns
// [formats.Problems] with an [fs.PathError] for each path that differs.
func (x *Index) Verify() error {
	var problems formats.Problems
	complain := func(path string, err error) {
		problems = append(problems, &fs.PathError{Op: "verify", Path: path, Err: err})
	}
	i := 0
	for _, winner := range winners(x.packs) {
		want := winner.in(x.packs)
		for ; i < x.file.count && x.file.path(i) < want.Path; i++ {
			complain(x.file.path(i), errIndexExtra)
		}
		if i == x.file.count || x.file.path(i) != want.Path {
			complain(want.Path, errIndexLacks)
			continue
		}
		if x.file.entry(i) != want {
			complain(want.Path, errIndexDiffers)
		}
		i++
	}
	for ; i < x.file.count; i++ {
		complain(x.file.path(i), errIndexExtra)
	}
	return problems.Err()
}

var (
	errIndexExtra   = formats.Corruptf("the index has it, and no pack does")
	errIndexLacks   = formats.Corruptf("the index lacks it")
	errIndexDiffers = formats.Corruptf("the index and the packs disagree on it")
)

// identity is what a pack record holds after the name.
func (r *Reader) identity() []byte {
	b := le.AppendUint64(nil, r.PackHash())
	return le.AppendUint64(le.AppendUint64(b, r.patch.CatalogHash), uint64(r.patch.Committed))
}

// hashPack continues a PackListHash.
func hashPack(hash uint64, name string, identity []byte) uint64 {
	return fnv.Update(fnv.Update(hash, []byte(name)), identity)
}

func (x *IndexFile) packRecord(i int) []byte { return x.body[i*indexPackSize:][:indexPackSize] }

func (x *IndexFile) record(i int) []byte {
	return x.body[len(x.names)*indexPackSize+i*indexEntrySize:][:indexEntrySize]
}

func (x *IndexFile) path(i int) string { return pooled(x.body, x.record(i)) }

func (x *IndexFile) entry(i int) indexEntry {
	record := x.record(i)
	return indexEntry{Entry{
		Path:       x.path(i),
		Codec:      Codec(le.Uint32(record[12:])),
		Offset:     int64(le.Uint64(record[16:])),
		StoredSize: int64(le.Uint64(record[24:])),
		Size:       int64(le.Uint64(record[32:])),
		Hash:       le.Uint64(record[40:]),
		InPatch:    le.Uint32(record[48:]) == 1,
	}, le.Uint32(record[8:])}
}
