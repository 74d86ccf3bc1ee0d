package archive

import (
	"context"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
)

// Fores is an open .fores pack.
type Fores struct {
	onDisk
	Reader *fores.Reader
}

func openFores(file onDisk, _ Options) (Archive, error) {
	reader, err := fores.NewReader(file.File, file.size)
	return Fores{file, reader}, err
}

// Format implements [Archive].
func (Fores) Format() string { return "fores" }

// Entries implements [Archive].
func (a Fores) Entries() []Entry {
	entries := make([]Entry, 0, a.Reader.Len())
	for r := range a.Reader.All() {
		entries = append(entries, Entry{File: r.File(), StoredSize: r.StoredSize, Offset: r.Offset, Codec: r.Codec, InPatch: r.InPatch, Hash: r.Hash})
	}
	return entries
}

// Lookup implements [Archive].
func (a Fores) Lookup(path string) (formats.File, bool) {
	resource, found := a.Reader.Lookup(strings.ReplaceAll(path, `\`, "/"))
	return resource.File(), found
}

// Verify implements [Archive].
func (a Fores) Verify(ctx context.Context, work formats.Work) error {
	return a.Reader.Verify(ctx, work)
}
