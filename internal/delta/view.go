package delta

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// A View is a file as a delta sees it.
type View struct {
	// Format is empty for a file that is taken whole, as one entry.
	Format archive.Format
	// Entries are in the order of their paths. Each has the time that the archive stores for it.
	Entries []archive.Entry

	at     gamedir.Location
	sums   []content.Sum // zero for a folder, a damaged entry, or one that is not hashed yet
	stored *gamedir.File
	opened archive.Archive
}

// Whole returns the view of a file as one entry. It needs no Close.
func Whole(path string, size int64, sum content.Sum) *View {
	at := gamedir.Location{Base: path}
	return &View{Entries: []archive.Entry{{File: formats.File{Size: size, Source: at}, StoredSize: size}}, at: at, sums: []content.Sum{sum}}
}

// Open returns the view of an archive. It looks for no patch but the location's own.
func Open(at gamedir.Location) (*View, error) {
	v := &View{at: at}
	var err error
	if at.Patch == "" {
		v.opened, err = archive.Open(at.Base, archive.Options{NoPatch: true})
	} else if pair, pairErr := at.OpenPair(); pairErr == nil {
		v.opened = archive.FromPair(pair)
	} else {
		err = pairErr
	}
	if err != nil {
		return nil, err
	}
	if v.stored, err = gamedir.Open(at.Base); err != nil {
		return nil, errors.Join(err, v.opened.Close())
	}
	v.Format, v.Entries = v.opened.Format(), v.opened.Entries()
	for i := range v.Entries {
		v.Entries[i].ModTime = v.Entries[i].Time
	}
	slices.SortStableFunc(v.Entries, func(a, b archive.Entry) int { return strings.Compare(a.Path, b.Path) })
	v.sums = make([]content.Sum, len(v.Entries))
	return v, nil
}

// Close may be called on a nil view.
func (v *View) Close() error {
	if v == nil || v.opened == nil {
		return nil
	}
	return errors.Join(v.opened.Close(), v.stored.Close())
}

// Archive returns nil for a file that is taken whole.
func (v *View) Archive() archive.Archive { return v.opened }

// Unpacked adds up the sizes of the entries.
func (v *View) Unpacked() int64 { return archive.TotalSize(v.Entries) }

// Sums decodes and hashes every entry. The sum of a folder or of a damaged entry is zero.
func (v *View) Sums(ctx context.Context, threads int) ([]content.Sum, error) {
	return v.sums, parallel.For(ctx, threads, len(v.Entries), func(i int) error { return v.hash(ctx, i) })
}

func (v *View) hash(ctx context.Context, i int) (err error) {
	if v.sums[i].IsZero() {
		v.sums[i], err = SumOf(ctx, v.Entries[i].File)
	}
	return err
}

// SumOf hashes an entry. It returns zero for a folder, and for what cannot be decoded.
func SumOf(ctx context.Context, entry formats.File) (content.Sum, error) {
	if entry.IsDir {
		return content.Sum{}, nil
	}
	sum, err := content.SumOf(ctx, entry.Source)
	if errors.Is(err, formats.ErrCorrupt) || errors.Is(err, errors.ErrUnsupported) {
		return content.Sum{}, nil
	}
	return sum, err
}

// Contents identifies a pack by the paths and sums of its entries, however they are stored.
func Contents(sums []content.Sum, path func(i int) string) content.Sum {
	hash := sha256.New()
	var b []byte
	for i, sum := range sums {
		b = binary.LittleEndian.AppendUint32(b[:0], uint32(len(path(i))))
		hash.Write(append(append(b, path(i)...), sum[:]...))
	}
	return content.Sum(hash.Sum(nil))
}

// Contents is the function of that name for the view's entries, which it decodes.
func (v *View) Contents(ctx context.Context, threads int) (content.Sum, error) {
	sums, err := v.Sums(ctx, threads)
	return Contents(sums, func(i int) string { return v.Entries[i].Path }), err
}

// An entry is one of a view.
type entry struct {
	view   *View
	number int
}

func (e entry) get() *archive.Entry { return &e.view.Entries[e.number] }
func (e entry) sum() content.Sum    { return e.view.sums[e.number] }

// isStoredLike reports whether two entries with equal bytes seem to have equal payloads too.
func (e entry) isStoredLike(other entry) bool {
	a, b := e.get(), other.get()
	return e.view.Format == other.view.Format && a.StoredSize == b.StoredSize && a.Codec == b.Codec
}

// equals compares an old entry with a new one, whose sum is known. Comparing
// payloads takes a fifth of the time that decoding and hashing does.
func (e entry) equals(ctx context.Context, next entry) (bool, error) {
	if a, b := e.get(), next.get(); a.Size != b.Size || a.IsDir || b.IsDir {
		return a.IsDir && b.IsDir, nil
	}
	if e.sum().IsZero() && e.isStoredLike(next) {
		if a, b := e.payload(), next.payload(); a != nil && b != nil {
			if equal, _ := content.Equal(a, b); equal { // the decoder reports what cannot be read
				e.view.sums[e.number] = next.sum()
			}
		}
	}
	err := e.view.hash(ctx, e.number)
	return e.sum() == next.sum(), err
}

// payload returns nil unless the entry lies in the file of an archive.
func (e entry) payload() *io.SectionReader {
	offset, err := e.get().DataOffset()
	if err != nil || e.view.stored == nil || e.get().InPatch {
		return nil
	}
	return io.NewSectionReader(e.view.stored, offset, e.get().StoredSize)
}
