package fores_test

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/fixture"
)

func verifyInSteps(t *testing.T, pair *fores.Reader, limit int64) (baseDamage, patchDamage error) {
	t.Helper()
	verifier := pair.NewVerifier()
	for !verifier.Done() {
		if err := verifier.Step(limit); err != nil {
			t.Fatal(err)
		}
	}
	return verifier.BaseDamage(), verifier.PatchDamage()
}

func damagedPaths(err error) (paths []string) {
	var problems formats.Problems
	errors.As(err, &problems)
	for _, problem := range problems {
		if pathErr := new(fs.PathError); errors.As(problem, &pathErr) {
			paths = append(paths, pathErr.Path)
		}
	}
	return paths
}

func TestVerifierReportsBaseAndPatchApart(t *testing.T) {
	releases := threeReleases()
	pack := mustWrite(t, releases[0], fores.DefaultOptions())
	patch := patchThrough(t, mustRead(t, pack), releases[1])
	badPatch := flipped(patch, offsetOf(t, pairOf(t, mustRead(t, pack), patch), "maps/reef.map")+20)
	// The pair no longer has this file, so only the PackHash can tell.
	badPack := flipped(pack, offsetOf(t, mustRead(t, pack), "sky.png"))
	twins := []string{"maps/reef.map", "maps/reef.old"}
	for name, test := range map[string]struct {
		pack, patch []byte
		badBase     bool
		badPaths    []string
	}{
		"neither":  {pack, patch, false, nil},
		"base":     {badPack, patch, true, nil},
		"no patch": {badPack, nil, true, nil},
		"patch":    {pack, badPatch, false, twins},
		"both":     {badPack, badPatch, true, twins},
	} {
		pair := pairOf(t, mustRead(t, test.pack), test.patch)
		for _, limit := range []int64{0, 7, 1 << 30} {
			base, patch := verifyInSteps(t, pair, limit)
			if errors.Is(base, formats.ErrCorrupt) != test.badBase || !slices.Equal(damagedPaths(patch), test.badPaths) {
				t.Errorf("%s, in steps of %d: base %v, patch %v", name, limit, base, patch)
			}
		}
		err := pair.Verify(t.Context(), formats.Work{})
		if (err != nil) != (name != "neither") || test.patch != nil && !slices.Equal(damagedPaths(err), test.badPaths) {
			t.Errorf("%s: Verify = %v", name, err)
		}
	}
}

func TestVerifierReadsEachByteOnceInBoundedSteps(t *testing.T) {
	const limit, size = 1000, 50_000
	pack := mustWrite(t, fixture.Tree{"old": fixture.Noise(1, size)}, fores.DefaultOptions())
	patch := patchThrough(t, mustRead(t, pack), fixture.Tree{"old": fixture.Noise(1, size), "new": fixture.Noise(2, size), "twin": fixture.Noise(2, size)})
	baseFile, patchFile := &metered{ReaderAt: bytes.NewReader(pack)}, &metered{ReaderAt: bytes.NewReader(patch)}
	base, _ := fores.NewReader(baseFile, int64(len(pack)))
	pair, _ := base.WithPatch(patchFile, int64(len(patch)))
	read := func() int64 { return baseFile.read.Swap(0) + patchFile.read.Swap(0) }
	read()
	var total int64
	for verifier := pair.NewVerifier(); !verifier.Done(); {
		err := verifier.Step(limit)
		step := read()
		if total += step; err != nil || step > limit {
			t.Fatalf("a step read %d bytes: %v", step, err)
		}
	}
	if want := int64(len(pack)) - 80 + size; total != want {
		t.Errorf("read %d bytes, want %d", total, want)
	}
}

func TestVerifierGoesOnAfterAFailedRead(t *testing.T) {
	releases := threeReleases()
	base := packOf(t, releases[0])
	patch := patchThrough(t, base, releases[1])
	file := &flaky{bytes.NewReader(patch), 100}
	pair, _ := base.WithPatch(file, int64(len(patch)))
	file.good = 2
	verifier, failures := pair.NewVerifier(), 0
	for !verifier.Done() {
		if errors.Is(verifier.Step(100), errFlaky) {
			failures++
		}
	}
	if failures != 1 || verifier.PatchDamage() != nil {
		t.Errorf("%d failures, and %v", failures, verifier.PatchDamage())
	}
}
