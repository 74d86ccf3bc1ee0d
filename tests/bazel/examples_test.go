//go:build bazel

package bazel

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// testedElsewhere are the examples that a guide or another test builds.
var testedElsewhere = []string{"pipeline"}

// TestExamples builds a copy of each example, and does what its README says.
func TestExamples(t *testing.T) {
	checks := map[string]func(*testing.T, *workspace){
		"fonline_game":   checkFOnlineGame,
		"love_game":      checkLoveGame,
		"monorepo":       checkMonorepo,
		"pathologic_mod": checkPathologicMod,
	}
	modules, err := filepath.Glob(filepath.Join(checkout, "examples/*/MODULE.bazel"))
	check(t, err)
	for _, module := range modules {
		if name := filepath.Base(filepath.Dir(module)); checks[name] == nil && !slices.Contains(testedElsewhere, name) {
			t.Errorf("nothing checks the example %s", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(checks)) {
		t.Run(name, func(t *testing.T) {
			w := emptySourceWorkspace(t)
			output(t, command(filepath.Join(checkout, "examples", name), "sh", "-ec",
				`git ls-files -z | xargs -0 cp --parents -t "$0"; sed -i "s|path = \"../..\"|path = \"$1\"|" "$0/MODULE.bazel"`, w.dir, checkout))
			w.bazel("build", "//...")
			checks[name](t, w)
		})
	}
}

// TestCacheGuard looks for the flag of saved_during_build.txtar wherever people copy their settings from.
func TestCacheGuard(t *testing.T) {
	modules, err := filepath.Glob(filepath.Join(checkout, "examples/*/MODULE.bazel"))
	check(t, err)
	paths := []string{filepath.Join(checkout, ".bazelrc"), filepath.Join(checkout, "docs/remote.md")}
	for _, module := range modules {
		paths = append(paths, filepath.Join(filepath.Dir(module), ".bazelrc"))
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		check(t, err)
		if !strings.Contains(string(text), "\nbuild --experimental_guard_against_concurrent_changes\n") {
			t.Errorf("%s lets a file that is saved during a build into the cache", path)
		}
	}
}

func wantListing(t *testing.T, archive, want string) {
	t.Helper()
	if got := strings.Join(strings.Fields(output(t, command(".", packer, "list", archive))), " "); got != want {
		t.Errorf("%s holds %q, want %q", archive, got, want)
	}
}

func checkPathologicMod(t *testing.T, w *workspace) {
	w.bazel("test", "//...")
	game := t.TempDir()
	w.bazel("run", "//:install", "--", game)
	wantListing(t, filepath.Join(game, "Video.vfs"), "bell.mot")
}

func checkMonorepo(t *testing.T, w *workspace) {
	w.bazel("run", "//:gazelle", "--", "-mode=diff")
	game := filepath.Join(w.bazel("info", "bazel-bin"), "game")
	wantListing(t, filepath.Join(game, "client/Art.fores"), "icons/coin.svg icons/key.svg props/barrel.svg wall.svg")
	wantListing(t, filepath.Join(game, "client/Data.fores"), "items/rope.json items/torch.json rules/movement.txt")
	wantListing(t, filepath.Join(game, "server/Data.fores"), "items/rope.json items/torch.json rules/loot.secret.txt rules/movement.txt")
}

func checkFOnlineGame(t *testing.T, w *workspace) {
	bin, game := w.bazel("info", "bazel-bin"), t.TempDir()
	output(t, command(w.dir, "cp", "-R", "--no-preserve=mode", "shipped/1/.", "shipped/2/.", filepath.Join(bin, "release3")+"/.", game))
	for _, pack := range []string{"Art", "Maps", "Quests", "Texts"} {
		output(t, command(w.dir, packer, "diff", filepath.Join(game, pack+".fores"), strings.ToLower(pack)))
	}
	output(t, command(game, packer, "verify", "Resources.foindex"))
	files, err := os.ReadDir(filepath.Join(bin, "release3"))
	check(t, err)
	var names []string
	for _, file := range files {
		names = append(names, file.Name())
	}
	if got, want := strings.Join(names, " "), "Maps.patch.fores Quests.fores Resources.foindex Texts.patch.fores"; got != want {
		t.Errorf("release 3 has %q, want %q", got, want)
	}
}
