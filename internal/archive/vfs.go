package archive

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/vfs"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// VFS is the format of Pathologic.
const VFS Format = "vfs"

var vfsSpec = Spec{
	Format:     VFS,
	Extensions: []string{"vfs"},
	Keys:       []string{"timestamp"},
	Check:      func(files []formats.File, o WriteOptions) error { return vfs.Check(files, vfsOptions(o)) },
	Write: func(ctx context.Context, out formats.Output, files []formats.File, o WriteOptions) (int64, error) {
		return vfs.Write(ctx, out, files, vfsOptions(o))
	},
	magics: []string{vfs.Magic, vfs.VoidMagic},
	open:   openVFS,
}

func vfsOptions(o WriteOptions) vfs.Options {
	return vfs.Options{ForceNames: o.ForceNames, OnForced: o.OnForced, Time: o.Timestamp, KeepTimes: o.KeepTimes, Work: o.Work}
}

type vfsArchive struct {
	*gamedir.File
	reader *vfs.Reader
}

func openVFS(file *gamedir.File, _ Options) (Archive, error) {
	reader, err := vfs.NewReader(file, file.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	return vfsArchive{file, reader}, nil
}

func (vfsArchive) Format() Format { return VFS }

func (a vfsArchive) Entries() []Entry { return slices.Collect(a.All()) }

func (a vfsArchive) All() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for entry := range a.reader.All() {
			if !yield(Entry{File: a.reader.File(entry), StoredSize: entry.Size, Offset: entry.Offset, Codec: "stored", Time: entry.ModTime()}) {
				return
			}
		}
	}
}

func (a vfsArchive) Lookup(path string) (formats.File, bool) {
	entry, found := a.reader.Lookup(path)
	return a.reader.File(entry), found && !entry.IsDir
}

func (a vfsArchive) Verify(context.Context, formats.Work) error { return a.reader.Verify() }
