package mount_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rules-pak/rules_pak/formats/mount"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

// openVFS mounts Textures.vfs, with the given paths in it and files beside it.
func openVFS(t *testing.T, beside fixture.Tree, packed ...string) (*mount.VFS, string) {
	t.Helper()
	dir := game.Lay(t, t.TempDir(), game.Merged(beside, fixture.Tree{"Textures.vfs": game.VFS(t, tree("packed", packed...))}))
	mounted, err := mount.OpenVFS(filepath.Join(dir, "Textures.vfs"))
	game.Must(t, err)
	t.Cleanup(func() { game.Must(t, mounted.Close()) })
	return mounted, dir
}

func checkLookups(t *testing.T, mounted *mount.VFS, want map[string]string) {
	t.Helper()
	for path, want := range want {
		var got []byte
		file, err := mounted.Lookup(path)
		if err == nil {
			reader, err := file.Source.Open()
			game.Must(t, err)
			got, _ = io.ReadAll(reader)
			game.Must(t, reader.Close())
		}
		if string(got) != want || err != nil && !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %q (%v), want %q", path, got, err, want)
		}
	}
}

func TestLooseFilesWinInAnyCase(t *testing.T) {
	mounted, _ := openVFS(t, tree("loose", "textures/ui/A.TEX", "textures/ui/mod.tex", "textures/Mod/x"), "UI/a.tex", "UI/b.tex", "sky.tex")
	checkLookups(t, mounted, map[string]string{
		"UI/a.tex": "loose", `Ui\A.tex`: "loose", "mod/X": "loose", `ui\B.tex`: "packed", "sky.tex": "packed", "ui": "", "ui/c.tex": "", "": "",
	})
	game.Merged(tree("loose", "UI/A.TEX", "UI/mod.tex", "Mod/x"), tree("packed", "UI/b.tex", "sky.tex")).Check(t, mounted)
	game.Must(t, fstest.TestFS(mounted, "UI/mod.tex", "sky.tex"))
}

func TestArchiveWithoutLooseFolder(t *testing.T) {
	for _, beside := range []fixture.Tree{nil, tree("a file", "Textures")} {
		mounted, _ := openVFS(t, beside, "ui/a.tex")
		game.Must(t, fstest.TestFS(mounted, "ui/a.tex"))
	}
	apk := game.APK(t, fixture.Tree{"assets/UI.vfs": game.VFS(t, tree("packed", "a"))})
	mounted, err := mount.OpenVFS(filepath.Join(game.Lay(t, t.TempDir(), fixture.Tree{"game.apk": apk}), "game.apk!/assets/UI.vfs"))
	game.Must(t, err)
	defer mounted.Close()
	tree("packed", "a").Check(t, mounted)
}

func TestFileWinsOverFolder(t *testing.T) {
	mounted, _ := openVFS(t, tree("loose", "Textures/a", "Textures/b/x"), "a/x", "b")
	checkLookups(t, mounted, map[string]string{"a": "loose", "a/x": "packed", "b": "packed", "b/x": "loose"})
	game.Must(t, fstest.TestFS(mounted, "a", "b"))
}

func TestLooseFilesComeAndGo(t *testing.T) {
	mounted, dir := openVFS(t, nil, "a", "b")
	loose := filepath.Join(dir, "Textures")
	checkLookups(t, mounted, map[string]string{"a": "packed"})
	game.Lay(t, loose, tree("loose", "A"))
	checkLookups(t, mounted, map[string]string{"a": "loose", "b": "packed"})
	// The listing of a folder as old as this is kept.
	game.Must(t, os.Chtimes(loose, time.Time{}, time.Now().Add(-time.Hour)))
	checkLookups(t, mounted, map[string]string{"b": "packed"})
	game.Lay(t, loose, tree("loose", "B"))
	game.Must(t, os.Remove(filepath.Join(loose, "A")))
	checkLookups(t, mounted, map[string]string{"a": "packed", "b": "loose"})
}

func TestAllSpellingsOfAFolderCount(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs a file system that tells cases apart")
	}
	mounted, _ := openVFS(t, game.Merged(tree("upper", "Textures/UI/a", "Textures/UI/B"), tree("lower", "Textures/ui/a", "Textures/UI/b", "Textures/ui/c")))
	checkLookups(t, mounted, map[string]string{"ui/a": "upper", "UI/b": "upper", "UI/c": "lower"})
	game.Merged(tree("upper", "UI/a", "UI/B"), tree("lower", "UI/c")).Check(t, mounted)
}

func TestRequestsStayInTheLooseFolder(t *testing.T) {
	mounted, dir := openVFS(t, game.Merged(tree("secret", "secret", "Other/secret"), tree("loose", "Textures/ui/a")), "link")
	if runtime.GOOS != "windows" { // where links need a privilege
		for link, to := range map[string]string{"link": "../secret", "folder": "../Other", "absolute": filepath.Join(dir, "secret"), "loop": "loop", "inside": "ui/a"} {
			game.Must(t, os.Symlink(to, filepath.Join(dir, "Textures", link)))
		}
		game.Merged(tree("loose", "ui/a", "inside"), tree("packed", "link")).Check(t, mounted)
	}
	for _, path := range []string{"../secret", `..\secret`, "ui/../../secret", "/secret", filepath.Join(dir, "secret"), "folder/secret", "absolute", "loop", "NUL", "ui/a:stream"} {
		checkLookups(t, mounted, map[string]string{path: ""})
		if content, err := fs.ReadFile(mounted, path); err == nil {
			t.Errorf("%s gives %q", path, content)
		}
	}
}

func TestArchiveWithoutANameHasNoLooseFolder(t *testing.T) {
	for _, name := range []string{".vfs", "..vfs", "...vfs"} {
		dir := game.Lay(t, t.TempDir(), game.Merged(tree("secret", "a", "data/a"), fixture.Tree{"data/" + name: game.VFS(t, tree("packed", "a"))}))
		mounted, err := mount.OpenVFS(filepath.Join(dir, "data", name))
		game.Must(t, err)
		tree("packed", "a").Check(t, mounted)
		game.Must(t, mounted.Close())
	}
}
