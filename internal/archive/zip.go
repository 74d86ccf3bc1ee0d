package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
	"github.com/rules-pak/rules_pak/formats"
	ourzip "github.com/rules-pak/rules_pak/formats/zip"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// Zip is the format that LÖVE, PhysFS, Godot and many others load.
const Zip Format = "zip"

var zipSpec = Spec{
	Format:     Zip,
	Extensions: []string{"zip", "love", "pk3", "pk4"},
	Keys:       []string{"level", "min_gain", "extension"},
	Check:      func(files []formats.File, o WriteOptions) error { return ourzip.Check(files, zipOptions(o)) },
	Write: func(ctx context.Context, out formats.Output, files []formats.File, o WriteOptions) (int64, error) {
		return ourzip.Write(ctx, out, files, zipOptions(o))
	},
	Link: func(ctx context.Context, out formats.Output, files []formats.File, o WriteOptions) (int64, error) {
		return ourzip.Link(ctx, out, files, zipOptions(o))
	},
	magics: []string{"PK\x03\x04", "PK\x05\x06"},
	open:   openZip,
}

func zipOptions(o WriteOptions) ourzip.Options {
	return ourzip.Options{Level: o.Level, MinGain: o.MinGain, ForceNames: o.ForceNames, Work: o.Work}
}

type zipArchive struct {
	*gamedir.File
	entries []Entry
}

// maxZipInflation is the most that deflate can expand. Entries that claim more
// in all must overlap, as those of a zip bomb do.
const maxZipInflation = 1032

func openZip(file *gamedir.File, _ Options) (Archive, error) {
	reader, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // paths are checked where they are used
		return nil, fmt.Errorf("%s: %w", file.Path, formats.Corruptf("%w", err))
	}
	entries := make([]Entry, 0, len(reader.File))
	unclaimed := uint64(file.Size())
	for _, member := range reader.File {
		path := strings.TrimPrefix(strings.ReplaceAll(member.Name, `\`, "/"), "./")
		if member.CompressedSize64 > unclaimed || member.UncompressedSize64/maxZipInflation > member.CompressedSize64 {
			return nil, fmt.Errorf("%s: %w", file.Path, formats.Corruptf("%.200q declares more bytes than the file can hold", path))
		}
		unclaimed -= member.CompressedSize64
		if dir, isDir := strings.CutSuffix(path, "/"); isDir {
			entries = append(entries, Entry{File: formats.File{Path: dir, IsDir: true}})
		} else if path != "" {
			entries = append(entries, zipEntry(path, member))
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return zipArchive{file, entries}, nil
}

func zipEntry(path string, member *zip.File) Entry {
	entry := Entry{
		File:       formats.File{Path: path, Size: int64(member.UncompressedSize64), ModTime: member.Modified, Source: zipSource{member}},
		StoredSize: int64(member.CompressedSize64),
		Codec:      "stored",
		Time:       member.Modified,
	}
	entry.Offset, _ = member.DataOffset() // if this fails, so does reading
	if member.Method != zip.Store {
		entry.Codec = "deflated"
	}
	return entry
}

func (zipArchive) Format() Format     { return Zip }
func (a zipArchive) Entries() []Entry { return slices.Clone(a.entries) }

func (a zipArchive) Lookup(path string) (formats.File, bool) {
	i := slices.IndexFunc(a.entries, func(entry Entry) bool { return entry.Path == path && !entry.IsDir })
	if i < 0 {
		return formats.File{}, false
	}
	return a.entries[i].File, true
}

func (a zipArchive) Verify(ctx context.Context, work formats.Work) error {
	damage := make(formats.Problems, len(a.entries))
	err := parallel.For(ctx, work.Threads, len(a.entries), func(i int) error {
		if !a.entries[i].IsDir {
			damage[i] = content.Copy(ctx, io.Discard, a.entries[i].Source, work.Progress)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return slices.DeleteFunc(damage, func(err error) bool { return err == nil }).Err()
}

// A zipSource names its member in every error, which the library does not.
type zipSource struct{ member *zip.File }

func (s zipSource) String() string { return s.member.Name }

func (s zipSource) Open() (io.ReadCloser, error) {
	const encrypted = 1
	if s.member.Flags&encrypted != 0 || s.member.Mode()&fs.ModeSymlink != 0 {
		return nil, fmt.Errorf("%q is encrypted or a link; unzip the archive and pack the folder", s)
	}
	reader, err := s.member.Open()
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: s.String(), Err: err}
	}
	return zipReader{reader, s}, nil
}

type zipReader struct {
	io.ReadCloser
	source zipSource
}

func (r zipReader) Read(b []byte) (int, error) {
	n, err := r.ReadCloser.Read(b)
	if err != nil && !errors.Is(err, io.EOF) {
		err = &fs.PathError{Op: "read", Path: r.source.String(), Err: formats.Corruptf("%w", err)}
	}
	return n, err
}
