package install_test

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/formats/mount"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
	"pgregory.net/rapid"
)

// laidPaths writes files into dir and returns their paths.
func laidPaths(t fixture.Failer, dir string, files fixture.Tree) (paths []string) {
	game.Lay(t, dir, files)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

func writeOverlay(dir string, release install.Overlay) ([]install.Outcome, error) {
	return install.WriteOverlay(context.Background(), dir, release, fores.DefaultPatchOptions())
}

func TestReleaseCopiedOverTheShippedFilesGivesTodaysPacks(t *testing.T) {
	for name, s := range situations(t) {
		t.Run(name, func(t *testing.T) {
			out, today, shipped := t.TempDir(), t.TempDir(), t.TempDir()
			pack := game.Pack(t, s.next)
			release := install.Overlay{Packs: laidPaths(t, today, fixture.Tree{"Art.fores": pack}), Shipped: laidPaths(t, shipped, s.installed), Index: []string{"Art"}}
			// These would bind, if anything looked for them.
			game.Lay(t, today, fixture.Tree{"Art.patch.fores": game.Patch(t, pack, version(9))})
			game.Lay(t, shipped, game.Merged(fixture.Tree{"Art.patch.fores": game.Patch(t, game.Pack(t, version(1)), version(9))}, s.installed))
			before := game.Snapshot(t, shipped)

			outcomes, err := writeOverlay(out, release)
			if name == "patch without base" {
				wantError(t, err, "add the base to the shipped files")
				return
			}
			game.Must(t, err)
			decision, _, _ := strings.Cut(s.outcome, ",")
			if got := summary(outcomes); got != decision+", Resources.foindex added" {
				t.Errorf("outcome: %s; an update's is %s", got, s.outcome)
			}
			if s.outcome == "Art.fores unchanged" && names(t, out) != fores.IndexName {
				t.Errorf("files: %s", names(t, out))
			}
			before.Check(t, os.DirFS(shipped))

			player := install.Dirs{Install: lay(t, game.Merged(s.installed, game.Snapshot(t, out)))}
			if !checkMount(t, s.next, player, "Art") {
				t.Error("the index is not fresh")
			}
			pair, err := mount.OpenPack(filepath.Join(player.Install, "Art.fores"))
			game.Must(t, err)
			defer pair.Close()
			game.Must(t, pair.Verify(t.Context(), formats.Work{}))
		})
	}
}

func TestReleaseOfSeveralArchives(t *testing.T) {
	shipped := fixture.Tree{"Same.vfs": game.VFS(t, version(1)), "UI.vfs": game.VFS(t, version(1)), "Old.fores": game.Pack(t, fixture.Tree{"old": nil})}
	today := fixture.Tree{"Same.vfs": shipped["Same.vfs"], "UI.vfs": game.VFS(t, version(2)), "New.vfs": game.VFS(t, nil), "Art.fores": game.Pack(t, version(1))}
	out := t.TempDir()
	_, err := writeOverlay(out, install.Overlay{Packs: laidPaths(t, t.TempDir(), today), Shipped: laidPaths(t, t.TempDir(), shipped), Index: []string{"Embedded", "Old", "Art"}})
	game.Must(t, err)
	want := withIndex(t, game.Merged(shipped, today), "Old", "Art")
	delete(want, "Same.vfs")
	delete(want, "Old.fores")
	want.Check(t, os.DirFS(out))
}

func TestBadReleasesLeaveNothing(t *testing.T) {
	pack := game.Pack(t, version(1))
	dir := lay(t, fixture.Tree{"A.fores": pack, "again/A.fores": pack, "B.fores": game.Damaged(pack, 100), "downloaded": pack})
	a := filepath.Join(dir, "A.fores")
	for message, release := range map[string]install.Overlay{
		"downloaded is not named": {Packs: []string{a}, Shipped: []string{filepath.Join(dir, "downloaded")}},
		"not named as a full":     {Packs: []string{fores.PatchPath(a)}},
		"have the same name":      {Packs: []string{a, filepath.Join(dir, "again/A.fores")}},
		"A.patch.fores":           {Packs: []string{a}, Shipped: []string{a, fores.PatchPath(a)}},
		"B.fores: damaged":        {Packs: []string{a, filepath.Join(dir, "B.fores")}},
		`the index names "C"`:     {Packs: []string{a}, Index: []string{"A", "C"}},
	} {
		out := t.TempDir()
		if _, err := writeOverlay(out, release); err == nil || !strings.Contains(err.Error(), message) || names(t, out) != "" {
			t.Errorf("%s: %v; files: %s", message, err, names(t, out))
		}
	}
	if _, err := writeOverlay(dir, install.Overlay{Packs: []string{a}}); err == nil {
		t.Error("a folder with other files is taken")
	}
}

// drawNext edits, adds, deletes and renames files, or starts over.
func drawNext(t *rapid.T, tree fixture.Tree) fixture.Tree {
	if rapid.IntRange(0, 7).Draw(t, "overhaul") == 7 {
		return fixture.DrawTree(t)
	}
	next := maps.Clone(tree)
	path := rapid.SampledFrom(append(slices.Sorted(maps.Keys(tree)), "new", "a/new"))
	content := rapid.SampledFrom([]string{"", "edited", fixture.Colliding[0], fixture.Colliding[1], string(fixture.Prose(7, 300))})
	for range rapid.IntRange(0, 4).Draw(t, "changes") {
		from := path.Draw(t, "path")
		moved := next[from]
		delete(next, from)
		switch rapid.SampledFrom([]string{"edit", "rename", "delete"}).Draw(t, "change") {
		case "edit":
			next[from] = []byte(content.Draw(t, "content"))
		case "rename":
			next[path.Draw(t, "to")] = moved
		}
	}
	return next
}

// Three players go through the same releases: one by updates, one by copying
// release folders, and one by patches alone.
func TestAnyHistoryArrivesAtEachRelease(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		root := outer.TempDir()
		defer os.RemoveAll(root)
		updated, copied := install.Dirs{Install: filepath.Join(root, "updated")}, install.Dirs{Install: filepath.Join(root, "copied")}
		packs := []string{"Core", "Art"}
		trees := []fixture.Tree{fixture.DrawTree(t), fixture.DrawTree(t)}
		firstArt, history := game.Pack(t, trees[1]), []fixture.Tree{}
		var shipped []string
		for i := range rapid.IntRange(2, 5).Draw(t, "releases") {
			today := fixture.Tree{"Core.fores": game.Pack(t, trees[0]), "Art.fores": game.Pack(t, trees[1])}
			updated.Release = filepath.Join(root, string(rune('a'+i)))
			out := updated.Release + "-out"
			_, err := writeOverlay(out, install.Overlay{Packs: laidPaths(t, updated.Release, today), Shipped: shipped, Index: packs})
			game.Must(t, err)
			game.Lay(t, copied.Install, game.Snapshot(t, out))
			for name := range game.Snapshot(t, out) {
				shipped = append(shipped, filepath.Join(out, name))
			}
			game.Lay(t, updated.Release, withIndex(t, today, packs...))
			_, err = updateWatched(context.Background(), updated, unwatched)
			game.Must(t, err)
			for _, player := range []install.Dirs{updated, copied} {
				if !checkMount(t, game.Merged(trees...), player, packs...) {
					t.Fatalf("the index in %s is not fresh", player.Install)
				}
			}

			history = append(history, trees[1])
			patch := game.Patch(t, firstArt, history...)
			pair, err := game.Read(t, firstArt).WithPatch(bytes.NewReader(patch), int64(len(patch)))
			game.Must(t, err)
			trees[1].Check(t, pair)

			art, compacted := filepath.Join(updated.Install, "Art.fores"), filepath.Join(root, "Art.fores")
			_, err = install.Compact(context.Background(), art, fores.PatchPath(art), compacted, fores.DefaultOptions())
			game.Must(t, err)
			if got, _ := os.ReadFile(compacted); !bytes.Equal(got, today["Art.fores"]) {
				t.Fatalf("the compacted pair is not the release's pack")
			}
			trees = []fixture.Tree{drawNext(t, trees[0]), drawNext(t, trees[1])}
		}
	})
}
