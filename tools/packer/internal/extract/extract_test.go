package extract

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

func TestFailedMoveTakesTheOthersBack(t *testing.T) {
	before := fixture.Tree{"a": []byte("old"), "d/b": []byte("old"), "z": []byte("old")}
	dir := game.Lay(t, t.TempDir(), before)
	root, err := os.OpenRoot(dir)
	game.Must(t, err)
	defer root.Close()
	staged := fixture.Tree{"a": nil, "d/b": nil, "d/new": nil, "new/c": nil}
	var entries []archive.Entry
	for _, file := range game.Merged(staged, fixture.Tree{"d/z/never staged": nil}).Files() {
		entries = append(entries, archive.Entry{File: file})
	}
	tree, err := newTree(entries)
	game.Must(t, err)
	moves, err := planMoves(root, tree, true)
	game.Must(t, err)
	game.Lay(t, filepath.Join(dir, "staged"), staged)
	if err := commit(root, "staged", moves); err == nil || !strings.Contains(err.Error(), "nothing was changed") {
		t.Error(err)
	}
	game.Must(t, root.RemoveAll("staged"))
	before.Check(t, root.FS())
}

func TestReadOnlyFolderAndModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no modes")
	}
	before := fixture.Tree{"private": []byte("old"), "locked/b": []byte("old")}
	dir := game.Lay(t, t.TempDir(), before)
	game.Must(t, os.Chmod(filepath.Join(dir, "private"), 0o600))
	entries := []archive.Entry{{File: formats.FromBytes("private", []byte("new"))}, {File: formats.FromBytes("locked/b", []byte("new"))}}
	if os.Geteuid() != 0 { // root can write to a read-only folder
		game.Must(t, os.Chmod(filepath.Join(dir, "locked"), 0o555))
		if err := To(t.Context(), dir, entries, Options{Overwrite: true}); !errors.Is(err, fs.ErrPermission) {
			t.Error(err)
		}
		game.Must(t, os.Chmod(filepath.Join(dir, "locked"), 0o755))
		before.Check(t, os.DirFS(dir))
	}
	game.Must(t, To(t.Context(), dir, entries, Options{Overwrite: true}))
	fixture.Tree{"private": []byte("new"), "locked/b": []byte("new")}.Check(t, os.DirFS(dir))
	if info, err := os.Stat(filepath.Join(dir, "private")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}
}

func TestHostilePathsWriteNothing(t *testing.T) {
	cases := map[string][]string{
		"not safe to write": {"../up", "a/../../up", "/absolute", "C:/drive", `..\up`, `\\host\share`, "", ".", "a//b", "nul\x00", strings.Repeat("a/", 1_000_000) + "a"},
		// What a file system that ignores case makes of "Fine" beside "fine".
		"one name to this file system": {"fine"},
		"both a file and a folder":     {"fine/below"},
	}
	if runtime.GOOS == "windows" {
		cases["not safe to write"] = append(cases["not safe to write"], "CON", "a/nul", "COM1", "C:relative", "a:stream")
		cases["one name to this file system"] = append(cases["one name to this file system"], "FINE")
	}
	for want, paths := range cases {
		for _, path := range paths {
			parent := t.TempDir()
			entries := []archive.Entry{{File: formats.FromBytes("fine", nil)}, {File: formats.FromBytes(path, []byte("x"))}}
			err := To(t.Context(), filepath.Join(parent, "new", "out"), entries, Options{Overwrite: true})
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.40q: got %.300v, want %q", path, err, want)
			}
			if left, _ := os.ReadDir(parent); len(left) > 0 {
				t.Errorf("%.40q left %v behind", path, left)
			}
		}
	}
}
