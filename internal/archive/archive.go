package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/zip"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"golang.org/x/text/encoding"
	"golang.org/x/text/unicode/norm"
)

// An Archive is an open archive. It is safe for concurrent use.
type Archive interface {
	Format() Format
	// Size returns the bytes that the archive takes on disk.
	Size() int64
	// All yields the files, and the folders if the format has them.
	All() iter.Seq[Entry]
	// Entries returns them as a list.
	Entries() []Entry
	// Lookup finds a file as the format's game would.
	Lookup(path string) (formats.File, bool)
	// Verify makes every check that the format allows.
	Verify(ctx context.Context, work formats.Work) error
	io.Closer
}

// An Entry is a file or folder, and how the archive stores it.
type Entry struct {
	formats.File
	StoredSize int64
	Offset     int64  // of the payload, or in a ZIP of the header before it
	Codec      string // "stored", "deflated" or the name of another method
	// InPatch is set if Offset counts in the patch beside the archive.
	InPatch bool
	// Hash is the FNV-1a 64 of the content in a .fores, and zero elsewhere.
	Hash uint64
	// Time is the file's own time, in the formats that store one.
	Time time.Time
}

// Options say how to open an archive.
type Options struct {
	// NoPatch ignores the patch beside a .fores.
	NoPatch bool
	// Encoding is the code page of those names in a ZIP that are not marked as Unicode.
	Encoding encoding.Encoding
}

// The errors of [Open] for the files that accompany packs.
var (
	ErrPatch = errors.New("this is a patch, which is read through its base; name the .fores beside it")
	ErrIndex = errors.New(`this is an index, which holds no files; "packer info" names its packs`)
)

// Open opens the archive at path, which may lead into an APK. It tells the
// format by its magic, and a ZIP behind a program by its end.
func Open(path string, options Options) (Archive, error) {
	file, err := gamedir.Open(path)
	if err != nil {
		return nil, err
	}
	opened, err := open(file, options)
	if err != nil {
		_ = file.Close()
	}
	return opened, err
}

func open(file *gamedir.File, options Options) (Archive, error) {
	head, err := io.ReadAll(io.NewSectionReader(file, 0, 4))
	if err != nil {
		return nil, err
	}
	magic := string(head)
	if spec := ByMagic(magic); spec != nil {
		return spec.open(file, options)
	}
	switch magic {
	case fores.PatchMagic:
		err = ErrPatch
	case fores.IndexMagic:
		err = ErrIndex
	case "":
		err = errors.New("this is an empty file, and no archive; was a copy cut short?")
	case "vers":
		err = errors.New(`this is not an archive; if it is a Git LFS pointer, run "git lfs pull"`)
	default:
		if opened, err := openZip(file, options); !errors.Is(err, zip.ErrNotZIP) {
			return opened, err
		}
		err = fmt.Errorf("this is not a %s archive: it starts with %q", Choices(".", ""), magic)
		if magic == splitZipMagic {
			err = errors.New("this is the first part of a split ZIP; name the last, which ends in .zip")
		}
	}
	return nil, fmt.Errorf("%s: %w", file.Path, err)
}

// Find looks up a path that a person typed: as it is, and then without a leading
// "./" or "/" and in Unicode's composed form, which is how names are stored.
func Find(a Archive, typed string) (formats.File, bool) {
	if file, found := a.Lookup(typed); found {
		return file, true
	}
	clean := path.Clean(strings.ReplaceAll(norm.NFC.String(typed), `\`, "/"))
	return a.Lookup(strings.TrimPrefix(clean, "/"))
}

// Equal reports whether two files have the same bytes.
func Equal(a, b formats.File) (bool, error) {
	resourceA, packedA := a.Source.(fores.Resource)
	resourceB, packedB := b.Source.(fores.Resource)
	switch {
	case a.Size != b.Size:
		return false, nil
	case packedA && packedB:
		return resourceA.Equal(resourceB)
	}
	return content.EqualSources(a.Source, b.Source)
}

func collect(entries iter.Seq[Entry], count int) []Entry {
	return slices.AppendSeq(make([]Entry, 0, count), entries)
}

// Files returns the entries as input for a writer.
func Files(entries []Entry) []formats.File {
	files := make([]formats.File, len(entries))
	for i := range entries {
		files[i] = entries[i].File
	}
	return files
}

// Totals counts the files of an archive, and adds up their sizes.
func Totals(a Archive) (files int, size int64) {
	for entry := range a.All() {
		if !entry.IsDir {
			files, size = files+1, size+entry.Size
		}
	}
	return files, size
}

// TotalSize adds up the sizes of entries.
func TotalSize(entries []Entry) (total int64) {
	for i := range entries {
		total += entries[i].Size
	}
	return total
}
