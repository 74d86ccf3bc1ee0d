package scan

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
	"pgregory.net/rapid"
)

func TestTreeListsEveryFileInPathOrder(t *testing.T) {
	scratch := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		root, err := os.MkdirTemp(scratch, "")
		game.Must(t, err)
		tree, prefix := fixture.DrawTree(t), rapid.SampledFrom([]string{"", "a/", filepath.Base(root) + "/"}).Draw(t, "prefix")
		files, err := Tree(context.Background(), game.Lay(t, root, tree), Options{Prefix: prefix})
		game.Must(t, err)
		var got, want []string
		for _, file := range files {
			got = append(got, file.Path)
		}
		for _, path := range slices.Sorted(maps.Keys(tree)) {
			want = append(want, prefix+path)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestGuardedGivesModes(t *testing.T) {
	root := game.Lay(t, t.TempDir(), fixture.Tree{"bin/game": nil, "read.me": nil, ".packer-state": nil})
	game.Must(t, os.Chmod(filepath.Join(root, "read.me"), 0o444))
	files, err := Guarded(context.Background(), root, Options{Modes: true})
	game.Must(t, err)
	if len(files) != 2 || ModeOf(files[0])&0o200 == 0 || ModeOf(files[1]) != 0o444 {
		t.Errorf("got %v", files)
	}
}
