package gamedir

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

// If the base were opened first, this update would leave its old bytes without
// their patch: a release older than both.
func TestReplacementBetweenTheTwoOpens(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open patch cannot be removed")
	}
	release := func(content string) fixture.Tree { return fixture.Tree{"a": []byte(content)} }
	first := game.Pack(t, release("first"))
	dir := game.Lay(t, t.TempDir(), fixture.Tree{"base": first, "patch": game.Patch(t, first, release("second")), "new": game.Pack(t, release("third"))})
	base, patch := filepath.Join(dir, "base"), filepath.Join(dir, "patch")
	pair, err := findPair(func() (*File, error) {
		game.Must(t, os.Rename(filepath.Join(dir, "new"), base))
		game.Must(t, os.Remove(patch))
		return Open(base)
	}, patch)
	game.Must(t, err)
	defer pair.Close()
	if release("third").Check(t, pair); pair.PatchFile == nil {
		t.Error("the patch was not opened before the base")
	}
}

func TestBaseWhoseNameIsTooLongForAPatch(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has another error for this")
	}
	name := strings.Repeat("n", 249) + fores.Ext
	base := filepath.Join(game.Lay(t, t.TempDir(), fixture.Tree{name: game.Pack(t, nil)}), name)
	pair, err := OpenPair(base, fores.PatchPath(base))
	game.Must(t, err)
	game.Must(t, pair.Close())
}
