//go:build tools

package update

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/forge"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
	"github.com/rules-pak/rules_pak/internal/site"
)

// The kernel ends a process that takes over 512 MiB, 5 seconds of CPU time or a
// file of 512 MiB. The test then sees another status than it wants.
const cappedUpdate = "ulimit -d 524288 -t 5 -f 524288; exec packer -j 2 update game site"

func (s *studio) layInventory(text []byte, others fixture.Tree) {
	game.Lay(s, s.dir+"/site", game.Merged(others, forge.Site(s, site.Listing{Product: "game", Channel: "release", Number: 1}, text)))
}

func TestAbsurdListings(t *testing.T) {
	const start, size = `{"files":[`, 40 << 20
	var deep strings.Builder
	for i := 0; deep.Len() < 16<<20; i++ {
		fmt.Fprintf(&deep, `{"name":"%s%d","size":1,"sha256":"%064d"},`, strings.Repeat("a/", 500), i, 1)
	}
	for _, test := range []struct {
		inventory string
		code      int
		message   string
	}{
		{strings.Repeat("[", size), 3, "not a release's listing"},
		{strings.Repeat(" ", 2*size), 3, "not the file that the release lists"},
		{start + strings.Repeat("{},", size/3) + "{}]}", 1, "about 100,000 files"},
		{start + strings.Repeat("{},", 260_000) + "{}]}", 1, "rename it"},
		{`{"deltas":[` + strings.Repeat(`{},`, 260_000) + `{}],"files":[{"name":"a"}]}`, 1, "is one of over"},
		{start + `{"size":` + strings.Repeat("9", size) + "}]}", 3, "release.json"},
		{start + `{"name":"` + strings.Repeat("\xff", 16<<20) + `"}]}`, 1, "rename it"},
		{start + deep.String() + `{"name":"a","size":1,"sha256":"` + strings.Repeat("1", 64) + `"}]}`, 1, "cannot both exist"},
	} {
		s := newStudio(t)
		s.layInventory([]byte(test.inventory), nil)
		s.refuses(test.code, cappedUpdate, test.message)
	}
	newStudio(t).refuses(1, "mkdir site; truncate -s 8G site/release.json; "+cappedUpdate, "too large")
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
	const end, keep, folder, copied, fresh = 0, 1, 2, 3, 5
	// The source and the target are both a .vfs, at level 0.
	head, tail := frame(3, 'v', 'f', 's', 3, 'v', 'f', 's', 0), encoder.EncodeAll(append(numbers(end, 0, 0), make([]byte, 32)...), nil)
	compressed := func(section []byte) []byte { return append(numbers(uint64(2*len(section)+1)), section...) }
	old := game.VFS(t, fixture.Tree{"a": fixture.Noise(1, 1<<20)})
	for name, test := range map[string]struct {
		blocks, records []byte
		unpacked        int64
	}{
		"endless entries":  {nil, repeated(numbers(folder, 0, 0, 0), 60), 0},
		"endless paths":    {nil, repeated(append(numbers(folder, 0, 0, 1000), make([]byte, 1000)...), 4096), 0},
		"a path of 1 TiB":  {nil, frame(folder, 0, 0, 1<<40), 0},
		"a million copies": {nil, repeated(numbers(copied, 0, 0, 0), 2), 1 << 39},
		"a million runs":   {nil, repeated(numbers(keep, 0, 0, 1), 2), 1 << 39},
		"a file of 1 GiB":  {bytes.Repeat(slices.Concat([]byte{8}, numbers(8<<20), []byte{2, 0, 2, 0, 0, 0}, compressed(repeated([]byte{0}, 8))), 128), frame(fresh, 0, 1<<30, 0), 1 << 30},
		"steps of nothing": {bytes.Repeat(compressed(repeated([]byte{0}, 8)), 6), frame(fresh, 0, 1<<23, 0), 1 << 23},
		"a huge section":   {compressed(repeated([]byte{0}, 4096)), frame(fresh, 0, 1<<23, 0), 1 << 23},
	} {
		t.Run(name, func(t *testing.T) {
			recipe := slices.Concat(head, test.records, tail)
			data := binary.LittleEndian.AppendUint32(slices.Concat([]byte("PAKD\x02"), test.blocks, recipe), uint32(len(recipe)))
			next := site.Version{Blob: site.Blob{Size: 1 << 28, SHA256: content.Sum{1}}, Unpacked: test.unpacked}
			change := site.Delta{Blob: site.BlobOf(data), From: []content.Sum{site.BlobOf(old).SHA256}, To: []content.Sum{next.ID()}, Scratch: min(test.unpacked, 1<<30)}
			text, err := json.Marshal(site.Inventory{Files: []site.File{{Name: "UI.vfs", Version: next}}, Deltas: []site.Delta{change}, Past: []site.Version{{Blob: site.BlobOf(old)}}})
			game.Must(t, err)
			s := newStudio(t)
			s.layInventory(text, fixture.Tree{change.Name(): data})
			game.Lay(t, s.dir, fixture.Tree{"game/UI.vfs": old})
			s.refuses(3, cappedUpdate, next.Name()+": no such file")
			s.run(fmt.Sprintf("cmp site/%[1]s game/.*.staging/%[1]s", change.Name()))
		})
	}
}

func TestLongestChunkList(t *testing.T) {
	const count, size = 1 << 21, 128 << 10
	var list []byte
	for i := range uint64(count) {
		list = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(list, size), i)
	}
	text, err := json.Marshal(site.Inventory{Files: []site.File{
		{Name: "UI.vfs", Version: site.Version{Blob: site.Blob{Size: count * size, SHA256: content.Sum{1}}}, Chunks: site.BlobOf(list)},
	}})
	game.Must(t, err)
	s := newStudio(t)
	s.layInventory(text, fixture.Tree{site.BlobOf(list).Name(): list})
	game.Lay(t, s.dir, fixture.Tree{"game/UI.vfs": nil})
	if output := s.run(cappedUpdate + " --dry-run"); !strings.Contains(output, "256.0 GiB to take") {
		t.Error(output)
	}
}
