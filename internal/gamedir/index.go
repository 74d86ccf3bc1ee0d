package gamedir

import (
	"fmt"
	"io"

	"github.com/rules-pak/rules_pak/formats/fores"
)

// ReadIndex reads the index at path.
func ReadIndex(path string) (*fores.IndexFile, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	index, err := fores.ReadIndex(file, file.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return index, nil
}

// WriteIndex writes the index of a game whose packs have these names, in order.
func WriteIndex(out io.Writer, names []string, open Opener, compression fores.Compression) error {
	packs, err := readCatalogs(names, open)
	if err != nil {
		return err
	}
	return fores.WriteIndex(out, packs, compression)
}

// VerifyIndex compares an index with the packs that it names. If they differ, the
// error wraps [fores.ErrStale] or [formats.ErrCorrupt].
func VerifyIndex(file *fores.IndexFile, open Opener) error {
	packs, err := readCatalogs(file.Packs(), open)
	if err != nil {
		return err
	}
	index, err := file.Over(packs)
	if err != nil {
		return err
	}
	return index.Verify()
}

// readCatalogs returns the packs that an index covers. Their files are closed
// again, since a game can have more packs than a process has descriptors.
func readCatalogs(names []string, open Opener) ([]fores.Pack, error) {
	var packs []fores.Pack
	for _, name := range fores.Indexed(names) {
		pair, err := open(name)
		if err != nil {
			return nil, err
		}
		_ = pair.Close() // only read from
		packs = append(packs, fores.Pack{Name: name, Reader: pair.Reader})
	}
	return packs, nil
}
