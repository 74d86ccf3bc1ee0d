package archive

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/mount"
)

// Fores is an open .fores pack, or a pair.
type Fores struct {
	Reader *fores.Reader
	io.Closer
}

func openFores(path string, options Options) (Archive, error) {
	patch := fores.PatchPath(path)
	if options.NoPatch {
		patch = ""
	}
	pack, err := mount.OpenPair(path, patch)
	if err != nil {
		return nil, err
	}
	return Fores{pack.Reader, pack}, nil
}

// OpenFores is [Open] for where no other format will do.
func OpenFores(path string, options Options) (Fores, error) {
	opened, err := Open(path, options)
	if err != nil {
		return Fores{}, err
	}
	pack, ok := opened.(Fores)
	if !ok {
		_ = opened.Close()
		return Fores{}, fmt.Errorf(`%s is a .%s, and only .fores packs have patches and an index; see "packer convert"`, path, opened.Format())
	}
	return pack, nil
}

// Size implements [Archive].
func (a Fores) Size() int64 { return a.Reader.BaseSize() + a.Reader.Patch().Size }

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
