package install_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
	"pgregory.net/rapid"
)

// A modelRelease is all that the model knows of a release.
type modelRelease struct {
	number   int
	editions map[string]int // of each file
	listing  []byte
}

// A modelProduct is one of two that share the player's folder.
type modelProduct struct {
	name, site string
	// names are those that its files can have. Some are the folders of others.
	names    []string
	releases []modelRelease
	// taken is the highest release that an update has gone far enough with to remember, and tried the highest that it may have.
	taken, tried int
	wantsExtra   bool
}

// A world is a studio and a player. The model is plain: a finished update leaves the
// release's files under the product's names, and all that the player wrote is somewhere.
type world struct {
	*rapid.T
	install  string
	products []*modelProduct
	// written has what the player has written and not overwritten since.
	written map[string]bool
	writes  int
}

func isExtra(name string) bool { return strings.Contains(name, "extra") }

// contentOf gives files that have much in common between editions and names, so that deltas come about.
func contentOf(t fixture.Failer, name string, edition int) []byte {
	tree := fixture.Tree{"bulk": fixture.Noise(byte(edition/3), 3000), "text": fmt.Appendln(fixture.Prose(1, 2000), edition)}
	switch filepath.Ext(name) {
	case fores.Ext:
		return game.Pack(t, tree)
	case ".zip":
		return zipOf(t, tree, 6)
	}
	return tree["text"][:len(tree["text"])*min(edition, 1)]
}

func isProgram(name string, edition int) bool { return filepath.Ext(name) == "" && edition%2 == 1 }

func (w *world) publish(p *modelProduct) {
	r := modelRelease{number: len(p.releases) + 1, editions: map[string]int{}}
	files, executable, optional := fixture.Tree{}, map[string]bool{}, map[string][]string{}
	for i, name := range p.names {
		edition := rapid.IntRange(-2, 4).Draw(w.T, name)
		if clashes := func(other string) bool { return strings.HasPrefix(name, other+"/") && files[other] != nil }; i > 0 && edition < 0 || slices.ContainsFunc(p.names, clashes) {
			continue
		}
		edition = max(edition, 0)
		r.editions[name], files[name], executable[name] = edition, contentOf(w, name, edition), isProgram(name, edition)
		if isExtra(name) {
			optional["extra"] = append(optional["extra"], name)
		}
	}
	summary, err := publishAs(w, p.site, withIndex(w, files, strings.TrimSuffix(p.names[0], fores.Ext)), func(pub *install.Publication) {
		pub.Product, pub.Executable, pub.Optional = p.name, executable, optional
	})
	if game.Must(w, err); summary.Number != r.number {
		w.Fatalf("release %d got the number %d", r.number, summary.Number)
	}
	r.listing, err = os.ReadFile(filepath.Join(p.site, "release.json"))
	game.Must(w, err)
	p.releases = append(p.releases, r)
}

var errStopped = errors.New("stopped")

func (w *world) update(p *modelProduct) {
	// A cache may still have any listing whose files the site keeps.
	r := p.releases[max(len(p.releases)-1-rapid.SampledFrom([]int{0, 0, 0, 1, 2}).Draw(w.T, "stale"), 0)]
	game.Lay(w, p.site, fixture.Tree{"release.json": r.listing})
	defer game.Lay(w, p.site, fixture.Tree{"release.json": p.releases[len(p.releases)-1].listing})

	stepsLeft, downloadsOnly := rapid.IntRange(-60, 40).Draw(w.T, "steps before a kill"), rapid.IntRange(0, 5).Draw(w.T, "download only") == 5
	wantsExtra, hasExtra := rapid.Bool().Draw(w.T, "extra"), slices.ContainsFunc(slices.Collect(maps.Keys(r.editions)), isExtra)
	before, isKilled := w.snapshot(), false
	_, err := updateWatched(context.Background(), install.Dirs{Install: w.install, Release: p.site}, func(string) error {
		if stepsLeft--; stepsLeft == 0 || isKilled {
			isKilled = true
			return errStopped
		}
		return nil
	}, func(o *install.Options) {
		if o.DownloadOnly = downloadsOnly; hasExtra && wantsExtra {
			o.With = []string{"extra"}
		} else if hasExtra {
			o.Without = []string{"extra"}
		}
	})
	switch {
	case errors.Is(err, install.ErrDowngrade) && r.number < p.tried:
		return
	case err == nil && r.number < p.taken:
		w.Fatalf("release %d of %s was taken after %d", r.number, p.name, p.taken)
	case err != nil && !isKilled:
		w.Fatalf("%v", err)
	}
	if p.tried = max(p.tried, r.number); downloadsOnly && !maps.EqualFunc(before, w.snapshot(), bytes.Equal) {
		w.Fatalf("a download has changed the game")
	}
	if err != nil {
		return
	}
	if p.taken, p.wantsExtra = r.number, wantsExtra; !downloadsOnly {
		w.checkHolds(p, r)
	}
}

func (w *world) snapshot() fixture.Tree {
	game.Must(w, os.MkdirAll(w.install, 0o777))
	return gameFiles(w, w.install)
}

func (w *world) checkHolds(p *modelProduct, r modelRelease) {
	files := w.snapshot()
	for _, name := range p.names {
		edition, isListed := r.editions[name]
		want := contentOf(w, name, edition)
		switch {
		case !isListed || isExtra(name) && !p.wantsExtra:
			if got, exists := files[name]; exists && !w.written[string(got)] {
				w.Fatalf("%s is left over", name)
			}
		case filepath.Ext(name) == fores.Ext:
			dir := game.Lay(w, filepath.Join(filepath.Dir(w.install), "expected"), fixture.Tree{name: want})
			if view(w.install, name) != view(dir, name) {
				w.Fatalf("%s is not that of release %d", name, r.number)
			}
		default:
			info, err := os.Stat(filepath.Join(w.install, name))
			if game.Must(w, err); !bytes.Equal(files[name], want) || runtime.GOOS != "windows" && info.Mode()&0o100 != 0 != isProgram(name, edition) {
				w.Fatalf("%s, with the mode %v, is not that of release %d", name, info.Mode(), r.number)
			}
		}
	}
	for name := range files {
		isKnown := func(p *modelProduct) bool {
			return slices.Contains(p.names, strings.Replace(name, fores.PatchExt, fores.Ext, 1))
		}
		if name != fores.IndexName && !w.written[string(files[name])] && !slices.ContainsFunc(w.products, isKnown) {
			w.Fatalf("%s is nobody's", name)
		}
	}
}

// play writes a file of the player's own, or adds to one of the game's.
func (w *world) play(p *modelProduct) {
	name := rapid.SampledFrom(append([]string{"saves/1", fores.PatchPath(p.names[0])}, p.names...)).Draw(w.T, "name")
	path := filepath.Join(w.install, name)
	old, _ := os.ReadFile(path)
	w.writes++
	data := fmt.Appendf(nil, "the player's %d", w.writes)
	if rapid.Bool().Draw(w.T, "appends") {
		data = append(old[:len(old):len(old)], data...)
	}
	// As an editor does, it saves a new file under the name. A file or a folder may be in the way.
	temp := filepath.Join(filepath.Dir(w.install), "saved")
	if os.MkdirAll(filepath.Dir(path), 0o777) == nil && os.WriteFile(temp, data, 0o666) == nil && os.Rename(temp, path) == nil {
		delete(w.written, string(old))
		w.written[string(data)] = true
	}
}

func (w *world) checkNothingIsLost() {
	game.Must(w, os.MkdirAll(w.install, 0o777))
	lost := maps.Clone(w.written)
	for name, data := range game.Snapshot(w, w.install) {
		if !strings.Contains(name, ".staging/") {
			delete(lost, string(data))
		}
	}
	for data := range lost {
		w.Fatalf("%q is gone", data[max(len(data)-16, 0):])
	}
}

func TestAnyHistoryOfTwoProducts(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		root := outer.TempDir()
		defer os.RemoveAll(root)
		w := &world{T: t, install: filepath.Join(root, "player"), written: map[string]bool{}, products: []*modelProduct{
			{name: "game", names: []string{"Art.fores", "Mod.zip", "bin", "bin/game", "data/deep/a.txt", "data/extra.zip"}},
			{name: "dlc", names: []string{"Winter.fores", "data/deep/b.txt", "data/extra.fores"}},
		}}
		for _, p := range w.products {
			p.site = filepath.Join(root, p.name)
			w.publish(p)
		}
		actions := []func(*modelProduct){w.update, w.update, w.publish, w.play}
		for range rapid.IntRange(4, 16).Draw(t, "events") {
			actions[rapid.IntRange(0, len(actions)-1).Draw(t, "action")](w.products[rapid.IntRange(0, 2).Draw(t, "product")/2])
			w.checkNothingIsLost()
		}
		// Each product's update must leave the other's files alone.
		for _, p := range w.products {
			latest := p.releases[len(p.releases)-1]
			_, err := updateWatched(context.Background(), install.Dirs{Install: w.install, Release: p.site}, unwatched, func(o *install.Options) {
				if slices.ContainsFunc(slices.Collect(maps.Keys(latest.editions)), isExtra) {
					o.With, p.wantsExtra = []string{"extra"}, true
				}
			})
			game.Must(t, err)
		}
		for _, p := range w.products {
			w.checkHolds(p, p.releases[len(p.releases)-1])
		}
		if w.checkNothingIsLost(); w.writes == 0 && keptFiles(t, w.install) != nil || leftovers(t, w.install) != nil {
			t.Fatalf("kept %q, and left %q", slices.Sorted(maps.Keys(keptFiles(t, w.install))), leftovers(t, w.install))
		}
	})
}
