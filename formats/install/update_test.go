package install_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/formats/mount"
	"github.com/rules-pak/rules_pak/formats/zip"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

// version returns a tree with one small file that tells n. The rest is large
// enough to make patching pay, and the same for n of the same tens.
func version(n int) fixture.Tree {
	return fixture.Tree{"bulk": fixture.Noise(byte(n/10), 3000), "version": fmt.Appendf(nil, "version %02d", n)}
}

func lay(t *testing.T, files fixture.Tree) string { return game.Lay(t, t.TempDir(), files) }

// withIndex adds the index of the named packs to the files of a release.
func withIndex(t fixture.Failer, files fixture.Tree, names ...string) fixture.Tree {
	var packs []fores.Pack
	for _, name := range names {
		packs = append(packs, fores.Pack{Name: name, Reader: game.Read(t, files[name+fores.Ext])})
	}
	var index bytes.Buffer
	game.Must(t, fores.WriteIndex(&index, packs, fores.DefaultCompression()))
	return game.Merged(files, fixture.Tree{fores.IndexName: index.Bytes()})
}

func update(dirs install.Dirs) ([]install.Outcome, error) {
	return install.UpdateWith(context.Background(), dirs, install.DefaultOptions())
}

func optionsWith(change ...func(*install.Options)) install.Options {
	options := install.DefaultOptions()
	for _, change := range change {
		change(&options)
	}
	return options
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func zipOf(t fixture.Failer, tree fixture.Tree, level int) []byte {
	var out formats.Buffer
	_, err := zip.Write(context.Background(), &out, tree.Files(), zip.Options{Level: level, MinGain: 5})
	game.Must(t, err)
	return out.Bytes()
}

func summary(outcomes []install.Outcome) string {
	var parts []string
	for _, outcome := range outcomes {
		parts = append(parts, outcome.Name+" "+string(outcome.Action))
	}
	return strings.Join(parts, ", ")
}

func mustUpdate(t fixture.Failer, dirs install.Dirs) string {
	t.Helper()
	outcomes, err := update(dirs)
	game.Must(t, err)
	return summary(outcomes)
}

// checkMount mounts packs, and tells whether that went through the index.
func checkMount(t fixture.Failer, want fixture.Tree, dirs install.Dirs, packs ...string) (indexed bool) {
	t.Helper()
	mounted, err := mount.Open(mount.Config{Packs: packs, Dirs: slices.DeleteFunc([]string{dirs.Base, dirs.Install}, func(dir string) bool { return dir == "" })})
	game.Must(t, err)
	defer mounted.Close()
	want.Check(t, mounted)
	return mounted.Indexed()
}

// checkSettled fails the test if another update has anything to do.
func checkSettled(t fixture.Failer, dirs install.Dirs) {
	t.Helper()
	if steps := stepsOf(t, dirs); steps != nil {
		t.Fatalf("another update does %q", steps)
	}
}

// gameFiles returns what a folder holds besides the update's own files and those that it has kept.
func gameFiles(t fixture.Failer, dir string) fixture.Tree {
	files := game.Snapshot(t, dir)
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return strings.HasPrefix(name, ".packer-") })
	return files
}

func names(t fixture.Failer, dir string) string {
	return strings.Join(slices.Sorted(maps.Keys(gameFiles(t, dir))), " ")
}

// keptFiles returns the files that updates have moved out of the way.
func keptFiles(t fixture.Failer, dir string) fixture.Tree {
	if dir = filepath.Join(dir, disk.KeptFolder); !disk.Exists(dir) {
		return nil
	}
	return game.Snapshot(t, dir)
}

// leftovers returns the hidden files that a finished update has no reason to leave.
func leftovers(t fixture.Failer, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	game.Must(t, err)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, ".packer-") && name != install.RecordName && name != disk.KeptFolder && filepath.Ext(name) != ".inventory" {
			names = append(names, name)
		}
	}
	return names
}

// A situation is the files that a player has, and the tree of the next release.
type situation struct {
	installed fixture.Tree
	next      fixture.Tree
	outcome   string
}

// situations has every way that the rule can go.
func situations(t *testing.T) map[string]situation {
	base, other := game.Pack(t, version(1)), game.Pack(t, version(11))
	patch, foreign := game.Patch(t, base, version(2)), game.Patch(t, other, version(12))
	recompressed := new(formats.Buffer)
	_, err := fores.Write(t.Context(), recompressed, version(1).Files(), fores.Options{})
	game.Must(t, err)
	grown := game.Patch(t, base, version(11))
	files := func(base, patch []byte) fixture.Tree {
		files := fixture.Tree{"Art.fores": base, "Art.patch.fores": patch}
		maps.DeleteFunc(files, func(_ string, content []byte) bool { return content == nil })
		return files
	}
	const removed = ", Art.patch.fores removed"
	return map[string]situation{
		"new":                           {nil, version(1), "Art.fores added"},
		"unchanged":                     {files(base, nil), version(1), "Art.fores unchanged"},
		"recompressed":                  {files(recompressed.Bytes(), nil), version(1), "Art.fores unchanged"},
		"unchanged pair":                {files(base, patch), version(2), "Art.fores unchanged"},
		"first patch":                   {files(base, nil), version(2), "Art.fores patched"},
		"second patch":                  {files(base, patch), version(3), "Art.fores patched"},
		"back to the base":              {files(base, patch), version(1), "Art.fores patched"},
		"unfinished patch":              {files(base, patch[:len(patch)-5]), version(2), "Art.fores patched"},
		"damaged payload":               {files(base, game.Damaged(patch, 33)), version(2), "Art.fores patched"},
		"damaged commit":                {files(base, game.Damaged(patch, -3)), version(2), "Art.fores patched"},
		"damaged patch header":          {files(base, game.Damaged(patch, 3)), version(2), "Art.fores patched"},
		"foreign patch":                 {files(base, foreign), version(2), "Art.fores patched"},
		"foreign patch on current base": {files(base, foreign), version(1), "Art.fores unchanged" + removed},
		"all new contents":              {files(base, nil), version(11), "Art.fores replaced"},
		"patch outgrows the pack":       {files(base, patch), version(21), "Art.fores replaced" + removed},
		"patch would still bind":        {files(base, grown), version(1), "Art.fores replaced" + removed},
		"damaged data":                  {files(game.Damaged(base, 100), patch), version(1), "Art.fores replaced" + removed},
		"damaged header":                {files(game.Damaged(base, 20), patch), version(1), "Art.fores replaced" + removed},
		"patch without base":            {files(nil, patch), version(1), "Art.fores added" + removed},
	}
}

func TestUpdateFollowsTheRule(t *testing.T) {
	for name, s := range situations(t) {
		t.Run(name, func(t *testing.T) {
			release := withIndex(t, fixture.Tree{"Art.fores": game.Pack(t, s.next)}, "Art")
			dirs := install.Dirs{Install: game.Lay(t, filepath.Join(t.TempDir(), "new"), s.installed), Release: lay(t, release)}
			if got := mustUpdate(t, dirs); got != s.outcome+", Resources.foindex added" {
				t.Errorf("outcome: %s", got)
			}
			if strings.Contains(s.outcome, "removed") && names(t, dirs.Install) != "Art.fores Resources.foindex" {
				t.Errorf("files: %s", names(t, dirs.Install))
			}
			checkSettled(t, dirs)
			if !checkMount(t, s.next, dirs, "Art") {
				t.Error("the index is not fresh")
			}
		})
	}
}

func TestPatchOfTheTargetsSizeIsOneByteTooLarge(t *testing.T) {
	seen := map[int]bool{}
	for kept := 20; kept < 45; kept++ {
		base := game.Pack(t, fixture.Tree{"kept": fixture.Noise(1, kept)})
		next := fixture.Tree{"kept": fixture.Noise(1, kept), "new": {1}}
		excess := len(game.Patch(t, base, next)) - len(game.Pack(t, next))
		got := mustUpdate(t, install.Dirs{Install: lay(t, fixture.Tree{"Art.fores": base}), Release: lay(t, fixture.Tree{"Art.fores": game.Pack(t, next)})})
		if seen[excess] = true; (got == "Art.fores replaced") != (excess >= 0) {
			t.Errorf("with a patch %d bytes over the pack: %s", excess, got)
		}
	}
	if !seen[0] || !seen[-1] {
		t.Errorf("the sizes miss the edge: %v", seen)
	}
}

func TestUpdateOverAnAPK(t *testing.T) {
	shipped := withIndex(t, fixture.Tree{
		"Art.fores": game.Pack(t, version(1)), "Core.fores": game.Pack(t, fixture.Tree{"core": nil}), "Maps.fores": game.Pack(t, fixture.Tree{"map": {1}}),
		"Same.vfs": game.VFS(t, version(1)), "UI.vfs": game.VFS(t, version(1)),
	}, "Core", "Maps", "Art")
	release := game.Merged(shipped, fixture.Tree{"Art.fores": game.Pack(t, version(2)), "Maps.fores": game.Pack(t, fixture.Tree{"map": {2}}), "UI.vfs": game.VFS(t, version(2))})
	delete(release, fores.IndexName)
	dirs := install.Dirs{Install: t.TempDir(), Base: filepath.Join(lay(t, fixture.Tree{"game.apk": game.APK(t, shipped)}), "game.apk!"), Release: lay(t, release)}
	outcomes, err := update(dirs)
	game.Must(t, err)
	files := game.Snapshot(t, dirs.Install)
	if got := names(t, dirs.Install); got != "Art.patch.fores Maps.fores Resources.foindex UI.vfs" || !bytes.Equal(files["UI.vfs"], release["UI.vfs"]) {
		t.Errorf("files: %s", got)
	}
	if art := outcomes[0]; art.Copied != int64(len("version 02")) || art.Written != int64(len(files["Art.patch.fores"])) {
		t.Errorf("%+v", art)
	}
	checkSettled(t, dirs)
	if !checkMount(t, game.Merged(version(2), fixture.Tree{"core": nil, "map": {2}}), dirs, "Core", "Maps", "Art") {
		t.Error("the index is not fresh")
	}
}

func TestReleaseMayHoldPairs(t *testing.T) {
	base := game.Pack(t, version(1))
	release := lay(t, fixture.Tree{"Art.fores": base, "Art.patch.fores": game.Patch(t, base, version(2))})
	for _, installed := range []fixture.Tree{nil, {"Art.fores": base}} {
		dirs := install.Dirs{Install: lay(t, installed), Release: release}
		mustUpdate(t, dirs)
		checkSettled(t, dirs)
		checkMount(t, version(2), dirs, "Art")
	}
}

func TestIndexOrder(t *testing.T) {
	packs := fixture.Tree{"A.fores": game.Pack(t, version(1)), "B.fores": game.Pack(t, version(2))}
	ab, ba := withIndex(t, packs, "A", "B"), withIndex(t, packs, "B", "A")
	damaged := game.Merged(packs, fixture.Tree{fores.IndexName: game.Damaged(ab[fores.IndexName], 9)})
	for name, test := range map[string]struct{ installed, release, want fixture.Tree }{
		"the release's":          {ab, ba, ba},
		"else the installed one": {ba, packs, ba},
		"rebuilt if damaged":     {damaged, ab, ab},
		"removed if unknown":     {damaged, packs, packs},
		"none":                   {packs, packs, packs},
	} {
		dirs := install.Dirs{Install: lay(t, test.installed), Release: lay(t, test.release)}
		mustUpdate(t, dirs)
		if !bytes.Equal(game.Snapshot(t, dirs.Install)[fores.IndexName], test.want[fores.IndexName]) {
			t.Errorf("%s: another index", name)
		}
	}
}

func TestRepairThatWasStoppedIsCompleted(t *testing.T) {
	s := situations(t)["damaged data"]
	dirs := install.Dirs{Install: lay(t, s.installed), Release: lay(t, fixture.Tree{"Art.fores": game.Pack(t, s.next)})}
	_, _ = updateWatched(t.Context(), dirs, func(step string) error {
		if step == "take away Art.patch.fores" {
			return fs.ErrPermission
		}
		return nil
	})
	checkMount(t, version(2), dirs, "Art")
	mustUpdate(t, dirs)
	checkMount(t, s.next, dirs, "Art")
}

func TestBackupIsRestoredAndPatched(t *testing.T) {
	base := game.Pack(t, version(1))
	for _, installed := range []fixture.Tree{{"Art.fores.fobackup": base}, {"Art.fores": base, "Art.fores.fobackup": game.Pack(t, version(11))}} {
		dirs := install.Dirs{Install: lay(t, installed), Base: lay(t, fixture.Tree{"Art.fores": game.Pack(t, version(2))}), Release: lay(t, fixture.Tree{"Art.fores": game.Pack(t, version(2))})}
		if got := mustUpdate(t, dirs); !strings.HasPrefix(got, "Art.fores patched") || names(t, dirs.Install) != "Art.fores Art.patch.fores" {
			t.Errorf("%s; files: %s", got, names(t, dirs.Install))
		}
	}
}

// rewrite changes a file, and keeps its time.
func rewrite(t *testing.T, dir, name string, content []byte) {
	info, err := os.Stat(filepath.Join(dir, name))
	game.Must(t, err)
	game.Lay(t, dir, fixture.Tree{name: content})
	game.Must(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, info.ModTime()))
}

func TestDamageThatKeepsSizeAndTimeIsFound(t *testing.T) {
	for name, want := range map[string]string{"Art.fores": "Art.fores replaced, Art.patch.fores removed", "Art.patch.fores": "Art.fores patched"} {
		dirs := install.Dirs{Install: lay(t, fixture.Tree{"Art.fores": game.Pack(t, version(1))}), Release: lay(t, fixture.Tree{"Art.fores": game.Pack(t, version(2))})}
		mustUpdate(t, dirs)
		payload := map[string]int{"Art.fores": 80, "Art.patch.fores": 32}[name]
		rewrite(t, dirs.Install, name, game.Damaged(game.Snapshot(t, dirs.Install)[name], payload))
		if got := mustUpdate(t, dirs); got != want {
			t.Errorf("with damage to %s: %s", name, got)
		}
	}
}

func TestEqualHashesSizesAndTimesHideNoChange(t *testing.T) {
	var trees [2]fixture.Tree
	var releases [2]fixture.Tree
	for i, content := range fixture.Colliding {
		trees[i] = game.Merged(version(1), fixture.Tree{"a": []byte(content)})
		releases[i] = fixture.Tree{"Art.fores": game.Pack(t, trees[i]), "UI.vfs": game.VFS(t, trees[i])}
	}
	if !bytes.Equal(releases[0]["Art.fores"][:80], releases[1]["Art.fores"][:80]) {
		t.Fatal("even the PackHash should collide")
	}
	dirs := install.Dirs{Install: t.TempDir()}
	for i := range releases {
		dirs.Release = lay(t, releases[i])
		for name := range releases[i] {
			game.Must(t, os.Chtimes(filepath.Join(dirs.Release, name), time.Time{}, time.Unix(1e9, 0)))
		}
		mustUpdate(t, dirs)
		checkMount(t, trees[i], dirs, "Art")
	}
	rewrite(t, dirs.Release, "UI.vfs", releases[0]["UI.vfs"])
	if got := mustUpdate(t, dirs); !strings.Contains(got, "UI.vfs replaced") {
		t.Errorf("outcome: %s", got)
	}
}

func TestBadReleaseChangesNothing(t *testing.T) {
	old, next := game.Pack(t, version(1)), game.Pack(t, version(2))
	installed := fixture.Tree{"A.fores": old, "B.fores": old}
	patch, indexed := game.Patch(t, old, version(2)), withIndex(t, fixture.Tree{"A.fores": next, "B.fores": next}, "A", "B")
	for culprit, release := range map[string]fixture.Tree{
		"B.fores: damaged archive: the base does not match": {"A.fores": next, "B.fores": game.Damaged(next, 100)},
		"B.fores: damaged":                      {"A.fores": next, "B.fores": next[:500]},
		"the patch is ignored":                  {"A.fores": next, "B.fores": next, "B.patch.fores": game.Patch(t, old, version(3))},
		"New.fores":                             {"A.fores": next, "New.fores": game.Damaged(next, 100)},
		"UI.vfs":                                {"A.fores": next, "UI.vfs": game.VFS(t, version(1))[:500]},
		"B.patch.fores has no":                  {"A.fores": next, "B.patch.fores": game.Patch(t, old, version(2))},
		"B.patch.fores: the patch is cut short": {"A.fores": next, "B.fores": old, "B.patch.fores": patch[:len(patch)-5]},
		"version: damaged":                      {"A.fores": next, "B.fores": old, "B.patch.fores": game.Damaged(patch, 33)},
		"mixed or incomplete":                   game.Merged(indexed, fixture.Tree{"B.fores": old}),
		"there is no B.fores":                   {"A.fores": next, fores.IndexName: indexed[fores.IndexName]},
		"Resources.foindex: damaged":            game.Merged(indexed, fixture.Tree{fores.IndexName: indexed[fores.IndexName][:80]}),
		"Game.data":                             {"A.fores": next, "Game.data": game.Damaged(zipOf(t, version(1), 6), 100)},
		"release.json: it is cut short":         {"A.fores": next, "release.json": []byte(`{"packer_rel`)},
		"holds no file":                         {".DS_Store": nil, "._A.fores": nil},
		"may hold a secret":                     {"A.fores": next, "tools/.env": nil},
		"is an installed game":                  {"A.fores": next, install.RecordName: nil},
	} {
		dirs := install.Dirs{Install: lay(t, installed), Release: lay(t, release)}
		if _, err := update(dirs); err == nil || !strings.Contains(err.Error(), culprit) {
			t.Errorf("%s: %v", culprit, err)
		}
		installed.Check(t, os.DirFS(dirs.Install))
	}
	dirs := install.Dirs{Install: t.TempDir(), Base: "mistyped", Release: lay(t, installed)}
	if _, err := update(dirs); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a base folder that is not there: %v", err)
	}
}

func TestBaseThatChangesAfterTheDecisionIsCaught(t *testing.T) {
	next := game.Pack(t, version(2))
	dirs := install.Dirs{Install: lay(t, fixture.Tree{"B.fores": game.Pack(t, version(1))}), Release: lay(t, fixture.Tree{"A.fores": next, "B.fores": next})}
	_, err := updateWatched(t.Context(), dirs, func(step string) error {
		if step == "sync staged" {
			game.Lay(t, dirs.Install, fixture.Tree{"B.fores": game.Pack(t, nil)})
		}
		return nil
	})
	if !errors.Is(err, fores.ErrChanged) || names(t, dirs.Install) != "B.fores" {
		t.Errorf("%v; files: %s", err, names(t, dirs.Install))
	}
}

func TestPlainFolderLosesNoFile(t *testing.T) {
	release := fixture.Tree{"game.exe": []byte("MZ"), "lang/de.zip": zipOf(t, version(1), 6), "deep/er/empty": nil, ".hidden": {1}}
	dirs := install.Dirs{Install: lay(t, fixture.Tree{"Own.vfs": game.VFS(t, nil)}), Release: lay(t, game.Merged(release, fixture.Tree{"Thumbs.db": nil}))}
	mustUpdate(t, dirs)
	// It may be a part of the game, so what it lacks stays.
	dirs.Release = lay(t, fixture.Tree{"game.exe": []byte("MZ 2")})
	if got := mustUpdate(t, dirs); got != "game.exe replaced" || names(t, dirs.Install) != ".hidden Own.vfs deep/er/empty game.exe lang/de.zip" || keptFiles(t, dirs.Install) != nil {
		t.Errorf("%s; files: %s", got, names(t, dirs.Install))
	}
}

func TestSwappedFoldersLoseNothing(t *testing.T) {
	release, older := archivesOf(t, version(21)), archivesOf(t, version(1))
	dirs := install.Dirs{Install: lay(t, release), Release: lay(t, older)}
	mustUpdate(t, dirs)
	delete(release, fores.IndexName)
	release.Check(t, os.DirFS(filepath.Join(dirs.Install, disk.KeptFolder)))

	_, err := update(install.Dirs{Install: newSite(t, release, 1), Release: dirs.Release})
	wantError(t, err, "is a published site")
}

func TestTemporaryFilesOfABuildAreLeftAlone(t *testing.T) {
	running := disk.TempName()
	dirs := install.Dirs{Install: lay(t, fixture.Tree{running: nil}), Release: lay(t, fixture.Tree{"A.fores": game.Pack(t, nil), ".packer-x.zip": nil})}
	if mustUpdate(t, dirs); !slices.Equal(leftovers(t, dirs.Install), []string{running}) {
		t.Errorf("hidden files: %q", leftovers(t, dirs.Install))
	}
}

func TestCopy(t *testing.T) {
	base := game.Pack(t, version(1))
	dir := lay(t, fixture.Tree{"Own.vfs": game.VFS(t, nil), "Art.fores": base, "Art.patch.fores": game.Patch(t, base, version(2))})
	check := func(owner string, built fixture.Tree, want string) {
		t.Helper()
		files, err := install.FilesIn(lay(t, built))
		game.Must(t, err)
		outcomes, err := install.Copy(t.Context(), dir, files, owner)
		if got := summary(outcomes); err != nil || got != want {
			t.Errorf("%v: %s", err, got)
		}
	}
	check("a", withIndex(t, fixture.Tree{"Art.fores": base, "Game.love": zipOf(t, version(1), 6), "UI.vfs": game.VFS(t, version(1))}, "Art"),
		"Art.fores unchanged, Art.patch.fores removed, Game.love added, Resources.foindex added, UI.vfs added")
	check("b", fixture.Tree{"Mod.vfs": game.VFS(t, nil)}, "Mod.vfs added, Resources.foindex unchanged")
	game.Lay(t, dir, fixture.Tree{"UI.vfs": game.VFS(t, version(7))})
	check("a", fixture.Tree{"Game.love": zipOf(t, version(2), 6)}, "Art.fores removed, Game.love replaced, Resources.foindex removed, UI.vfs removed")
	if got := names(t, dir); got != "Game.love Mod.vfs Own.vfs" || !bytes.Equal(keptFiles(t, dir)["UI.vfs"], game.VFS(t, version(7))) {
		t.Errorf("files: %s", got)
	}
}

func TestSecondWriterIsRefusedAtOnce(t *testing.T) {
	base := game.Pack(t, version(1))
	dirs := install.Dirs{Install: lay(t, fixture.Tree{"Art.fores": base}), Release: lay(t, fixture.Tree{"Art.fores": game.Pack(t, version(2))})}
	path := filepath.Join(dirs.Install, "Art.fores")
	steps := 0
	// A writer that waited for the lock would hang here.
	_, err := updateWatched(t.Context(), dirs, func(string) error {
		steps++
		_, updateErr := update(dirs)
		_, patchErr := install.Patch(t.Context(), path, fores.PatchPath(path), game.Read(t, base), fores.DefaultPatchOptions())
		_, compactErr := install.Compact(t.Context(), path, "", path, fores.DefaultOptions())
		for _, err := range []error{updateErr, patchErr, compactErr} {
			if !errors.Is(err, install.ErrLocked) || !strings.Contains(err.Error(), dirs.Install) {
				t.Errorf("the second writer gets %v", err)
			}
		}
		return nil
	})
	if err != nil || steps == 0 {
		t.Errorf("the first writer took %d steps: %v", steps, err)
	}
	checkSettled(t, dirs)
}

func TestLockOnThePatchAloneKeepsWritersOut(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("only POSIX has this lock")
	}
	shipped := game.Pack(t, version(1))
	dirs := install.Dirs{Install: lay(t, fixture.Tree{"Art.fores": shipped, "Art.patch.fores": game.Patch(t, shipped, version(2))})}
	dir, err := disk.Lock(dirs.Install)
	game.Must(t, err)
	patch, err := dir.Edit("Art.patch.fores")
	game.Must(t, errors.Join(err, dir.Close()))
	defer patch.Close()
	base := filepath.Join(dirs.Install, "Art.fores")
	if _, err := install.Patch(t.Context(), base, fores.PatchPath(base), game.Read(t, game.Pack(t, version(3))), fores.DefaultPatchOptions()); !errors.Is(err, install.ErrLocked) {
		t.Errorf("Patch: %v", err)
	}
}

// goroutineFailer ends only its own goroutine, where t.Fatalf may not be called.
type goroutineFailer struct{ *testing.T }

func (f goroutineFailer) Fatalf(format string, args ...any) {
	f.Errorf(format, args...)
	runtime.Goexit()
}

func TestReadersKeepTheirViews(t *testing.T) {
	history := []int{1, 2, 3, 21, 22, 1}
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot replace an open file")
	}
	dirs := install.Dirs{Install: t.TempDir()}
	var readers sync.WaitGroup
	defer readers.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	for _, n := range history {
		dirs.Release = lay(t, withIndex(t, fixture.Tree{"Art.fores": game.Pack(t, version(n))}, "Art"))
		mustUpdate(t, dirs)
		mounted, err := mount.Open(mount.Config{Packs: []string{"Art"}, Dirs: []string{dirs.Install}})
		game.Must(t, err)
		readers.Go(func() {
			defer mounted.Close()
			for last := false; !last; time.Sleep(100 * time.Microsecond) {
				last = ctx.Err() != nil
				version(n).Check(goroutineFailer{t}, mounted)
			}
		})
	}
}

func TestCompactKeepsAFileAndAFolderOfOneName(t *testing.T) {
	// Our writer refuses these names, so the pack gets them from a patch.
	base := game.Pack(t, fixture.Tree{"a": {1}, "b": {2}})
	resources := slices.Collect(game.Read(t, base).All())
	resources[1].Path = "a/b"
	plan, err := fores.PlanPatchOf(t.Context(), game.Read(t, base), resources, fores.DefaultPatchOptions())
	game.Must(t, err)
	var patch formats.Buffer
	game.Must(t, plan.Apply(t.Context(), &patch))
	path := filepath.Join(lay(t, fixture.Tree{"Art.fores": base, "Art.patch.fores": patch.Bytes()}), "Art.fores")
	_, err = install.Compact(t.Context(), path, fores.PatchPath(path), path, fores.DefaultOptions())
	if got := view(filepath.Dir(path), "Art.fores"); err != nil || got != "a <nil>\n\x01a/b <nil>\n\x02" {
		t.Errorf("%v: %q", err, got)
	}
}
