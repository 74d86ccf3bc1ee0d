package fores_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/golden"
)

// twoPacks returns a base and a pair that share the path rules.txt.
func twoPacks(t fixture.Failer) []fores.Pack {
	releases := threeReleases()
	base := packOf(t, releases[0])
	return []fores.Pack{
		{Name: "Core", Reader: packOf(t, fixture.Tree{"core.txt": []byte("core"), "rules.txt": []byte("hidden")})},
		{Name: "World", Reader: pairOf(t, base, patchThrough(t, base, releases[1]))},
	}
}

func indexOf(t fixture.Failer, packs []fores.Pack, compression fores.Compression) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := fores.WriteIndex(&out, packs, compression); err != nil {
		t.Fatalf("WriteIndex: %v", err)
	}
	return out.Bytes()
}

func openIndex(index []byte, packs []fores.Pack) (*fores.Index, error) {
	file, err := fores.ReadIndex(bytes.NewReader(index), int64(len(index)))
	if err != nil {
		return nil, err
	}
	return file.Over(packs)
}

// forgeIndex deflates body, so that no comparison with the packs is made, and
// seals it under the header of a real index.
func forgeIndex(header, body []byte) []byte {
	stored := deflate(body)
	header = bytes.Clone(header[:64])
	le.PutUint64(header[24:], uint64(len(stored)))
	le.PutUint64(header[32:], uint64(len(body)))
	le.PutUint32(header[40:], 1)
	return append(le.AppendUint64(header, plainFNV(header)), stored...)
}

func TestGoldenIndexes(t *testing.T) {
	golden.Check(t, "stored.foindex", indexOf(t, twoPacks(t), fores.Compression{}))
	golden.Check(t, "default.foindex", indexOf(t, twoPacks(t), fores.DefaultCompression()))
}

func TestIndexFindsTheWinners(t *testing.T) {
	packs := twoPacks(t)
	index, err := openIndex(indexOf(t, packs, fores.DefaultCompression()), packs)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range changed(threeReleases()[1], fixture.Tree{"core.txt": []byte("core")}) {
		resource, _ := index.Lookup(path)
		if got, err := resource.ReadAll(nil); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: %q, %v", path, got, err)
		}
	}
	if _, found := index.Lookup("sky.png"); found {
		t.Error("a deleted file is found")
	}
}

func TestIndexCoversWhatFollowsEmbedded(t *testing.T) {
	packs := twoPacks(t)
	all := append([]fores.Pack{{Name: "Embedded"}, {Name: "Early"}, {Name: "Embedded"}}, packs...)
	index := indexOf(t, all, fores.Compression{})
	if _, err := openIndex(index, all); err != nil || !bytes.Equal(index, indexOf(t, packs, fores.Compression{})) {
		t.Errorf("the packs up to Embedded count: %v", err)
	}
	if _, err := openIndex(indexOf(t, all[:3], fores.Compression{}), nil); err != nil {
		t.Errorf("an index of nothing: %v", err)
	}
}

func TestIndexGoesStale(t *testing.T) {
	packs, releases := twoPacks(t), threeReleases()
	core, world := packs[0], packs[1]
	index := indexOf(t, packs, fores.DefaultCompression())
	for name, now := range map[string][]fores.Pack{
		"another order":  {world, core},
		"a pack less":    {core},
		"a pack more":    {core, world, core},
		"another name":   {{Name: "core", Reader: core.Reader}, world},
		"another base":   {{Name: "Core", Reader: packOf(t, fixture.Tree{})}, world},
		"no patch":       {core, {Name: "World", Reader: world.Base()}},
		"a later commit": {core, {Name: "World", Reader: pairOf(t, world.Base(), patchThrough(t, world.Base(), releases[1:]...))}},
	} {
		if _, err := openIndex(index, now); !errors.Is(err, fores.ErrStale) {
			t.Errorf("%s: %v", name, err)
		}
	}
	unfinished := append(patchThrough(t, world.Base(), releases[1]), "half a payload"...)
	if _, err := openIndex(index, []fores.Pack{core, {Name: "World", Reader: pairOf(t, world.Base(), unfinished)}}); err != nil {
		t.Errorf("an unfinished append: %v", err)
	}
}

func TestEveryCutAndFlippedByteOfAnIndexIsNoticed(t *testing.T) {
	packs := twoPacks(t)
	for _, compression := range []fores.Compression{{}, fores.DefaultCompression()} {
		index := indexOf(t, packs, compression)
		for offset := range int64(len(index)) {
			if _, err := openIndex(index[:offset], packs); !errors.Is(err, formats.ErrCorrupt) {
				t.Errorf("level %d, cut at %d: %v", compression.Level, offset, err)
			}
			// A zlib stream has spare bits, and those do no harm.
			if opened, err := openIndex(flipped(index, offset), packs); !errors.Is(err, formats.ErrCorrupt) && (compression.Level == 0 || opened.Verify() != nil) {
				t.Errorf("level %d, byte %d: %v", compression.Level, offset, err)
			}
		}
	}
}

func TestHostileIndexesAreRefused(t *testing.T) {
	packs := twoPacks(t)
	sound := indexOf(t, packs, fores.Compression{})
	const entry = 72 + 2*32 // the first one, which is Core's
	if _, err := openIndex(forgeIndex(sound, sound[72:]), packs); err != nil {
		t.Fatal(err)
	}
	for name, field := range map[string]struct{ at, value uint32 }{
		"billions of entries":       {44, 1<<32 - 1},
		"billions of packs":         {48, 1<<32 - 1},
		"a reserved header field":   {60, 1},
		"a body elsewhere":          {16, 73},
		"a name outside the pool":   {72, 0},
		"a path past the pool":      {entry + 4, 1<<32 - 1},
		"a path over all the pool":  {entry + 4, 60},
		"a repeated path":           {entry + 56, le.Uint32(sound[entry:])},
		"an unknown pack":           {entry + 8, 2},
		"an unknown codec":          {entry + 12, 2},
		"an extent past the data":   {entry + 20, 1},
		"a patch that is not there": {entry + 48, 1},
		"a reserved entry field":    {entry + 52, 1},
	} {
		index := bytes.Clone(sound)
		le.PutUint32(index[field.at:], field.value)
		if _, err := openIndex(forgeIndex(index, index[72:]), packs); !errors.Is(err, formats.ErrCorrupt) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestIndexIsNotTakenAtItsWordForItsSize(t *testing.T) {
	packs := twoPacks(t)
	sound := indexOf(t, packs, fores.Compression{})
	for name, test := range map[string]struct {
		body []byte
		size uint64
	}{
		"tiny, and declares 4 GiB":  {sound[72:], 1<<32 - 1},
		"declares 100 MiB it lacks": {fixture.Noise(1, 200<<10), 100 << 20},
		"inflates past its size":    {append(sound[72:], make([]byte, 32<<20)...), uint64(len(sound) - 72)},
	} {
		index := forgeIndex(sound, test.body)
		le.PutUint64(index[32:], test.size)
		le.PutUint64(index[64:], plainFNV(index[:64]))
		var err error
		if allocated := fixture.Allocated(func() { _, err = openIndex(index, packs) }); !errors.Is(err, formats.ErrCorrupt) || allocated > 4<<20 {
			t.Errorf("%s: %v, after allocating %d bytes", name, err, allocated)
		}
	}
}

func TestIndexVerifyNamesEachWrongPath(t *testing.T) {
	packs := twoPacks(t)
	sound := indexOf(t, packs, fores.Compression{})
	body := flipped(bytes.Replace(sound[72:], []byte("rules.txt"), []byte("ruler.txt"), 1), 2*32+40)
	index, err := openIndex(forgeIndex(sound, body), packs)
	if err != nil {
		t.Fatal(err)
	}
	if got := damagedPaths(index.Verify()); !slices.Equal(got, []string{"core.txt", "ruler.txt", "rules.txt"}) {
		t.Errorf("Verify names %q", got)
	}
}

// repairListHash makes the PackListHash in header match the packs in body.
func repairListHash(header, body []byte) {
	var list []byte
	for i := range min(int64(le.Uint32(header[48:])), int64(len(body)/32), 100) {
		record := body[32*i:][:32]
		if from, n := uint64(le.Uint32(record)), uint64(le.Uint32(record[4:])); from+n <= uint64(len(body)) {
			list = append(append(list, body[from:from+n]...), record[8:]...)
		}
	}
	le.PutUint64(header[8:], plainFNV(list))
}

func TestBadPackNamesAreNeitherWrittenNorRead(t *testing.T) {
	packs := twoPacks(t)
	packs[1].Name = "Land"
	sound := indexOf(t, packs, fores.Compression{})
	for name, fine := range map[string]bool{"Isle": true, "A..b": true, "a/bc": true, "../x": false, "CORE": false} {
		body := bytes.Replace(sound[72:], []byte("Land"), []byte(name), 1)
		repairListHash(sound, body)
		forged := forgeIndex(sound, body)
		if _, err := fores.ReadIndex(bytes.NewReader(forged), int64(len(forged))); (err == nil) != fine {
			t.Errorf("reading %q: %v", name, err)
		}
	}
	for _, name := range []string{"", "..", "../Art", `a\b`, "C:Art", "Art.patch", "\xff", "core"} {
		packs[1].Name = name
		if err := fores.WriteIndex(new(bytes.Buffer), packs, fores.Compression{}); err == nil {
			t.Errorf("%q is taken", name)
		}
	}
}

// FuzzIndex repairs the seal, the PackListHash and the zlib checksum.
func FuzzIndex(f *testing.F) {
	packs := twoPacks(f)
	sound := indexOf(f, packs, fores.Compression{})
	f.Add(sound[:64], sound[72:], true)
	f.Add(sound[:64], sound[72:], false)
	f.Fuzz(func(t *testing.T, header, body []byte, deflated bool) {
		header = slices.Concat(header, sound[min(len(header), 64):64])[:64]
		repairListHash(header, body)
		forged := slices.Concat(header, le.AppendUint64(nil, plainFNV(header)), body)
		if deflated {
			forged = forgeIndex(header, body)
		}
		index, err := openIndex(forged, packs)
		if err != nil {
			if !errors.Is(err, formats.ErrCorrupt) && !errors.Is(err, fores.ErrStale) {
				t.Fatal(err)
			}
			return
		}
		verified := index.Verify() == nil
		for path, want := range threeReleases()[1] {
			var got []byte
			resource, found := index.Lookup(path)
			if found {
				got, err = resource.ReadAll(nil)
			}
			if verified && (!found || err != nil || !bytes.Equal(got, want)) {
				t.Fatalf("%s: a verified index gives %q, %v", path, got, err)
			}
		}
	})
}
