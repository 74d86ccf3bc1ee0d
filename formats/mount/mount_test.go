package mount_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/mount"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

// tree returns files that all hold content.
func tree(content string, paths ...string) fixture.Tree {
	files := fixture.Tree{}
	for _, path := range paths {
		files[path] = []byte(content)
	}
	return files
}

func mustOpen(t *testing.T, config mount.Config) *mount.FS {
	t.Helper()
	mounted, err := mount.Open(config)
	game.Must(t, err)
	t.Cleanup(func() { game.Must(t, mounted.Close()) })
	return mounted
}

func TestLaterPacksWinWithAndWithoutTheIndex(t *testing.T) {
	early, embedded := tree("early", "a", "d/early", "e"), tree("embedded", "a", "b", "e")
	core, art := tree("core", "b", "c", "d/core"), tree("art", "c", "d/art")
	oldArt := game.Pack(t, tree("old", "c", "b", "deleted"))
	config := mount.Config{
		Packs: []string{"Early", "Embedded", "Core", "Art"}, Embedded: game.Read(t, game.Pack(t, embedded)),
		Dirs: []string{game.Lay(t, t.TempDir(), fixture.Tree{
			"Early.fores": game.Pack(t, early), "Core.fores": game.Pack(t, core),
			"Art.fores": oldArt, "Art.patch.fores": game.Patch(t, oldArt, art),
		})},
	}
	for _, indexed := range []bool{false, true} {
		mounted := mustOpen(t, config)
		if mounted.Indexed() != indexed {
			t.Errorf("Indexed() = %v", !indexed)
		}
		game.Merged(early, embedded, core, art).Check(t, mounted)
		game.Must(t, fstest.TestFS(mounted, "a", "d/art"))
		var listed []string
		for pack, resource := range mounted.All() {
			listed = append(listed, pack+":"+resource.Path)
		}
		if !slices.Equal(listed, []string{"Art:c", "Art:d/art", "Core:b", "Core:d/core", "Embedded:a", "Embedded:e", "Early:d/early"}) {
			t.Errorf("All() = %q", listed)
		}
		if _, err := mounted.ReadFile("A"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("another case: %v", err)
		}
	}
}

func TestPacksInMemory(t *testing.T) {
	mounted := mount.New(
		fores.Pack{Name: "Core", Reader: game.Read(t, game.Pack(t, tree("core", "a", "b", "c/d")))},
		fores.Pack{Name: "Mod", Reader: game.Read(t, game.Pack(t, tree("mod", "b", "c")))})
	game.Merged(tree("core", "a"), tree("mod", "b", "c")).Check(t, mounted)
	game.Must(t, mounted.Close())
}

func TestBaseComesFromTheLastFolderAndPatchFromTheWritableOne(t *testing.T) {
	inAPK, onDisk := game.Pack(t, tree("apk", "art")), game.Pack(t, tree("disk", "core"))
	root := game.Lay(t, t.TempDir(), fixture.Tree{
		"game.apk":              game.APK(t, fixture.Tree{"assets/Art.fores": inAPK, "assets/Core.fores": game.Pack(t, tree("apk", "core"))}),
		"disk/Core.fores":       onDisk,
		"disk/Core.patch.fores": game.Patch(t, onDisk, tree("not writable", "core")),
		"user/Art.patch.fores":  game.Patch(t, inAPK, tree("patched", "art")),
	})
	config := mount.Config{Packs: []string{"Core", "Art"}}
	for _, dir := range []string{"game.apk!/assets", "disk", "missing", "user"} {
		config.Dirs = append(config.Dirs, filepath.Join(root, dir))
	}
	for range 2 {
		game.Merged(tree("disk", "core"), tree("patched", "art")).Check(t, mustOpen(t, config))
	}

	config.Dirs = config.Dirs[:1]
	tree("apk", "core", "art").Check(t, mustOpen(t, config))
	if _, err := os.Stat(filepath.Join(root, "game.apk!")); err == nil {
		t.Error("a folder was made for the index")
	}
}

func TestOpenPack(t *testing.T) {
	base := game.Pack(t, tree("old", "a"))
	files := fixture.Tree{"Art.fores": base, "Art.patch.fores": game.Patch(t, base, tree("new", "a"))}
	dir := game.Lay(t, t.TempDir(), game.Merged(files, fixture.Tree{"game.apk": game.APK(t, files), "Alone.fores": base}))
	for path, want := range map[string]string{"Art.fores": "new", "game.apk!/Art.fores": "new", "Alone.fores": "old"} {
		pack, err := mount.OpenPack(filepath.Join(dir, path))
		game.Must(t, err)
		tree(want, "a").Check(t, pack)
		game.Must(t, pack.Close())
	}
}

func TestBadIndexIsDroppedAndRebuilt(t *testing.T) {
	files := fixture.Tree{"Art.fores": game.Pack(t, tree("old", "a", "b"))}
	config := mount.Config{Packs: []string{"Art"}, Dirs: []string{game.Lay(t, t.TempDir(), files)}}
	index := func() []byte {
		mustOpen(t, config)
		return game.Snapshot(t, config.Dirs[0])[fores.IndexName]
	}
	stale := index()
	game.Lay(t, config.Dirs[0], fixture.Tree{"Art.patch.fores": game.Patch(t, files["Art.fores"], tree("new", "a"))})
	fresh := index()
	for name, bad := range map[string][]byte{"stale": stale, "damaged": game.Damaged(fresh, -1), "empty": nil} {
		game.Lay(t, config.Dirs[0], fixture.Tree{fores.IndexName: bad})
		mounted := mustOpen(t, config)
		tree("new", "a").Check(t, mounted)
		if mounted.Indexed() || !bytes.Equal(game.Snapshot(t, config.Dirs[0])[fores.IndexName], fresh) {
			t.Errorf("a %s index is used, or stays", name)
		}
	}
}

func TestIndexThatCannotBeWrittenHarmsNothing(t *testing.T) {
	dir := game.Lay(t, t.TempDir(), fixture.Tree{"Art.fores": game.Pack(t, tree("art", "a")), fores.IndexName + "/in the way": nil})
	tree("art", "a").Check(t, mustOpen(t, mount.Config{Packs: []string{"Art"}, Dirs: []string{dir}}))
}

func TestBackupIsRestoredBeforeEarlierFoldersCount(t *testing.T) {
	backup := game.Pack(t, tree("backup", "a"))
	shipped := game.Lay(t, t.TempDir(), fixture.Tree{"Art.fores": game.Pack(t, tree("shipped", "a"))})
	user := game.Lay(t, t.TempDir(), fixture.Tree{"Art.fores.fobackup": backup, "Art.patch.fores": game.Patch(t, backup, tree("patched", "a"))})
	config := mount.Config{Packs: []string{"Art"}, Dirs: []string{shipped, user}}

	engine, err := disk.Lock(user)
	game.Must(t, err)
	if _, err := mount.Open(config); !errors.Is(err, disk.ErrBusy) {
		t.Errorf("while the engine replaces the base: %v", err)
	}
	game.Must(t, engine.Close())
	tree("patched", "a").Check(t, mustOpen(t, config))
	if files := game.Snapshot(t, user); !bytes.Equal(files["Art.fores"], backup) || files["Art.fores.fobackup"] != nil {
		t.Error("the backup is not the base again")
	}

	game.Lay(t, user, fixture.Tree{"Art.fores.fobackup": game.Pack(t, tree("older", "a"))})
	tree("patched", "a").Check(t, mustOpen(t, config))
}

func TestBadConfigsAreRefused(t *testing.T) {
	root := game.Lay(t, t.TempDir(), fixture.Tree{"Art.fores": game.Pack(t, nil), "user/Art.fores": []byte("damaged")})
	user := filepath.Join(root, "user")
	for name, config := range map[string]mount.Config{
		"no folder":                {Packs: []string{"Art"}},
		"a missing pack":           {Packs: []string{"Art", "None"}, Dirs: []string{root}},
		"no embedded pack":         {Packs: []string{"Embedded"}, Dirs: []string{root}},
		"a name that leads out":    {Packs: []string{"../Art"}, Dirs: []string{user}},
		"damage over a sound base": {Packs: []string{"Art"}, Dirs: []string{root, user}},
	} {
		if _, err := mount.Open(config); err == nil {
			t.Errorf("%s is mounted", name)
		}
	}
}
