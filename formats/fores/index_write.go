package fores

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fnv"
)

// WriteIndex writes the index of a game's packs, in which later packs win. It
// covers those that [Indexed] returns; the others need no Reader.
func WriteIndex(out io.Writer, packs []Pack, compression Compression) error {
	if err := compression.check(); err != nil {
		return err
	}
	packs = indexed(packs)
	if len(packs) > MaxIndexPacks {
		return fmt.Errorf("%w: an index can cover %d packs, not %d", formats.ErrTooLarge, MaxIndexPacks, len(packs))
	}
	names := make([]string, len(packs))
	for i, pack := range packs {
		names[i] = pack.Name
	}
	if err := checkIndexNames(names); err != nil {
		return err
	}
	entries := winners(packs)
	poolOffset := len(packs)*indexPackSize + len(entries)*indexEntrySize
	size := int64(poolOffset)
	for _, name := range names {
		size += int64(len(name))
	}
	for _, winner := range entries {
		size += int64(len(winner.path(packs)))
	}
	if size > MaxCatalogSize {
		return fmt.Errorf("%w: %d paths need an index of %d bytes, and the limit is %d", formats.ErrTooLarge, len(entries), size, MaxCatalogSize)
	}

	body := make([]byte, size)
	b, listHash := body[:0], fnv.Start
	appendPooled := func(text string) {
		b = le.AppendUint32(le.AppendUint32(b, uint32(poolOffset)), uint32(len(text)))
		poolOffset += copy(body[poolOffset:], text)
	}
	for _, pack := range packs {
		appendPooled(pack.Name)
		b = append(b, pack.identity()...)
		listHash = hashPack(listHash, pack.Name, pack.identity())
	}
	for _, winner := range entries {
		entry := winner.in(packs)
		appendPooled(entry.Path)
		b = le.AppendUint32(b, entry.pack)
		b = le.AppendUint32(b, uint32(entry.Codec))
		b = le.AppendUint64(b, uint64(entry.Offset))
		b = le.AppendUint64(b, uint64(entry.StoredSize))
		b = le.AppendUint64(b, uint64(entry.Size))
		b = le.AppendUint64(b, entry.Hash)
		b = le.AppendUint64(b, uint64(entry.source()))
	}
	stored, codec := compression.encode(body, 0)

	header := le.AppendUint64(startRecord(IndexMagic), listHash)
	header = le.AppendUint64(header, indexHeaderSize)
	header = le.AppendUint64(header, uint64(len(stored)))
	header = le.AppendUint64(header, uint64(len(body)))
	header = le.AppendUint32(header, uint32(codec))
	header = le.AppendUint32(header, uint32(len(entries)))
	header = le.AppendUint32(header, uint32(len(packs)))
	header = append(header, make([]byte, 12)...)
	if _, err := out.Write(sealRecord(header)); err != nil {
		return err
	}
	_, err := out.Write(stored)
	return err
}

type indexEntry struct {
	Entry
	pack uint32
}

// An entryRef is an entry by its number, and that of its pack.
type entryRef struct{ pack, entry int32 }

func (r entryRef) path(packs []Pack) string { return packs[r.pack].catalog.path(int(r.entry)) }

func (r entryRef) in(packs []Pack) indexEntry {
	return indexEntry{packs[r.pack].catalog.entry(int(r.entry)), uint32(r.pack)}
}

// winners returns, in path order, the entries that no later pack hides.
func winners(packs []Pack) []entryRef {
	var refs []entryRef
	for pack := range packs {
		refs = slices.Grow(refs, packs[pack].Len())
		for entry := range packs[pack].Len() {
			refs = append(refs, entryRef{int32(pack), int32(entry)})
		}
	}
	slices.SortFunc(refs, func(a, b entryRef) int {
		return cmp.Or(strings.Compare(a.path(packs), b.path(packs)), int(b.pack-a.pack))
	})
	return slices.CompactFunc(refs, func(a, b entryRef) bool { return a.path(packs) == b.path(packs) })
}
