package site

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"
)

var sample = strings.ReplaceAll(`{"packer_release":1,"number":2,"index":["Art/Tiles"],"archives":[
{"name":"Art/Tiles.fores","size":90000,"sha256":SUM,"unpacked":7,"contents":SUM,"catalog":80,"chunks":{"size":24,"sha256":SUM},
 "deltas":[{"from":SUM,"from_stored":SUM,"verbatim":true,"size":69,"sha256":SUM}]},
{"name":"UI.vfs","size":2404,"sha256":SUM,"unpacked":2306}]}`, "SUM", `"`+strings.Repeat("a1", 32)+`"`)

func TestBadListings(t *testing.T) {
	if _, err := ParseListing([]byte(sample)); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ old, new, message string }{
		{`"packer_release":1`, `"packer_release":2`, "get a newer one"},
		{`"packer_release"`, `"version"`, "did not write it"},
		{`"number":2`, `"number":0`, "above 0"},
		{`["Art/Tiles"]`, `["Art"]`, "without its archive"},
		{`["Art/Tiles"]`, `["Art/Tiles","Art/Tiles"]`, "twice"},
		{`2404`, `-1`, "sizes"},
		{`2404`, `1099511627777`, "sizes"},
		{`"catalog":80`, `"catalog":90001`, "sizes"},
		{`"size":24,`, `"size":2400,`, "sizes"},
		{`"size":69`, `"size":90001`, "sizes"},
		{`"contents"`, `"other"`, "no sum"},
		{`a1"`, `"`, "not a SHA-256"},
		{`UI.vfs`, `art/tiles.FORES","contents":"` + strings.Repeat("1", 64), "one file on some systems"},
		{`UI.vfs`, `Art`, "both a file and a folder"},
	} {
		if _, err := ParseListing([]byte(strings.Replace(sample, test.old, test.new, 1))); err == nil || !strings.Contains(err.Error(), test.message) {
			t.Errorf("with %s: %v", test.new, err)
		}
	}
}

func TestNamesThatAreRefused(t *testing.T) {
	for _, name := range []string{
		"", ".", "../a.vfs", "a/../../b.vfs", "/a.vfs", "a//b.vfs", `a\b.vfs`, "C:a.vfs", "a.vfs:stream", "a.vfs.", "a /b.vfs", "a\x00.vfs", "\x1b[2J.vfs",
		"a.apk!/b.vfs", ".packer-install.json", ".ssh/a.zip", "A.PATCH.fores", "Resources.foindex", "A.fores.fobackup", "release.json", "parts/a.vfs",
		"NUL", "con.vfs", "a/COM1.zip", strings.Repeat("a/", 600) + "a",
	} {
		if CheckName(name) == nil {
			t.Errorf("%q passes", name)
		}
	}
}

func FuzzParseListing(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		listing, err := ParseListing(data)
		if err != nil {
			return
		}
		for _, a := range listing.Archives {
			if !strings.HasPrefix(filepath.Join("game", a.Name), "game"+string(filepath.Separator)) || a.Size <= 0 {
				t.Errorf("%q of %d bytes passes", a.Name, a.Size)
			}
		}
		encoded, err := listing.Encode()
		if err != nil {
			t.Fatal(err)
		}
		again, _ := ParseListing(encoded) // Encode has done the same
		if twice, err := again.Encode(); err != nil || !bytes.Equal(twice, encoded) {
			t.Errorf("%v: %s becomes %s", err, encoded, twice)
		}
	})
}
