package site

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

var sums = strings.NewReplacer("ONE", `"`+strings.Repeat("a1", 32)+`"`, "TWO", `"`+strings.Repeat("b2", 32)+`"`)

var (
	listing   = sums.Replace(`{"packer_release":2,"product":"game","channel":"beta","number":2,"inventory":{"size":300,"sha256":ONE},"text":ONE}`)
	inventory = sums.Replace(`{"files":[
{"name":"Art/Tiles.fores","size":90000,"sha256":ONE,"unpacked":7,"contents":ONE,"catalog":80,"chunks":{"size":24,"sha256":ONE}},
{"name":"UI.vfs","size":2404,"sha256":ONE,"part":"hd"}],
"index":["Art/Tiles"],"deltas":[{"size":69,"sha256":ONE,"from":[TWO],"to":[ONE],"scratch":5}],"past":[{"size":9,"sha256":TWO}]}`)
)

type edit struct{ old, new, message string }

func checkRefusals(t *testing.T, text string, parse func([]byte) error, edits []edit) {
	if err := parse([]byte(text)); err != nil {
		t.Fatal(err)
	}
	for _, e := range edits {
		if err := parse([]byte(strings.Replace(text, e.old, e.new, 1))); err == nil || !strings.Contains(err.Error(), e.message) {
			t.Errorf("with %s: %v", e.new, err)
		}
	}
}

func TestBadListings(t *testing.T) {
	checkRefusals(t, listing, func(data []byte) error { _, err := ParseListing(data); return err }, []edit{
		{`"packer_release":2`, `"packer_release":3`, "get a newer one"},
		{`"packer_release"`, `"version"`, "did not write it"},
		{`"number":2`, `"number":0`, "above 0"},
		{`"game"`, `"../game"`, "name of a product"},
		{`"game"`, `"(site)"`, "name of a product"},
		{`"beta"`, `"Beta"`, "name of a channel"},
		{`300`, `300000000`, "its inventory"},
		{`"text"`, `"tex`, "cut short"},
	})
}

func TestBadInventories(t *testing.T) {
	checkRefusals(t, inventory, func(text []byte) error { _, err := ParseInventory(text); return err }, []edit{
		{`["Art/Tiles"]`, `["Art"]`, "without its pack"},
		{`["Art/Tiles"]`, `["Art/Tiles","Art/Tiles"]`, "twice"},
		{`2404`, `-1`, "sizes"},
		{`2404`, `1099511627777`, "sizes"},
		{`"catalog":80`, `"catalog":90001`, "sizes"},
		{`"size":24,`, `"size":2400,`, "sizes"},
		{`"scratch":5`, `"scratch":-5`, "impossible sizes"},
		{`"from":["b2`, `"from":["c3`, "unknown file"},
		{`"contents"`, `"other"`, "sums"},
		{`"hd"`, `"h\u001bd"`, "name of a part"},
		{`a1"`, `"`, "not a SHA-256"},
		{`UI.vfs`, `art/tiles.FORES","contents":"` + strings.Repeat("1", 64), "cannot both exist"},
		{`UI.vfs`, `Art`, "cannot both exist"},
	})
}

func TestNames(t *testing.T) {
	for _, name := range []string{
		"", ".", "../a.vfs", "a/../../b.vfs", "/a.vfs", "a//b.vfs", `a\b.vfs`, "C:a.vfs", "a.vfs:stream", "a.vfs.", "a /b.vfs", "a\x00.vfs", "\x1b[2J.vfs", "a?b.zip",
		".packer-install.json", "PACKER~1.JSO", "A.PATCH.fores", "Resources.foindex", "A.fores.fobackup", "NUL", "con .a", "a/COM1.zip", strings.Repeat("a/", 600) + "a",
	} {
		if CheckNames([]string{name}, gamedir.CheckFileName) == nil {
			t.Errorf("%q passes", name)
		}
	}
	if err := CheckNames([]string{"release.json", "parts/a", ".config", "дверь +#%.zip", "a/b", "a/c"}, gamedir.CheckFileName); err != nil {
		t.Error(err)
	}
	if CheckNames([]string{"\u00e9", "e\u0301"}, gamedir.CheckFileName) == nil {
		t.Error("two forms of one letter pass")
	}
}

func TestChunksOutlastAnInsertion(t *testing.T) {
	split := func(data []byte) []Chunk {
		var list []byte
		err := SplitChunks(t.Context(), bytes.NewReader(data), func(data []byte) error {
			chunk := ChunkOf(data)
			list = append(list, chunk[:]...)
			return nil
		})
		chunks, parseErr := ParseChunks(list, int64(len(data)))
		if err != nil || parseErr != nil {
			t.Fatal(err, parseErr)
		}
		return chunks
	}
	data := fixture.Noise(1, 3<<20)
	old := split(data)
	if changed := slices.DeleteFunc(split(slices.Insert(data, 100_000, 0)), func(c Chunk) bool { return slices.Contains(old, c) }); len(changed) != 1 {
		t.Errorf("%d of %d chunks have changed", len(changed), len(old))
	}
}

func TestRoute(t *testing.T) {
	id := func(version rune) content.Sum { return sha256.Sum256([]byte{byte(version)}) }
	ids := func(versions string) (all []content.Sum) {
		for _, version := range versions {
			all = append(all, id(version))
		}
		return all
	}
	var deltas []Delta
	for i, d := range []struct {
		from, to string
		size     int64
	}{{"", "a", 60_000}, {"a", "b", 1000}, {"b", "c", 1000}, {"a", "c", 9000}, {"cx", "d", 1000}, {"", "xy", 150_000}} {
		deltas = append(deltas, Delta{Blob: Blob{Size: d.size}, From: ids(d.from), To: ids(d.to), Number: i})
	}
	for _, test := range []struct{ has, wants, route string }{
		{"a", "c", "12"},
		{"b", "c", "2"},
		{"", "c", "012"},
		{"ax", "d", "124"},
		{"a", "d", ""}, // the other file would cost more than this one
		{"", "x", ""},
		{"", "xy", "5"},
	} {
		wanted := map[content.Sum]int64{}
		for _, id := range ids(test.wants) {
			wanted[id] = 100_000
		}
		var route string
		for _, d := range Route(deltas, func(id content.Sum) bool { return slices.Contains(ids(test.has), id) }, wanted) {
			route += fmt.Sprint(d.Number)
		}
		if route != test.route {
			t.Errorf("from %q to %q, the route is %q", test.has, test.wants, route)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(listing))
	f.Add([]byte(inventory))
	f.Add([]byte(strings.Replace(inventory, `"files"`, `"packer_release":1,"number":1,"archives"`, 1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		parse := ParseInventory
		if l, err := ParseListing(data); err == nil && l.Format == 1 {
			parse = parseVersion1
		}
		inv, err := parse(data)
		if err != nil {
			return
		}
		wanted := map[content.Sum]int64{}
		for _, file := range inv.Files {
			if wanted[file.ID()] = file.Price(); !strings.HasPrefix(filepath.Join("game", file.Name), "game"+string(filepath.Separator)) || file.Size < 0 {
				t.Errorf("%q of %d bytes passes", file.Name, file.Size)
			}
		}
		for _, d := range Route(inv.Deltas, func(content.Sum) bool { return false }, wanted) {
			if len(d.To) == 0 {
				t.Error("the route has a delta that makes nothing")
			}
		}
	})
}
