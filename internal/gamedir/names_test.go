package gamedir

import (
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

func TestNamesOfNewPacks(t *testing.T) {
	for _, name := range []string{"Art", "Art/Tiles", "Art.v2", "Звуки", "release.json.old", "console"} {
		game.Must(t, CheckPackName(name))
	}
	for _, name := range []string{"", ".", "A..b", "../A", "/A", "A/", `Art\Tiles`, "C:A", "A.patch", "A.PATCH", "\xff", "con .a", "a?b", "NUL", "a /b", "a\tb", ".packer-a"} {
		if CheckPackName(name) == nil {
			t.Errorf("%q passes", name)
		}
	}
	for path, want := range map[string]string{"out/ART.FORES": `only as "ART.fores"`, "out/A..b.fores": "updater stops", "A.patch.fores": "the patch of"} {
		if _, err := PackName(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestInstalledOpensWhatTheEngineLoadsAndNothingOutside(t *testing.T) {
	pack := game.Pack(t, nil)
	open := Installed([]string{game.Lay(t, t.TempDir(), fixture.Tree{"game/A..b.fores": pack, "Outside.fores": pack}) + "/game"})
	pair, err := open("A..b")
	game.Must(t, err)
	game.Must(t, pair.Close())
	if _, err := open("../Outside"); err == nil {
		t.Error("a name leads out of the folder")
	}
}
