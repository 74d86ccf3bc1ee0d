package fores

import (
	"errors"
	"fmt"
	"io"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/patchhead"
)

// A patch is a header and then commits, each its new payloads, a whole catalog
// and a footer. The header is:
//
//	 0  "FORP", major (u16), minor (u16)
//	 8  PackHash of the base
//	16  zero
//	24  hash of the bytes above
//
// A footer is:
//
//	 0  "FORT", major (u16), minor (u16)
//	 8  PackHash of the base
//	16  ContentHash
//	24  catalog offset
//	32  catalog stored size
//	40  catalog decoded size
//	48  committed size: where this footer ends
//	56  catalog codec (u32), entry count (u32)
//	64  hash of the stored catalog
//	72  hash of the bytes above
const (
	patchHeaderSize = patchhead.Size
	footerSize      = 80
	footerMagic     = "FORT"
)

// PatchInfo describes the patch of a pair. It is zero for a base alone.
type PatchInfo struct {
	// Size is that of the file. What lies past Committed is no part of the view.
	Size int64
	// Bound tells whether the header is sound and names this base. A patch
	// that is not bound can only be deleted and made anew.
	Bound bool
	// Foreign tells whether the header is sound and names another base.
	Foreign bool
	// Committed is where the commit ends, or 0 if the base alone is the view.
	Committed int64
	// CatalogHash identifies the commit.
	CatalogHash uint64
	// Damage says why the header or the newest commit was passed over. An
	// append that was merely interrupted is no damage.
	Damage error
}

// Unfinished returns how many bytes follow the commit, or a sound header.
func (p PatchInfo) Unfinished() int64 {
	if !p.Bound {
		return p.Size
	}
	return p.Size - p.end()
}

type patchFile struct {
	PatchInfo
	file   io.ReaderAt
	commit footer
}

// end is where the next commit starts.
func (p PatchInfo) end() int64 { return max(p.Committed, patchHeaderSize) }

// WithPatch returns the view of r's base through the patch that fills the first
// size bytes of file. That is the last commit that holds up, or the base alone;
// [Reader.Patch] tells which. Later appends to the patch do not change the view.
func (r *Reader) WithPatch(file io.ReaderAt, size int64) (*Reader, error) {
	pair := *r.Base()
	pair.alone, pair.patch = r.Base(), patchFile{PatchInfo: PatchInfo{Size: size}, file: file}
	if size < patchHeaderSize {
		return &pair, nil
	}
	err := checkPatchHeader(file, size, r.PackHash())
	if errors.Is(err, formats.ErrCorrupt) {
		pair.patch.Damage, pair.patch.Foreign = fmt.Errorf("the patch is ignored: %w", err), errors.Is(err, errForeign)
		return &pair, nil
	}
	if err != nil {
		return nil, err
	}
	pair.patch.Bound = true
	if err := pair.findCommit(); err != nil {
		return nil, err
	}
	return &pair, nil
}

// Base returns the view of the base alone.
func (r *Reader) Base() *Reader {
	if r.alone != nil {
		return r.alone
	}
	return r
}

// Patch describes the patch that [Reader.WithPatch] was given.
func (r *Reader) Patch() PatchInfo { return r.patch.PatchInfo }

// regions returns where the payloads of each source may lie.
func (r *Reader) regions() []region {
	if r.patch.Committed == 0 {
		return []region{r.header.data()}
	}
	return []region{r.header.data(), r.patch.commit.data()}
}

var errForeign = errors.New("patch the very file that was shipped")

func checkPatchHeader(file io.ReaderAt, size int64, packHash uint64) error {
	b, err := readFirstRecord(file, size, PatchMagic, patchHeaderSize)
	switch {
	case err != nil:
		return err
	case le.Uint64(b[16:]) != 0:
		return formats.Corruptf("the header's reserved field is not zero")
	case le.Uint64(b[8:]) != packHash:
		return formats.Corruptf("it was made for the base with PackHash %016x, and this one has %016x; %w", le.Uint64(b[8:]), packHash, errForeign)
	}
	return nil
}

type footer struct {
	catalog     catalogLocation
	catalogHash uint64
}

func (f footer) end() int64 { return int64(f.catalog.offset+f.catalog.storedSize) + footerSize }

// data is where the commit's payloads may lie in the patch.
func (f footer) data() region { return region{patchHeaderSize, int64(f.catalog.offset)} }

// footerStart is what all footers for one base begin with.
func footerStart(packHash uint64) []byte { return le.AppendUint64(startRecord(footerMagic), packHash) }

func (f footer) encode(packHash uint64) []byte {
	b := le.AppendUint64(footerStart(packHash), f.catalog.contentHash)
	b = le.AppendUint64(b, f.catalog.offset)
	b = le.AppendUint64(b, f.catalog.storedSize)
	b = le.AppendUint64(b, f.catalog.size)
	b = le.AppendUint64(b, uint64(f.end()))
	b = le.AppendUint32(b, uint32(f.catalog.codec))
	b = le.AppendUint32(b, f.catalog.count)
	b = le.AppendUint64(b, f.catalogHash)
	return sealRecord(b)
}

// parseFooter reports whether b, which lies at offset, is a sealed footer that
// is where it says it is.
func parseFooter(b []byte, offset int64) (footer, bool) {
	f := footer{catalogLocation{
		contentHash: le.Uint64(b[16:]),
		offset:      le.Uint64(b[24:]),
		storedSize:  le.Uint64(b[32:]),
		size:        le.Uint64(b[40:]),
		codec:       Codec(le.Uint32(b[56:])),
		count:       le.Uint32(b[60:]),
	}, le.Uint64(b[64:])}
	start := uint64(offset)
	return f, le.Uint64(b[48:]) == start+footerSize &&
		f.catalog.offset >= patchHeaderSize && f.catalog.offset <= start && f.catalog.storedSize == start-f.catalog.offset &&
		checkRecord(b, footerMagic) == nil
}
