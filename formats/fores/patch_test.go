package fores_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/golden"
	"github.com/rules-pak/rules_pak/internal/patchhead"
)

// changed returns tree with changes, of which nil deletes.
func changed(tree, changes fixture.Tree) fixture.Tree {
	tree = maps.Clone(tree)
	for path, content := range changes {
		if tree[path] = content; content == nil {
			delete(tree, path)
		}
	}
	return tree
}

func threeReleases() [3]fixture.Tree {
	first := fixture.Tree{"maps/cove.map": fixture.Prose(1, 400), "rules.txt": []byte("no swimming"), "sky.png": fixture.Noise(1, 90)}
	second := changed(first, fixture.Tree{
		"rules.txt": []byte("no diving"), "sky.png": nil, "empty": {},
		"maps/reef.map": fixture.Prose(2, 300), "maps/reef.old": fixture.Prose(2, 300),
	})
	third := changed(second, fixture.Tree{
		"rules.txt": first["rules.txt"], "maps/reef.map": nil, "maps/atoll.map": second["maps/reef.map"],
		"bell.ogg": fixture.Noise(2, 70), "звук.txt": fixture.Prose(3, 200),
	})
	return [3]fixture.Tree{first, second, third}
}

func packOf(t fixture.Failer, tree fixture.Tree) *fores.Reader {
	t.Helper()
	return mustRead(t, mustWrite(t, tree, fores.DefaultOptions()))
}

func pairOf(t fixture.Failer, base *fores.Reader, patch []byte) *fores.Reader {
	t.Helper()
	pair, err := base.WithPatch(bytes.NewReader(patch), int64(len(patch)))
	if err != nil {
		t.Fatalf("WithPatch: %v", err)
	}
	return pair
}

func mustPlan(t fixture.Failer, pair, target *fores.Reader, options fores.PatchOptions) *fores.PatchPlan {
	t.Helper()
	plan, err := fores.PlanPatch(context.Background(), pair, target, options)
	if err != nil {
		t.Fatalf("PlanPatch: %v", err)
	}
	return plan
}

// appended returns a copy of patch that leads to target.
func appended(t fixture.Failer, base *fores.Reader, patch []byte, target *fores.Reader, options fores.PatchOptions) ([]byte, *fores.PatchPlan) {
	t.Helper()
	pair := pairOf(t, base, patch)
	plan, out := mustPlan(t, pair, target, options), new(formats.Buffer)
	if pair.Patch().Bound || plan.Current() {
		out = formats.NewBuffer(bytes.Clone(patch))
	}
	if err := plan.Apply(context.Background(), out); err != nil || out.Size() != plan.Size() {
		t.Fatalf("Apply: %v; %d bytes, planned %d", err, out.Size(), plan.Size())
	}
	return out.Bytes(), plan
}

func patchThrough(t fixture.Failer, base *fores.Reader, releases ...fixture.Tree) (patch []byte) {
	t.Helper()
	for _, release := range releases {
		patch, _ = appended(t, base, patch, packOf(t, release), fores.DefaultPatchOptions())
	}
	return patch
}

func flipped(b []byte, offset int64) []byte {
	b = bytes.Clone(b)
	b[offset] ^= 0x10
	return b
}

func offsetOf(t *testing.T, pack *fores.Reader, path string) int64 {
	t.Helper()
	resource, found := pack.Lookup(path)
	if !found {
		t.Fatalf("no %q", path)
	}
	return resource.Offset
}

func TestGoldenPatches(t *testing.T) {
	releases := threeReleases()
	for name, compression := range map[string]fores.Compression{"stored": {}, "default": fores.DefaultCompression()} {
		write := func(i int) *fores.Reader {
			return mustRead(t, mustWrite(t, releases[i], fores.Options{Compression: compression}))
		}
		for _, threads := range []int{1, 8} {
			options := fores.PatchOptions{Compression: compression, Threads: threads}
			patch, _ := appended(t, write(0), nil, write(1), options)
			patch, _ = appended(t, write(0), patch, write(2), options)
			golden.Check(t, name+".patch.fores", patch)
		}
	}
}

// A timed file has the Stat method of a file on disk.
type timed struct {
	*bytes.Reader
	modTime time.Time
}

func (f timed) Stat() (fs.FileInfo, error) {
	return fstest.MapFS{"f": {ModTime: f.modTime}}.Stat("f")
}

func TestPairIsAnFSWithThePatchsTime(t *testing.T) {
	releases := threeReleases()
	pack := mustWrite(t, releases[0], fores.DefaultOptions())
	baseTime, patchTime := time.Unix(1000, 0), time.Unix(2000, 0)
	base, _ := fores.NewReader(timed{bytes.NewReader(pack), baseTime}, int64(len(pack)))
	patch := patchThrough(t, base, releases[1:]...)
	for size, want := range map[int]time.Time{len(patch): patchTime, 40: baseTime} {
		pair, _ := base.WithPatch(timed{bytes.NewReader(patch), patchTime}, int64(size))
		if err := fstest.TestFS(pair, "maps/cove.map"); err != nil {
			t.Error(err)
		}
		if info, _ := fs.Stat(pair, "maps/cove.map"); !info.ModTime().Equal(want) {
			t.Errorf("with %d bytes of the patch, the time is %v", size, info.ModTime())
		}
	}
}

func TestPatchCutAtEveryByte(t *testing.T) {
	releases := threeReleases()
	base := packOf(t, releases[0])
	targets := []*fores.Reader{packOf(t, releases[1]), packOf(t, releases[2])}
	whole := [][]byte{patchThrough(t, base, releases[1]), patchThrough(t, base, releases[1:]...)}
	options := fores.DefaultPatchOptions()
	for cut := range len(whole[1]) {
		commits := min(cut/len(whole[0]), 1)
		pair := pairOf(t, base, whole[1][:cut])
		releases[commits].Check(t, pair)
		if damage := pair.Patch().Damage; damage != nil {
			t.Fatalf("a cut at %d passes for %v", cut, damage)
		}
		resumed, plan := appended(t, base, whole[1][:cut], targets[commits], options)
		if !bytes.Equal(resumed, whole[commits]) {
			t.Fatalf("resuming from %d gives other bytes", cut)
		}
		unfinished := map[int64]int64{}
		for r := range pairOf(t, base, resumed).All() {
			if r.InPatch && r.Offset+r.StoredSize > int64(cut) {
				unfinished[r.Offset] = max(unfinished[r.Offset], r.StoredSize)
			}
		}
		var want int64
		for _, size := range unfinished {
			want += size
		}
		if plan.CopySize() != want {
			t.Fatalf("resuming from %d copies %d bytes, want %d", cut, plan.CopySize(), want)
		}
	}
}

func TestResumeKeepsNothingPastABadPayload(t *testing.T) {
	base := packOf(t, fixture.Tree{})
	release := fixture.Tree{"a": fixture.Noise(1, 100), "b": fixture.Noise(2, 100), "c": fixture.Noise(3, 100)}
	whole := patchThrough(t, base, release)
	options := fores.DefaultPatchOptions()
	resumed, plan := appended(t, base, flipped(whole[:32+300], 32+150), packOf(t, release), options)
	if !bytes.Equal(resumed, whole) || plan.CopySize() != 200 {
		t.Errorf("copied %d bytes; same result: %v", plan.CopySize(), bytes.Equal(resumed, whole))
	}
}

func TestEveryFlippedByteOfAPatchIsNoticed(t *testing.T) {
	releases := threeReleases()
	base := packOf(t, releases[0])
	patch := patchThrough(t, base, releases[1])
	for offset := range int64(len(patch)) {
		if err := pairOf(t, base, flipped(patch, offset)).Verify(t.Context(), formats.Work{}); !errors.Is(err, formats.ErrCorrupt) {
			t.Errorf("byte %d: Verify = %v", offset, err)
		}
	}
}

func TestPatchOfAnotherBaseCommitsNothing(t *testing.T) {
	releases := threeReleases()
	patch := patchThrough(t, packOf(t, releases[0]), releases[1])
	rebuilt := mustRead(t, mustWrite(t, releases[0], fores.Options{}))
	pair := pairOf(t, rebuilt, patch)
	releases[0].Check(t, pair)
	if info := pair.Patch(); info.Bound || !strings.Contains(fmt.Sprint(info.Damage), "shipped") {
		t.Errorf("Patch() = %+v", info)
	}
	plan := mustPlan(t, pair, packOf(t, releases[2]), fores.DefaultPatchOptions())
	if err := plan.Apply(t.Context(), formats.NewBuffer(patch)); !errors.Is(err, fores.ErrChanged) {
		t.Errorf("Apply to the foreign patch = %v; it must not be overwritten", err)
	}
}

func TestWhatThePairHasIsNotCopied(t *testing.T) {
	releases := threeReleases()
	base := packOf(t, releases[0])
	patch := patchThrough(t, base, releases[1])
	second := releases[1]
	options := fores.DefaultPatchOptions()
	for name, tree := range map[string]fixture.Tree{
		"deletion":            changed(second, fixture.Tree{"maps/cove.map": nil}),
		"rename in the base":  changed(second, fixture.Tree{"maps/cove.map": nil, "bay.map": second["maps/cove.map"]}),
		"rename in the patch": changed(second, fixture.Tree{"rules.txt": nil, "law.txt": second["rules.txt"]}),
		"going back":          releases[0],
	} {
		next, plan := appended(t, base, patch, packOf(t, tree), options)
		pair := pairOf(t, base, next)
		tree.Check(t, pair)
		if catalogAt := le.Uint64(next[len(next)-80+24:]); plan.CopySize() != 0 || catalogAt != uint64(len(patch)) {
			t.Errorf("%s: copied %d bytes, and the catalog is at %d", name, plan.CopySize(), catalogAt)
		}
	}
	for _, level := range []int{0, 6, 9} {
		target := mustRead(t, mustWrite(t, second, fores.Options{Compression: fores.Compression{Level: level}}))
		if next, plan := appended(t, base, patch, target, options); !plan.Current() || !bytes.Equal(next, patch) {
			t.Errorf("the same files at level %d append %d bytes", level, plan.WriteSize())
		}
	}
	if next, _ := appended(t, base, nil, packOf(t, releases[0]), options); len(next) > 0 {
		t.Error("an unchanged base gets a patch")
	}
}

func TestCollisionsNeverServeTheOldBytes(t *testing.T) {
	for _, padding := range []int{0, 500} { // stored, then deflated
		a, b := append([]byte(fixture.Colliding[0]), make([]byte, padding)...), append([]byte(fixture.Colliding[1]), make([]byte, padding)...)
		other := []byte("other")
		for name, history := range map[string][]fixture.Tree{
			"in the base":         {{"x": a}, {"x": b}, {"x": a}},
			"in the patch":        {{"x": other}, {"x": a}, {"x": b}},
			"under another path":  {{"x": a}, {"y": b}},
			"within one commit":   {{}, {"x": a, "y": b}, {"x": b, "y": a}},
			"with other changes":  {{"x": a}, {"x": b, "y": other}, {"x": b, "z": other}},
			"of a shared payload": {{"x": a, "y": a}, {"x": a, "y": b}},
		} {
			t.Run(fmt.Sprint(name, padding), func(t *testing.T) {
				base := packOf(t, history[0])
				for i := range history {
					history[i].Check(t, pairOf(t, base, patchThrough(t, base, history[1:i+1]...)))
				}
			})
		}
		base := packOf(t, fixture.Tree{})
		interrupted := patchThrough(t, base, fixture.Tree{"x": a})
		resumed, _ := appended(t, base, interrupted[:len(interrupted)-1], packOf(t, fixture.Tree{"x": b}), fores.DefaultPatchOptions())
		fixture.Tree{"x": b}.Check(t, pairOf(t, base, resumed))
	}
}

func TestDamagedPayloadsAreTakenFromTheTarget(t *testing.T) {
	releases := threeReleases()
	pack := mustWrite(t, releases[0], fores.DefaultOptions())
	patch := patchThrough(t, mustRead(t, pack), releases[1])
	intact := pairOf(t, mustRead(t, pack), patch)
	base := mustRead(t, flipped(pack, offsetOf(t, intact, "maps/cove.map")+9))
	patch = flipped(patch, offsetOf(t, intact, "rules.txt"))
	cove, _ := intact.Lookup("maps/cove.map")
	options := fores.DefaultPatchOptions()
	repaired, plan := appended(t, base, patch, packOf(t, releases[1]), options)
	releases[1].Check(t, pairOf(t, base, repaired))
	if want := cove.StoredSize + int64(len("no diving")); plan.CopySize() != want {
		t.Errorf("copied %d bytes, want %d", plan.CopySize(), want)
	}
	_, plan = appended(t, base, repaired, packOf(t, changed(releases[1], fixture.Tree{"empty": nil})), options)
	if plan.CopySize() != 0 {
		t.Errorf("the next release copies %d bytes again", plan.CopySize())
	}
}

type metered struct {
	io.ReaderAt
	read atomic.Int64
}

func (m *metered) ReadAt(b []byte, offset int64) (int, error) {
	n, err := m.ReaderAt.ReadAt(b, offset)
	m.read.Add(int64(n))
	return n, err
}

func largeChanges() fixture.Tree {
	return fixture.Tree{"large.ogg": fixture.Noise(4, 1<<20+9), "large.txt": append(fixture.Prose(4, 1<<20), fixture.Noise(5, 1<<20)...), "small": {1}}
}

func TestDamagedTargetIsNeverCommitted(t *testing.T) {
	first := threeReleases()[0]
	base, pack := packOf(t, first), mustWrite(t, changed(first, largeChanges()), fores.DefaultOptions())
	for path := range largeChanges() {
		target := mustRead(t, flipped(pack, offsetOf(t, mustRead(t, pack), path)))
		if _, err := fores.PlanPatch(t.Context(), base, target, fores.DefaultPatchOptions()); !errors.Is(err, formats.ErrCorrupt) {
			t.Errorf("%s: PlanPatch = %v", path, err)
		}
		var out formats.Buffer
		plan, err := fores.PlanPatchOf(t.Context(), base, slices.Collect(target.All()), fores.DefaultPatchOptions())
		if err == nil {
			err = plan.Apply(t.Context(), &out)
		}
		if !errors.Is(err, formats.ErrCorrupt) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: Apply = %v", path, err)
		}
		first.Check(t, pairOf(t, base, out.Bytes()))
		if bad, _ := target.Lookup(path); out.Size() > 32+bad.Offset {
			t.Errorf("%s: the patch keeps %d bytes, and so some of the bad payload", path, out.Size())
		}
	}
}

// Equal stored bytes prove nothing where no PackHash covers them.
func TestSameDamageInTheTargetsPatchIsNotCurrent(t *testing.T) {
	releases := threeReleases()
	base := packOf(t, releases[0])
	pair := pairOf(t, base, flipped(patchThrough(t, base, releases[1]), 40))
	if mustPlan(t, pair, pair, fores.DefaultPatchOptions()).Current() {
		t.Error("a damaged pair is current")
	}
}

// A journal is an output that lists what is done to it.
type journal struct {
	formats.Buffer
	steps []string
}

func (j *journal) WriteAt(b []byte, offset int64) (int, error) {
	j.steps = append(j.steps, string(b[:4]))
	return j.Buffer.WriteAt(b, offset)
}

func (j *journal) Sync() error {
	j.steps = append(j.steps, "sync")
	return nil
}

func TestOrderOfWritesAndSyncs(t *testing.T) {
	var out journal
	plan := mustPlan(t, packOf(t, fixture.Tree{}), packOf(t, fixture.Tree{"a": []byte("load")}), fores.PatchOptions{})
	const catalog = "\x30\x00\x00\x00"
	if err := plan.Apply(t.Context(), &out); err != nil || !slices.Equal(out.steps, []string{"FORP", "sync", "load", catalog, "sync", "FORT", "sync"}) {
		t.Errorf("steps %q, %v", out.steps, err)
	}
}

func TestPlanIsRefusedOnceThePatchHasChanged(t *testing.T) {
	releases := threeReleases()
	base := packOf(t, releases[0])
	patch := patchThrough(t, base, releases[1])
	plan := mustPlan(t, pairOf(t, base, patch), packOf(t, releases[0]), fores.DefaultPatchOptions())
	for name, now := range map[string][]byte{
		"grown": patchThrough(t, base, releases[1:]...), "cut": patch[:len(patch)-1], "gone": nil,
		"another header": flipped(patch, 9), "another commit": flipped(patch, int64(len(patch)-9)),
	} {
		out := formats.NewBuffer(bytes.Clone(now))
		if err := plan.Apply(t.Context(), out); !errors.Is(err, fores.ErrChanged) || !bytes.Equal(out.Bytes(), now) {
			t.Errorf("%s: Apply = %v", name, err)
		}
	}
}

func TestPayloadsPast4GiB(t *testing.T) {
	const far = 5 << 30
	base := packOf(t, fixture.Tree{})
	var patch fixture.Sparse
	commit := forgeCommit(base, far, forge(nil))
	_, _ = patch.WriteAt(patchhead.For(base.PackHash()), 0)
	_, _ = patch.WriteAt(commit, far)
	size := far + int64(len(commit))
	pair, _ := base.WithPatch(&patch, size)
	release := threeReleases()[0]
	plan := mustPlan(t, pair, packOf(t, release), fores.DefaultPatchOptions())
	if err := plan.Apply(t.Context(), ending{&patch, size}); err != nil {
		t.Fatal(err)
	}
	pair, _ = base.WithPatch(&patch, plan.Size())
	release.Check(t, pair)
}

// ending gives a sparse file the end that Apply looks for.
type ending struct {
	*fixture.Sparse
	size int64
}

func (e ending) ReadAt(b []byte, offset int64) (int, error) {
	return io.NewSectionReader(e.Sparse, 0, e.size).ReadAt(b, offset)
}
