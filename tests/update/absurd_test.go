//go:build tools

package update

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
	"github.com/rules-pak/rules_pak/internal/site"
)

// The kernel ends a process that takes over 512 MiB, 5 seconds of CPU time or a
// file of 512 MiB. The test then sees another status than 1.
const cappedUpdate = "ulimit -d 524288 -t 5 -f 524288; exec packer -j 2 update game site"

func TestAbsurdListings(t *testing.T) {
	const start, size = `{"packer_release":1,"number":1,"archives":[`, site.MaxListingSize - 100
	var deep strings.Builder
	for i := 0; deep.Len() < size-2000; i++ {
		fmt.Fprintf(&deep, `{"name":"%s%d","size":1,"sha256":"%064d"},`, strings.Repeat("a/", 500), i, 1)
	}
	for _, test := range []struct{ listing, message string }{
		{strings.Repeat("[", size), "not a release's listing"},
		{start + strings.Repeat("{},", size/3) + "{}]}", "lists too much"},
		{start + strings.Repeat("{},", 260_000) + "{}]}", "sizes cannot be right"},
		{start + strings.Repeat(`{"deltas":[{}]},`, 260_000) + "{}]}", "sizes cannot be right"},
		{start + `{"size":` + strings.Repeat("9", size) + "}]}", "release.json"},
		{start + `{"name":"` + strings.Repeat("\xff", size) + `"}]}`, "sizes cannot be right"},
		{start + deep.String() + `{"name":"a","size":1,"sha256":"` + strings.Repeat("1", 64) + `"}]}`, "both a file and a folder"},
	} {
		s := newStudio(t)
		game.Lay(t, s.dir, fixture.Tree{"site/release.json": []byte(test.listing)})
		s.refuses(cappedUpdate, test.message)
	}
	newStudio(t).refuses("mkdir site; truncate -s 8G site/release.json; "+cappedUpdate, "too large")
}

func numbers(all ...uint64) (b []byte) {
	for _, n := range all {
		b = binary.AppendUvarint(b, n)
	}
	return b
}

// The listing vouches for each delta. The site lacks the archive, so a run that
// gives up on the delta fails there.
func TestAbsurdDeltas(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	game.Must(t, err)
	// repeated is a frame for each MiB, and so cheap to make at any size.
	repeated := func(unit []byte, mebibytes int) []byte {
		return bytes.Repeat(encoder.EncodeAll(bytes.Repeat(unit, 1<<20/len(unit)), nil), mebibytes)
	}
	frame := func(all ...uint64) []byte { return encoder.EncodeAll(numbers(all...), nil) }
	const end, folder, twin, fresh = 0, 2, 3, 4
	old := game.VFS(t, fixture.Tree{"a": fixture.Noise(1, 1<<20)})
	for name, test := range map[string]struct {
		body     []byte
		unpacked int64
	}{
		"endless entries":       {repeated(numbers(folder, 0, 0, 0), 4096), 0},
		"endless paths":         {repeated(append(numbers(folder, 0, 0, 1000), make([]byte, 1000)...), 4096), 0},
		"a path of 1 TiB":       {slices.Concat(frame(folder, 0, 0, 1<<40), repeated([]byte{0}, 4096)), 0},
		"a million copies":      {slices.Concat(repeated(numbers(twin, 0, 0, 0), 2), frame(end)), 1 << 39},
		"a file of 4 GiB":       {slices.Concat(frame(fresh, 0, 1<<32, 0, end, 1<<32, 0, 0), repeated([]byte{0}, 4096)), 1 << 32},
		"steps of one byte":     {slices.Concat(frame(fresh, 0, 1<<26, 0, end), repeated([]byte{1, 0, 0, 0}, 256)), 1 << 26},
		"steps of nothing":      {slices.Concat(frame(fresh, 0, 1, 0, end), repeated([]byte{0}, 4096)), 1},
		"a window of 2 GiB":     {[]byte("\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00"), 1},
		"a frame of 2^62 bytes": {[]byte("\x28\xb5\x2f\xfd\xe0\x00\x00\x00\x00\x00\x00\x00\x40\x01\x00\x00"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			data := append([]byte("PAKD\x01\x00"), test.body...)
			change := site.Delta{From: sha256.Sum256(old), Blob: site.Blob{Size: int64(len(data)), SHA256: sha256.Sum256(data)}}
			listing, err := (&site.Listing{Number: 1, Archives: []site.Archive{
				{Name: "UI.vfs", Blob: site.Blob{Size: 1 << 39, SHA256: site.Sum{1}}, Unpacked: test.unpacked, Deltas: []site.Delta{change}},
			}}).Encode()
			game.Must(t, err)
			s := newStudio(t)
			game.Lay(t, s.dir, fixture.Tree{"game/UI.vfs": old, "site/release.json": listing, "site/" + change.PartName(): data})
			s.refuses(cappedUpdate, filepath.Join("site", "UI.vfs")+": no such file")
			s.run(fmt.Sprintf("cmp site/%s $(find game -name '*.download' -size +0)", change.PartName()))
		})
	}
}

func TestLongestChunkList(t *testing.T) {
	const count, size = 1 << 21, 128 << 10
	var list []byte
	for i := range uint64(count) {
		list = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(list, size), i)
	}
	chunks := site.Blob{Size: int64(len(list)), SHA256: sha256.Sum256(list)}
	listing, err := (&site.Listing{Number: 1, Archives: []site.Archive{
		{Name: "UI.vfs", Blob: site.Blob{Size: count * size, SHA256: site.Sum{1}}, Chunks: chunks},
	}}).Encode()
	game.Must(t, err)
	s := newStudio(t)
	game.Lay(t, s.dir, fixture.Tree{"game/UI.vfs": nil, "site/release.json": listing, "site/" + chunks.PartName(): list})
	s.refuses(cappedUpdate, filepath.Join("site", "UI.vfs")+": no such file")
}
