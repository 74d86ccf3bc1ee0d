package install_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

func with(parts ...string) func(*install.Options) { return func(o *install.Options) { o.With = parts } }

func without(parts ...string) func(*install.Options) {
	return func(o *install.Options) { o.Without = parts }
}

func downloadOnly(o *install.Options) { o.DownloadOnly = true }

func planning(plan *install.Plan) func(*install.Options) {
	return func(o *install.Options) { o.Planned = func(p install.Plan) { *plan = p } }
}

func TestOptionalParts(t *testing.T) {
	release := func(n int) fixture.Tree {
		return withIndex(t, fixture.Tree{"Art.fores": game.Pack(t, version(n)), "HD.fores": game.Pack(t, fixture.Tree{"hd": {byte(n)}}), "voice/de/a": {1, 2}}, "Art", "HD")
	}
	p, dir := newPlayer(t), siteOf(t, "", release(1), func(p *install.Publication) {
		p.Optional = map[string][]string{"hd": {"HD.fores"}, "de": {"voice/de/a"}}
	})
	check := func(files string, tree fixture.Tree, packs ...string) {
		t.Helper()
		if !checkMount(t, tree, install.Dirs{Install: p.dir}, packs...) || names(t, p.dir) != files {
			t.Errorf("the index is stale, or the files are %s", names(t, p.dir))
		}
	}
	var plan install.Plan
	p.takes(dir, planning(&plan))
	check("Art.fores Resources.foindex", version(1), "Art")
	if diff := cmp.Diff([]install.Part{{Name: "de", Size: 2}, {Name: "hd", Size: int64(len(release(1)["HD.fores"]))}}, plan.Parts); diff != "" {
		t.Error(diff)
	}
	p.takes(dir, with("hd", "de"))
	// The publisher and the player both say nothing of parts this time.
	p.takes(siteOf(t, dir, release(2)), without("de"))
	check("Art.fores Art.patch.fores HD.fores Resources.foindex", game.Merged(version(2), fixture.Tree{"hd": {2}}), "Art", "HD")
	p.takes(dir, without("hd"))
	p.takes(dir)
	if check("Art.fores Art.patch.fores Resources.foindex", version(2), "Art"); keptFiles(t, p.dir) != nil {
		t.Error("a part that was given up is kept")
	}
	_, err := p.update(dir, with("HD"))
	wantError(t, err, `no part "HD"; it has de, hd`)
}

func TestFileThatBecomesOptionalStays(t *testing.T) {
	p, release := newPlayer(t), text("game", "1", "hd", "1")
	dir := siteOf(t, "", release)
	p.takes(dir)
	p.takes(siteOf(t, dir, release, func(p *install.Publication) { p.Optional = map[string][]string{"hd": {"hd"}} }))
	p.holds(release)
}

func TestProgressRisesOnceToThePlansFigure(t *testing.T) {
	old, next := rewritten(t)
	h, dir := serve(t, newSite(t, next, 2, newSite(t, old, 1))), lay(t, old)
	var plan install.Plan
	var shown [][2]int64
	h.mustUpdate(t, dir, planning(&plan), func(o *install.Options) {
		o.Progress = func(done, total int64) { shown = append(shown, [2]int64{done, total}) }
	})
	isRising := slices.IsSortedFunc(shown, func(a, b [2]int64) int { return int(a[0] - b[0]) })
	if !isRising || shown[0] != [2]int64{0, plan.Download} || shown[len(shown)-1] != [2]int64{plan.Download, plan.Download} || len(plan.Changes) != 3 {
		t.Errorf("%+v is shown as %v", plan, shown)
	}
}

func TestDownloadedReleaseNeedsNoHost(t *testing.T) {
	p, old, next := newPlayer(t), archivesOf(t, version(1)), archivesOf(t, version(2))
	dir := newSite(t, old, 1)
	p.takes(dir)
	publish(t, dir, next, 2)
	var plan install.Plan
	for _, wantsBytes := range []bool{true, false} {
		if p.takes(dir, downloadOnly, planning(&plan)); plan.Download > 0 != wantsBytes || len(plan.Changes) != 3 {
			t.Errorf("%+v", plan)
		}
		p.holds(old)
	}
	h := serve(t, t.TempDir())
	outcomes, err := h.update(p.dir)
	if checkInstalled(t, p.dir, next); !errors.Is(err, install.ErrUnavailable) || len(outcomes) != 4 || leftovers(t, p.dir) != nil {
		t.Errorf("%v, after %s", err, summary(outcomes))
	}
}

func TestHalfCommittedReleaseNeedsNoHost(t *testing.T) {
	p, next := newPlayer(t), archivesOf(t, version(2))
	dir := newSite(t, archivesOf(t, version(1)), 1)
	p.takes(dir)
	_, err := updateWatched(t.Context(), install.Dirs{Install: p.dir, Release: publish(t, dir, next, 2)}, func(step string) error {
		if step == "rename to Game.love" {
			return errStopped
		}
		return nil
	})
	if !errors.Is(err, errStopped) || game.Snapshot(t, p.dir)["Art.patch.fores"] == nil {
		t.Fatalf("%v; files: %s", err, names(t, p.dir))
	}
	// The player edits a file that is still to be replaced.
	game.Lay(t, p.dir, text("UI.vfs", "mine"))
	_, _ = p.update(filepath.Join(t.TempDir(), "offline"))
	if checkInstalled(t, p.dir, next); string(keptFiles(t, p.dir)["UI.vfs"]) != "mine" {
		t.Error("the edit is lost")
	}
}

func TestStagedFileThatWasDamagedIsNotInstalled(t *testing.T) {
	p, dir := newPlayer(t), newSite(t, text("a", "right"), 1)
	p.takes(dir, downloadOnly)
	staged, err := filepath.Glob(filepath.Join(p.dir, "*.staging", "*"))
	game.Must(t, errors.Join(err, os.WriteFile(staged[0], []byte("wrong"), 0o666)))
	_, _ = p.update(filepath.Join(t.TempDir(), "offline"))
	p.holds(nil)
	p.takes(dir)
	p.holds(text("a", "right"))
}

// holdOpen has another program keep a file open until it is told to stop.
func holdOpen(t *testing.T, path string) (stop func()) {
	file, err := os.Open(path)
	game.Must(t, err)
	defer file.Close()
	holder := exec.CommandContext(t.Context(), os.Args[0])
	holder.Env, holder.Stderr = append(os.Environ(), holderVariable+"=1"), file
	in, err := holder.StdinPipe()
	game.Must(t, errors.Join(err, holder.Start()))
	return func() { game.Must(t, errors.Join(in.Close(), holder.Wait())) }
}

func TestArchiveOfARunningGameIsNotReplaced(t *testing.T) {
	if runtime.GOOS != "linux" && runtime.GOOS != "windows" {
		t.Skip("this system cannot tell who has a file open")
	}
	p, old, next := newPlayer(t), archivesOf(t, version(1)), archivesOf(t, version(2))
	dir := newSite(t, old, 1)
	p.takes(dir)
	stop := holdOpen(t, filepath.Join(p.dir, "Game.love"))
	p.refuses(install.ErrInUse, publish(t, dir, next, 2))
	p.takes(dir, downloadOnly)
	built, err := install.FilesIn(lay(t, next))
	game.Must(t, err)
	copied := lay(t, old)
	stopCopied := holdOpen(t, filepath.Join(copied, "UI.vfs"))
	if _, err := install.Copy(t.Context(), copied, built, "mod"); !errors.Is(err, install.ErrInUse) || !bytes.Equal(gameFiles(t, copied)["Art.fores"], old["Art.fores"]) {
		t.Errorf("Copy: %v", err)
	}
	stop()
	stopCopied()
	h := serve(t, dir)
	if h.mustUpdate(t, p.dir); len(h.requests) != 1 {
		t.Errorf("it asks for %q again", h.requests)
	}
	checkInstalled(t, p.dir, next)
}

func TestTooLittleRoomIsRefusedFirst(t *testing.T) {
	var plan install.Plan
	dirs := install.Dirs{Install: filepath.Join(t.TempDir(), "game"), Release: newSite(t, fixture.Tree{"a": fixture.Noise(1, 20_000)}, 1)}
	_, err := install.Machine{Free: func(string) int64 { return 10_000 }}.Update(t.Context(), dirs, optionsWith(planning(&plan)))
	if !errors.Is(err, install.ErrNoRoom) || plan.Disk < 20_000 || disk.Exists(dirs.Install) {
		t.Errorf("%v, after %+v", err, plan)
	}
}

func TestDeltaThatDoesNotFitTheDiskIsPassedOver(t *testing.T) {
	const size = 3 << 20
	release := func(last byte) fixture.Tree {
		return fixture.Tree{"Game.zip": zipOf(t, fixture.Tree{"level": append(fixture.Prose(1, size), last)}, 6)}
	}
	dir := newSite(t, release(2), 2, newSite(t, release(1), 1))
	var downloads []int64
	for _, free := range []int64{10 * size, size} {
		dirs := install.Dirs{Install: lay(t, release(1)), Release: dir}
		var plan install.Plan
		_, err := install.Machine{Free: func(string) int64 { return free }}.Update(t.Context(), dirs, optionsWith(planning(&plan)))
		game.Must(t, err)
		checkInstalled(t, dirs.Install, release(2))
		downloads = append(downloads, plan.Download)
	}
	if downloads[0] > 500 || downloads[1] <= downloads[0] {
		t.Errorf("with and without room, the downloads are %d", downloads)
	}
}

func TestPlayersFilesAreKept(t *testing.T) {
	p, dropped := newPlayer(t), zipOf(t, version(1), 6)
	dir := siteOf(t, "", fixture.Tree{"Old.zip": dropped, "a": {1}})
	p.takes(dir)
	for round, wantKept := range []string{".packer-kept/Mod.zip", ".packer-kept/2/Mod.zip"} {
		game.Lay(t, p.dir, fixture.Tree{"Mod.zip": {7, byte(round)}})
		if round == 0 {
			game.Lay(t, p.dir, fixture.Tree{"Old.zip": append(dropped, "appended"...)})
			siteOf(t, dir, fixture.Tree{"Mod.zip": dropped, "a": {1}})
		}
		if outcomes := p.takes(dir); outcomes[0].Kept != wantKept {
			t.Errorf("%+v", outcomes)
		}
	}
	p.holds(fixture.Tree{"Mod.zip": dropped, "a": {1}})
	fixture.Tree{"Mod.zip": {7, 0}, "2/Mod.zip": {7, 1}, "Old.zip": append(dropped, "appended"...)}.Check(t, os.DirFS(filepath.Join(p.dir, ".packer-kept")))
}

// A patch destroys nothing, so a pack of the player's may get one. It stays the player's.
func TestPatchedPackOfThePlayersIsKept(t *testing.T) {
	p, own := newPlayer(t), game.Pack(t, game.Merged(version(1), text("mod", "mine")))
	game.Lay(t, p.dir, fixture.Tree{"Art.fores": own})
	dir := siteOf(t, "", fixture.Tree{"Art.fores": game.Pack(t, version(1))})
	if got := summary(p.takes(dir)); got != "Art.fores patched" {
		t.Fatal(got)
	}
	p.takes(siteOf(t, dir, fixture.Tree{"Art.fores": game.Pack(t, version(21))}))
	fixture.Tree{"Art.fores": own}.Check(t, os.DirFS(filepath.Join(p.dir, ".packer-kept")))
}

func TestPlainFolderDoesNotKeepAProductFromDroppingAFile(t *testing.T) {
	p, dir := newPlayer(t), siteOf(t, "", text("a", "1", "b", "1"))
	p.takes(dir)
	p.takes(lay(t, text("a", "1", "b", "1")))
	p.takes(siteOf(t, dir, text("a", "2")))
	p.holds(text("a", "2"))
}
