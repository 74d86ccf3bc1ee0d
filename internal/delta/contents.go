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
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// A Sum is a SHA-256. It is zero for a folder, and for a file that is damaged.
type Sum = [sha256.Size]byte

// sortedEntries returns the entries of an archive in the order by which deltas number them.
func sortedEntries(a archive.Archive) []archive.Entry {
	entries := a.Entries()
	for i := range entries {
		entries[i].ModTime = entries[i].Time
	}
	slices.SortStableFunc(entries, func(a, b archive.Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries
}

// Files returns the entries of an archive in the order by which deltas number
// them, each with the time that the archive stores for it.
func Files(a archive.Archive) []formats.File { return archive.Files(sortedEntries(a)) }

// Sums decodes and hashes files.
func Sums(ctx context.Context, files []formats.File, threads int) ([]Sum, error) {
	sums := make([]Sum, len(files))
	return sums, parallel.For(ctx, threads, len(files), func(i int) (err error) {
		sums[i], err = sumOfEntry(ctx, files[i])
		return err
	})
}

func sumOfEntry(ctx context.Context, file formats.File) (Sum, error) {
	if file.IsDir {
		return Sum{}, nil
	}
	sum, err := SumOf(ctx, file.Source)
	if errors.Is(err, formats.ErrCorrupt) {
		return Sum{}, nil
	}
	return sum, err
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

// A Stored is an archive, and the file that holds it but for a patch.
type Stored struct {
	archive.Archive
	File io.ReaderAt
}

// ContentsBeside is [ContentsOf] for an archive that is much like a known one.
// Comparing payloads takes a fifth of the time that decoding and hashing does.
func ContentsBeside(ctx context.Context, a, known Stored, knownSums []Sum, threads int) (Contents, error) {
	entries, others := sortedEntries(a), sortedEntries(known)
	c := Contents{archive.Files(entries), make([]Sum, len(entries))}
	return c, parallel.For(ctx, threads, len(entries), func(i int) (err error) {
		at, found := slices.BinarySearchFunc(others, entries[i].Path, func(e archive.Entry, path string) int { return strings.Compare(e.Path, path) })
		if found && haveEqualPayloads(a.File, known.File, &entries[i], &others[at]) {
			c.Sums[i] = knownSums[at]
		} else {
			c.Sums[i], err = sumOfEntry(ctx, c.Files[i])
		}
		return err
	})
}

// haveEqualPayloads is false where it cannot read, and leaves the error to the decoder.
func haveEqualPayloads(inA, inB io.ReaderAt, a, b *archive.Entry) bool {
	if a.IsDir || b.IsDir || a.InPatch || b.InPatch || a.Size != b.Size || a.StoredSize != b.StoredSize || a.Codec != b.Codec || a.Hash != b.Hash {
		return false
	}
	startA, errA := a.DataOffset()
	startB, errB := b.DataOffset()
	if errA != nil || errB != nil {
		return false
	}
	equal, _ := content.Equal(io.NewSectionReader(inA, startA, a.StoredSize), io.NewSectionReader(inB, startB, b.StoredSize))
	return equal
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
