package mount_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/mount"
	"github.com/rules-pak/rules_pak/formats/zip"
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
		Packs: []string{"Early", "Embedded", "Core", "Art"}, Embedded: game.Read(t, game.Pack(t, embedded)), WriteIndex: true,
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
	config := mount.Config{Packs: []string{"Core", "Art"}, WriteIndex: true}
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
	config := mount.Config{Packs: []string{"Art"}, Dirs: []string{game.Lay(t, t.TempDir(), files)}, WriteIndex: true}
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
	tree("art", "a").Check(t, mustOpen(t, mount.Config{Packs: []string{"Art"}, Dirs: []string{dir}, WriteIndex: true}))
}

func TestBackupIsReadBeforeEarlierFoldersCount(t *testing.T) {
	backup := game.Pack(t, tree("backup", "a"))
	shipped := game.Lay(t, t.TempDir(), fixture.Tree{"Art.fores": game.Pack(t, tree("shipped", "a"))})
	user := game.Lay(t, t.TempDir(), fixture.Tree{"Art.fores.fobackup": backup, "Art.patch.fores": game.Patch(t, backup, tree("patched", "a"))})
	config := mount.Config{Packs: []string{"Art"}, Dirs: []string{shipped, user}}

	tree("patched", "a").Check(t, mustOpen(t, config))

	game.Lay(t, user, fixture.Tree{"Art.fores": backup, "Art.fores.fobackup": game.Pack(t, tree("older", "a"))})
	tree("patched", "a").Check(t, mustOpen(t, config))
}

func TestMountingChangesNoFile(t *testing.T) {
	pack := game.Pack(t, tree("art", "a"))
	for _, files := range []fixture.Tree{
		{"Art.fores": pack},
		{"Art.fores": pack, fores.IndexName: []byte("damaged")},
		{"Art.fores.fobackup": pack},
	} {
		dir := game.Lay(t, t.TempDir(), files)
		tree("art", "a").Check(t, mustOpen(t, mount.Config{Packs: []string{"Art"}, Dirs: []string{dir}}))
		files.Check(t, os.DirFS(dir))
	}
}

func TestPackInAFolder(t *testing.T) {
	base := game.Pack(t, tree("old", "a"))
	config := mount.Config{Packs: []string{"Art", "Art/Tiles"}, WriteIndex: true, Dirs: []string{
		game.Lay(t, t.TempDir(), fixture.Tree{"Art.fores": game.Pack(t, tree("art", "a", "b")), "Art/Tiles.fores": base}),
		game.Lay(t, t.TempDir(), fixture.Tree{"Art/Tiles.patch.fores": game.Patch(t, base, tree("tiles", "a"))}),
	}}
	mustOpen(t, config)
	mounted := mustOpen(t, config)
	if game.Merged(tree("art", "b"), tree("tiles", "a")).Check(t, mounted); !mounted.Indexed() {
		t.Error("the index is not used")
	}
}

func zipOf(t testing.TB, files fixture.Tree) []byte {
	t.Helper()
	var out formats.Buffer
	_, err := zip.Write(t.Context(), &out, files.Files(), zip.Options{Level: 6, MinGain: 5})
	game.Must(t, err)
	return out.Bytes()
}

func TestZIPsMountInOrderBesideOtherPacks(t *testing.T) {
	trees := map[string]fixture.Tree{
		"Embedded":  tree("embedded", "a", "b", "d/embedded"),
		"Core":      tree("core", "b", "c", "d/core"),
		"Mod.zip":   tree("mod", "a", "c", "e", "d/mod"),
		"Game.love": tree("game", "b", "e"),
		"Art.zip":   tree("a .fores with such a name", "c", "e"),
	}
	builtIn := zipOf(t, trees["Embedded"])
	embedded, err := zip.NewReader(bytes.NewReader(builtIn), int64(len(builtIn)), zip.ReadOptions{})
	game.Must(t, err)
	dir := game.Lay(t, t.TempDir(), fixture.Tree{
		"Core.fores": game.Pack(t, trees["Core"]), "Art.zip.fores": game.Pack(t, trees["Art.zip"]),
		"Game.love": zipOf(t, trees["Game.love"]), "game.apk": game.APK(t, fixture.Tree{"assets/Mod.zip": zipOf(t, trees["Mod.zip"])}),
	})
	for order, indexed := range map[string]bool{
		"Embedded Core Art.zip Mod.zip":   true,
		"Mod.zip Art.zip Core":            true,
		"Core Mod.zip Art.zip":            false,
		"Core Game.love Embedded Mod.zip": false,
	} {
		config := mount.Config{Packs: strings.Fields(order), Dirs: []string{dir + "/game.apk!/assets", dir}, Embedded: embedded, WriteIndex: true}
		want := fixture.Tree{}
		for _, name := range config.Packs {
			want = game.Merged(want, trees[name])
		}
		want.Check(t, mustOpen(t, config))
		mounted := mustOpen(t, config)
		if want.Check(t, mounted); mounted.Indexed() != indexed {
			t.Errorf("%s: Indexed() = %v", order, !indexed)
		}
		game.Must(t, fstest.TestFS(mounted, "a", "d/mod"))
	}
}

func TestLooseFolderWinsOverThePacks(t *testing.T) {
	dir := game.Lay(t, t.TempDir(), fixture.Tree{"Art.fores": game.Pack(t, tree("packed", "ui/a", "ui/b", "c")), "secret": nil})
	loose := filepath.Join(dir, "edits")
	mounted := mustOpen(t, mount.Config{Packs: []string{"Art"}, Dirs: []string{dir}, Loose: loose})
	tree("packed", "ui/a", "ui/b", "c").Check(t, mounted)

	// Case counts, as it will once the files are packed.
	edits := tree("edited", "ui/a", "new/d", "C")
	game.Lay(t, loose, edits)
	game.Merged(tree("packed", "ui/b", "c"), edits).Check(t, mounted)
	game.Must(t, fstest.TestFS(mounted, "ui/a", "ui/b", "new/d"))
	var listed []string
	for pack, resource := range mounted.All() {
		data, err := resource.ReadAll(nil)
		game.Must(t, err)
		listed = append(listed, pack+":"+resource.Path+"="+string(data))
	}
	if !slices.Equal(listed, []string{":C=edited", ":new/d=edited", ":ui/a=edited", "Art:c=packed", "Art:ui/b=packed"}) {
		t.Errorf("All() = %q", listed)
	}
	if _, err := mounted.ReadFile("../secret"); err == nil {
		t.Error("a request leaves the folder")
	}
}

func TestBadConfigsAreRefused(t *testing.T) {
	root := game.Lay(t, t.TempDir(), fixture.Tree{
		"Art.fores": game.Pack(t, nil), "user/Art.fores": []byte("damaged"), "UI.vfs": game.VFS(t, nil),
		"Mod.zip": zipOf(t, nil), "Old.zip": game.APK(t, tree("", "\xa4")),
	})
	user := filepath.Join(root, "user")
	for want, config := range map[string]mount.Config{
		"Config.Dirs is empty":   {Packs: []string{"Art"}},
		"None.fores is in none":  {Packs: []string{"Art", "None"}, Dirs: []string{root}},
		"None.zip is in none":    {Packs: []string{"None.zip"}, Dirs: []string{root}},
		"without its extension":  {Packs: []string{"Art.fores"}, Dirs: []string{root}},
		"a ZIP with it":          {Packs: []string{"Mod"}, Dirs: []string{root}},
		"OpenVFS":                {Packs: []string{"UI.vfs"}, Dirs: []string{root}},
		"--encoding":             {Packs: []string{"Old.zip"}, Dirs: []string{root}},
		"Config.Embedded must":   {Packs: []string{"Embedded"}, Dirs: []string{root}, Embedded: (*fores.Reader)(nil)},
		"Config.Loose must":      {Dirs: []string{root}, Loose: filepath.Join(root, "Mod.zip")},
		`the pack name "../Art"`: {Packs: []string{"../Art"}, Dirs: []string{user}},
		"damaged":                {Packs: []string{"Art"}, Dirs: []string{root, user}},
	} {
		if _, err := mount.Open(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
