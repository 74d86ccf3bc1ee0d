//go:build bazel

package bazel

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRules(t *testing.T) {
	t.Parallel()
	w := newPrebuiltWorkspace(t, defaultVersion(t))
	w.runScripts("rules")
	w.runScripts("large")

	if needed := w.bazel("aquery", "deps(//:smallest)"); strings.Contains(needed, "Mnemonic: Go") || !strings.Contains(needed, "Mnemonic: AssetPack") {
		t.Errorf("a pack should need its own actions and none for Go, but needs:\n%s", needed)
	}
}

func TestRulesOnBazel9(t *testing.T) {
	t.Parallel()
	w := newPrebuiltWorkspace(t, newestVersion)
	w.runScripts("rules")
	w.runScripts("remote_execution", "EXECUTOR="+startRemoteExecutor(t))
}

// TestGames round-trips each folder in $RULES_PAK_GAMES, in every format.
func TestGames(t *testing.T) {
	root := os.Getenv("RULES_PAK_GAMES")
	if root == "" {
		t.Skip("opt in by setting RULES_PAK_GAMES to a folder of unpacked games")
	}
	games, err := os.ReadDir(root)
	check(t, err)
	for _, game := range games {
		if game.Type().IsRegular() {
			continue
		}
		t.Run(game.Name(), func(t *testing.T) {
			newPrebuiltWorkspace(t, defaultVersion(t)).runScripts("games", "GAME="+filepath.Join(root, game.Name()))
		})
	}
}
