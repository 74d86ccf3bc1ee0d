// Package archive opens an archive of any format that the command reads.
package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/vfs"
	"github.com/rules-pak/rules_pak/internal/packfile"
)

// An Archive is an open archive. It is safe for concurrent use.
type Archive interface {
	// Format returns the usual extension of the format, without the dot.
	Format() string
	// Size returns the bytes that the archive takes on disk.
	Size() int64
	// Entries lists the files, and the folders if the format has them.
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
	Offset     int64
	Codec      fores.Codec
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
	NoPatch bool `help:"Read a .fores without the patch beside it."`
}

// The errors of [Open] for the files that accompany packs.
var (
	ErrPatch = errors.New("this is a patch, which is read through its base; name the .fores beside it")
	ErrIndex = errors.New(`this is an index, which holds no files; "packer info" names its packs`)
)

// Open opens the archive at path, which may lead into an APK. It tells the
// format by its magic.
func Open(path string, options Options) (Archive, error) {
	file, err := packfile.Open(path)
	if err != nil {
		return nil, err
	}
	var magic [4]byte
	if _, err := file.ReadAt(magic[:], 0); err != nil && !errors.Is(err, io.EOF) {
		_ = file.Close()
		return nil, err
	}
	if string(magic[:]) == fores.Magic {
		_ = file.Close() // a pair has its own order of opening
		return openFores(path, options)
	}
	opened, err := open(onDisk{file, file.Size()}, magic)
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return opened, nil
}

// onDisk is what an archive of one file has.
type onDisk struct {
	*packfile.File
	size int64
}

func open(file onDisk, magic [4]byte) (Archive, error) {
	switch string(magic[:]) {
	case vfs.Magic, "LP2C": // the reader refuses the latter by name
		return openVFS(file)
	case "PK\x03\x04", "PK\x05\x06":
		return openZip(file)
	case fores.PatchMagic:
		return nil, ErrPatch
	case fores.IndexMagic:
		return nil, ErrIndex
	case "vers":
		return nil, errors.New(`this is not an archive; if it is a Git LFS pointer, run "git lfs pull"`)
	}
	return nil, fmt.Errorf("this is not a .vfs, .fores or .zip archive: it starts with %q", magic[:min(file.size, 4)])
}

// Files returns the entries as input for a writer.
func Files(entries []Entry) []formats.File {
	files := make([]formats.File, len(entries))
	for i := range entries {
		files[i] = entries[i].File
	}
	return files
}

// TotalSize adds up the sizes of entries.
func TotalSize(entries []Entry) (total int64) {
	for i := range entries {
		total += entries[i].Size
	}
	return total
}
