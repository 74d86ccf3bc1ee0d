package archive

import (
	"context"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/vfs"
)

type vfsArchive struct {
	onDisk
	reader *vfs.Reader
}

func openVFS(file onDisk) (Archive, error) {
	reader, err := vfs.NewReader(file.File, file.size)
	return vfsArchive{file, reader}, err
}

func (vfsArchive) Format() string { return "vfs" }

func (a vfsArchive) Entries() []Entry {
	var entries []Entry
	for entry := range a.reader.All() {
		entries = append(entries, Entry{File: a.reader.File(entry), StoredSize: entry.Size, Offset: entry.Offset, Time: entry.ModTime()})
	}
	return entries
}

func (a vfsArchive) Lookup(path string) (formats.File, bool) {
	entry, found := a.reader.Lookup(path)
	return a.reader.File(entry), found && !entry.IsDir
}

func (a vfsArchive) Verify(context.Context, formats.Work) error { return a.reader.Verify() }
