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
