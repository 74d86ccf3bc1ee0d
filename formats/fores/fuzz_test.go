package fores_test

import (
	"bytes"
	"errors"
	"io/fs"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
)

// FuzzBase lays a patch over the header, and then repairs every checksum, so
// that the fuzzer reaches the code behind them.
func FuzzBase(f *testing.F) {
	for _, options := range []fores.Options{{}, fores.DefaultOptions()} {
		pack := mustWrite(f, smallTree(), options)
		var entries []fores.Entry
		for r := range mustRead(f, pack).All() {
			entries = append(entries, r.Entry)
		}
		seed := forge(pack[80:le.Uint64(pack[16:])], entries...)
		f.Add(seed.data, seed.catalog, seed.count, []byte(nil), []byte(nil))
		f.Add(seed.data, seed.catalog, seed.count, deflate(seed.catalog), make([]byte, 72))
	}
	f.Fuzz(func(t *testing.T, data, catalog []byte, count uint32, stored, headerMask []byte) {
		if len(stored) == 0 {
			stored = nil
		}
		pack := (&forgery{data: data, catalog: catalog, count: count, stored: stored}).bytes()
		for i, mask := range headerMask[:min(len(headerMask), 72)] {
			pack[i] ^= mask
		}
		le.PutUint64(pack[72:], plainFNV(pack[:72]))

		reader, err := fores.NewReader(bytes.NewReader(pack), int64(len(pack)))
		if err != nil {
			if !errors.Is(err, formats.ErrCorrupt) {
				t.Fatal(err)
			}
			return
		}
		if _, err := formats.FromFS(reader); err != nil {
			t.Fatal(err)
		}
		verified := reader.Verify(t.Context(), formats.Work{Threads: 1}) == nil
		for r := range reader.All() {
			content, err := reader.ReadFile(r.Path)
			if !fs.ValidPath(r.Path) || err != nil && verified || err == nil && (int64(len(content)) != r.Size || plainFNV(content) != r.Hash) {
				t.Fatalf("%+v gives %d bytes, %v; verified: %v", r.Entry, len(content), err, verified)
			}
		}
	})
}
