package fores_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/patchhead"
)

// A forgedFooter has the fields of a footer between its version and its seal.
type forgedFooter struct {
	PackHash, ContentHash, Offset, StoredSize, Size, Committed uint64
	Codec, Count                                               uint32
	CatalogHash                                                uint64
}

func (f forgedFooter) bytes() []byte {
	b, _ := binary.Append([]byte("FORT\x02\x00\x00\x00"), le, f)
	return le.AppendUint64(b, plainFNV(b))
}

// forgeCommit returns the payloads, the catalog and the footer of a commit that
// starts at offset, with checksums that match whatever the catalog says.
func forgeCommit(base *fores.Reader, offset uint64, f *forgery, changes ...func(*forgedFooter)) []byte {
	pack := f.bytes()
	body := pack[80:]
	footer := forgedFooter{
		PackHash: base.PackHash(), ContentHash: le.Uint64(pack[64:]),
		Offset: offset + uint64(len(f.data)), StoredSize: le.Uint64(pack[24:]), Size: le.Uint64(pack[32:]),
		Committed: offset + uint64(len(body)) + 80, Codec: le.Uint32(pack[40:]), Count: f.count, CatalogHash: plainFNV(body[len(f.data):]),
	}
	for _, change := range changes {
		change(&footer)
	}
	return append(body, footer.bytes()...)
}

func fromSource(source uint32) func(*forgery) {
	return func(f *forgery) { le.PutUint32(f.catalog[36:], source) }
}

func TestCommitIsFoundAtAnyDistanceFromTheEnd(t *testing.T) {
	releases := threeReleases()
	base := packOf(t, releases[0])
	patch := patchThrough(t, base, releases[1:]...)
	padded := append(bytes.Clone(patch), bytes.Repeat([]byte("FORT"), 40<<10)...)
	for _, edge := range []int{0, 64 << 10, 128 << 10} {
		for tail := max(edge-250, 0); tail < edge+100; tail++ {
			if got := pairOf(t, base, padded[:len(patch)+tail]).Patch().Committed; got != int64(len(patch)) {
				t.Fatalf("with %d bytes after it, the commit ends at %d, want %d", tail, got, len(patch))
			}
		}
	}
}

func TestPlantedFootersMisleadNothing(t *testing.T) {
	releases := threeReleases()
	base := packOf(t, releases[0])
	patch := patchThrough(t, base, releases[1])
	at := uint64(len(patch))
	evil := func() *forgery {
		return forge([]byte("evil"), storedEntry("evil", int64(at), "evil")).with(fromSource(1))
	}
	// The forgery is good enough that only the one flaw gives each away.
	fixture.Tree{"evil": []byte("evil")}.Check(t, pairOf(t, base, slices.Concat(patch, forgeCommit(base, at, evil()))))

	for name, planted := range map[string][]byte{
		"a copy of the patch":       patch,
		"another place":             forgeCommit(base, at+1, evil()),
		"another end":               forgeCommit(base, at, evil(), func(f *forgedFooter) { f.Committed++ }),
		"another base":              forgeCommit(base, at, evil(), func(f *forgedFooter) { f.PackHash++ }),
		"a wrong catalog hash":      forgeCommit(base, at, evil(), func(f *forgedFooter) { f.CatalogHash++ }),
		"a wrong ContentHash":       forgeCommit(base, at, evil(), func(f *forgedFooter) { f.ContentHash++ }),
		"a wrong count":             forgeCommit(base, at, evil(), func(f *forgedFooter) { f.Count = 1 << 31 }),
		"an unknown codec":          forgeCommit(base, at, evil(), func(f *forgedFooter) { f.Codec = 2 }),
		"a catalog of 4 GiB":        forgeCommit(base, at, evil(), func(f *forgedFooter) { f.Codec, f.Size = 1, 1<<32-1 }),
		"offsets that overflow":     forgeCommit(base, at, evil(), func(f *forgedFooter) { f.Offset += 1 << 63; f.StoredSize += 1 << 63 }),
		"a broken seal":             flipped(forgeCommit(base, at, evil()), int64(len(forgeCommit(base, at, evil()))-1)),
		"an unknown source":         forgeCommit(base, at, evil().with(fromSource(2))),
		"an extent past the base":   forgeCommit(base, at, forge(nil, storedEntry("evil", base.BaseSize()-4, "evil"))),
		"an extent in the header":   forgeCommit(base, at, forge(nil, storedEntry("evil", 31, "evil")).with(fromSource(1))),
		"an extent in the catalog":  forgeCommit(base, at, forge(nil, storedEntry("evil", int64(at)-3, "evil")).with(fromSource(1))),
		"a catalog that is too big": forgeCommit(base, at, evil().with(func(f *forgery) { f.stored = deflate(append(f.catalog, 0)) })),
	} {
		t.Run(name, func(t *testing.T) {
			// It is the first new payload of the next release, so it lands at "at".
			next := changed(releases[1], fixture.Tree{"a": planted, "b": fixture.Noise(9, 70<<10)})
			target := mustRead(t, mustWrite(t, next, fores.Options{}))
			whole, _ := appended(t, base, patch, target, fores.DefaultPatchOptions())
			next.Check(t, pairOf(t, base, whole))
			for _, past := range []int{0, 1, 64<<10 - 40} {
				cut := whole[:len(patch)+len(planted)+past]
				releases[1].Check(t, pairOf(t, base, cut))
				if resumed, _ := appended(t, base, cut, target, fores.DefaultPatchOptions()); !bytes.Equal(resumed, whole) {
					t.Errorf("resuming %d bytes past it gives other bytes", past)
				}
			}
		})
	}
}

func TestFalseFootersCostLinearTime(t *testing.T) {
	base := packOf(t, threeReleases()[0])
	bomb := func(size int) *forgery {
		return forge(nil).with(func(f *forgery) { f.stored, f.size = deflate(make([]byte, size)), uint64(size) })
	}
	smallBomb := bomb(4 << 20)
	for name, test := range map[string]struct {
		next    func(end uint64) []byte
		refused bool
	}{
		"unsealed": {next: func(uint64) []byte { return forgedFooter{PackHash: base.PackHash()}.bytes()[:16] }},
		"sealed, with a small catalog": {next: func(end uint64) []byte {
			return forgeCommit(base, end, forge(nil), func(f *forgedFooter) { f.ContentHash++ })
		}},
		"sealed, with all before it as the catalog": {func(end uint64) []byte {
			return forgedFooter{PackHash: base.PackHash(), Offset: 32, StoredSize: end - 32, Size: end - 32, Committed: end + 80}.bytes()
		}, true},
		"sealed, with a catalog that inflates": {func(end uint64) []byte {
			return forgeCommit(base, end, smallBomb, func(f *forgedFooter) { f.ContentHash++ })
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			patch := patchhead.For(base.PackHash())
			for len(patch) < 2<<20 {
				patch = append(patch, test.next(uint64(len(patch)))...)
			}
			file := &metered{ReaderAt: bytes.NewReader(patch)}
			var err error
			allocated := fixture.Allocated(func() { _, err = base.WithPatch(file, int64(len(patch))) })
			if errors.Is(err, formats.ErrCorrupt) != test.refused {
				t.Errorf("WithPatch: %v", err)
			}
			// With no limit, these would be 27 GB read and 1.5 GB inflated.
			if read := file.read.Load(); read > 4*int64(len(patch))+fores.MaxCatalogSize/2 || test.refused && allocated > 2*fores.MaxCatalogSize {
				t.Errorf("read %d bytes and allocated %d", read, allocated)
			}
		})
	}
}

// A commit past our own limit may be a real one, so the older one must not
// silently stand in for it.
func TestCatalogOverTheLimitIsRefused(t *testing.T) {
	base := packOf(t, threeReleases()[0])
	huge := forge(nil).with(func(f *forgery) { f.stored, f.size = make([]byte, 1<<20), fores.MaxCatalogSize+1 })
	patch := append(patchhead.For(base.PackHash()), forgeCommit(base, 32, huge)...)
	if _, err := base.WithPatch(bytes.NewReader(patch), int64(len(patch))); !errors.Is(err, formats.ErrTooLarge) {
		t.Errorf("WithPatch: %v", err)
	}
}

// A flaky file fails its reads once good ones have been served.
type flaky struct {
	io.ReaderAt
	good int
}

var errFlaky = errors.New("the disk is failing")

func (f *flaky) ReadAt(b []byte, offset int64) (int, error) {
	if f.good--; f.good == -1 {
		return 0, errFlaky
	}
	return f.ReaderAt.ReadAt(b, offset)
}

func TestFailedReadIsNoReasonForAnOlderCommit(t *testing.T) {
	releases := threeReleases()
	base := packOf(t, releases[0])
	patch := append(patchThrough(t, base, releases[1:]...), "unfinished"...)
	for good := 0; ; good++ {
		file := &flaky{bytes.NewReader(patch), good}
		_, err := base.WithPatch(file, int64(len(patch)))
		if file.good >= 0 {
			return
		}
		if !errors.Is(err, errFlaky) {
			t.Errorf("read %d failed, and WithPatch gives %v", good, err)
		}
	}
}

// FuzzPatch seals a forged commit between a real one and a tail, and holds the
// view and the next append to their promises.
func FuzzPatch(f *testing.F) {
	releases := threeReleases()
	base, target := packOf(f, releases[0]), packOf(f, releases[2])
	first := patchThrough(f, base, releases[1])
	seed := forge([]byte("new"), storedEntry("a/b", int64(len(first)), "new"), storedEntry("c", 80, "")).with(fromSource(1))
	f.Add(seed.data, seed.catalog, seed.count, []byte(nil), []byte(nil), []byte(nil))
	f.Add(seed.data, seed.catalog, seed.count, deflate(seed.catalog), make([]byte, 72), first)
	f.Fuzz(func(t *testing.T, data, catalog []byte, count uint32, stored, footerMask, tail []byte) {
		if len(stored) == 0 {
			stored = nil
		}
		commit := forgeCommit(base, uint64(len(first)), &forgery{data: data, catalog: catalog, count: count, stored: stored})
		footer := commit[len(commit)-80:]
		for i, mask := range footerMask[:min(len(footerMask), 72)] {
			footer[i] ^= mask
		}
		le.PutUint64(footer[72:], plainFNV(footer[:72]))
		patch := slices.Concat(first, commit, tail)

		pair, err := base.WithPatch(bytes.NewReader(patch), int64(len(patch)))
		if errors.Is(err, formats.ErrTooLarge) {
			return
		}
		if err != nil || pair.Patch().Committed < int64(len(first)) {
			t.Fatalf("the real commit is lost: %v", err)
		}
		if _, err := formats.FromFS(pair); err != nil {
			t.Fatal(err)
		}
		if _, damage := verifyInSteps(t, pair, 100); damage != nil && pair.Verify(t.Context(), formats.Work{Threads: 1}) == nil {
			t.Fatalf("only the steps find %v", damage)
		}
		next, _ := appended(t, base, patch, target, fores.PatchOptions{Threads: 1})
		releases[2].Check(t, pairOf(t, base, next))
	})
}
