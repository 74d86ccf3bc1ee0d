package install_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
	"github.com/rules-pak/rules_pak/internal/site"
)

func TestSiteIsFlatAndItsFilesNeverChange(t *testing.T) {
	dir, p := filepath.Join(t.TempDir(), "site"), newPlayer(t)
	var listings [][]byte
	for n := 1; n <= 5; n++ {
		siteOf(t, dir, fixture.Tree{"deep/er/Art.fores": game.Pack(t, version(10*n)), "empty": nil})
		if n == 1 {
			siteOf(t, dir, text("beta", "2"), to("beta"))
		}
		files := game.Snapshot(t, dir)
		listings = append(listings, files["release.json"])
		for name, data := range files {
			if name != site.BlobOf(data).Name() && name != "release.json" && name != "beta.json" || len(data) == 0 {
				t.Errorf("the site has %s, with %d bytes", name, len(data))
			}
		}
	}
	// The last three releases of each channel are whole.
	for i, listing := range listings {
		game.Lay(t, dir, fixture.Tree{"release.json": listing})
		if _, err := p.update(dir); (err == nil) != (i >= 2) || err != nil && !errors.Is(err, install.ErrUnavailable) {
			t.Errorf("listing %d of 5: %v", i+1, err)
		}
	}
	p.takes(dir, on("beta"))
	p.holds(text("beta", "2"))
	if entries, _ := os.ReadDir(filepath.Dir(dir)); len(entries) != 1 {
		t.Errorf("beside the site lie %v", entries)
	}
}

func TestBadPublicationsChangeNothing(t *testing.T) {
	pack, zip := game.Pack(t, version(1)), zipOf(t, version(1), 6)
	good := fixture.Tree{"Art.fores": pack, "lang/de.data": zip, "readme": {1}}
	dir := newSite(t, good, 4)
	before := game.Snapshot(t, dir)
	plus := func(name string, data []byte) fixture.Tree { return game.Merged(good, fixture.Tree{name: data}) }
	same := func(*install.Publication) {}
	tests := map[string]struct {
		files  fixture.Tree
		change func(*install.Publication)
	}{
		`pass --drop "lang/de.data"`:  {fixture.Tree{"Art.fores": pack}, func(p *install.Publication) { p.DropAny = false }},
		"is still there":              {good, func(p *install.Publication) { p.Drop = []string{"Art.fores"} }},
		`of "game", and not of "dlc"`: {good, named("dlc")},
		"name of a channel":           {good, to("../beta")},
		"4 is not above 4":            {good, func(p *install.Publication) { p.Number = 4 }},
		"can be in only one":          {good, func(p *install.Publication) { p.Optional = map[string][]string{"a": {"readme"}, "b": {"readme"}} }},
		"a previous release":          {good, func(p *install.Publication) { p.Previous = []string{filepath.Join(dir, "mistyped")} }},
		"is a patch":                  {plus("Art.patch.fores", game.Patch(t, pack, version(2))), same},
		"Cut.zip":                     {plus("Cut.zip", zip[:100]), same},
		"Bad.fores: 2 problems":       {plus("Bad.fores", game.Damaged(pack, 100)), same},
		"Git LFS pointer":             {plus("logo.png", []byte("version https://git-lfs.github.com/spec/v1\n")), same},
		"listing of a site":           {plus("old/release.json", before["release.json"]), same},
		"cannot both exist":           {good, func(p *install.Publication) { p.Files["README"] = p.Files["readme"] }},
		"Windows cannot store":        {good, func(p *install.Publication) { p.Files["a?b"] = p.Files["readme"] }},
	}
	for message, test := range tests {
		_, err := publishAs(t, dir, test.files, test.change)
		wantError(t, err, message)
		before.Check(t, os.DirFS(dir))
	}
	fresh := filepath.Join(t.TempDir(), "site")
	_, err := publishAs(t, fresh, good, named(""))
	if wantError(t, err, "pass --product"); disk.Exists(fresh) {
		t.Error("an empty site is left")
	}

	summary, err := publishAs(t, dir, fixture.Tree{"Art.fores": pack, "new": nil}, func(p *install.Publication) {
		p.Product, p.DropAny, p.Drop = "", false, []string{"lang/de.data"}
	})
	if got := fmt.Sprint(summary.Product, summary.Number, summary.Added, summary.Dropped); err != nil || got != "game5 [new] [lang/de.data readme]" {
		t.Errorf("%v: %s", err, got)
	}
}

func TestSitesInsideTheFolderAreNotPublished(t *testing.T) {
	dir := lay(t, text("game", "1"))
	for _, p := range []struct{ site, previous string }{{"site1", "site1"}, {"site1", "site1"}, {"site2", "site1"}} {
		files, err := install.FilesIn(dir)
		game.Must(t, err)
		summary, err := install.Publish(t.Context(), filepath.Join(dir, p.site), install.Publication{Files: files, Product: "game", Previous: []string{filepath.Join(dir, p.previous)}}, formats.Work{})
		if err != nil || summary.Files != 1 {
			t.Errorf("%v: %+v", err, summary)
		}
	}
}

func TestStoppedPublicationLeavesTheSiteAsItWas(t *testing.T) {
	dir := newSite(t, archivesOf(t, version(1)), 1)
	before := game.Snapshot(t, dir)
	files, err := install.FilesIn(lay(t, archivesOf(t, version(2))))
	game.Must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	_, err = install.Publish(ctx, dir, install.Publication{Files: files}, formats.Work{Threads: 1, Progress: func(int64) {
		before.Check(t, os.DirFS(dir)) // which is what a kill would leave
		stop()
	}})
	if before.Check(t, os.DirFS(dir)); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestPublishingMendsADamagedSite(t *testing.T) {
	release := archivesOf(t, version(1))
	dir := newSite(t, release, 1)
	game.Lay(t, dir, fixture.Tree{site.BlobOf(release["UI.vfs"]).Name(): game.Damaged(release["UI.vfs"], -1)})
	publish(t, dir, release, 2)
	if name := site.BlobOf(release["UI.vfs"]).Name(); site.BlobOf(game.Snapshot(t, dir)[name]).Name() != name {
		t.Error("the damage stays")
	}
}

// cost updates a player from one release to the next, and returns the bytes that the host sends.
func cost(t *testing.T, old, next fixture.Tree) int {
	t.Helper()
	h, dir := serve(t, newSite(t, old, 1)), t.TempDir()
	h.mustUpdate(t, dir)
	h.dir = newSite(t, next, 0, h.url)
	h.mustUpdate(t, dir)
	if checkInstalled(t, dir, next); keptFiles(t, dir) != nil {
		t.Error("files of a release are kept")
	}
	return h.sent
}

func TestWhatMovesCostsLittle(t *testing.T) {
	a, b, moved := fixture.Tree{"a": fixture.Noise(1, 300_000)}, fixture.Tree{"b": fixture.Noise(2, 300_000)}, fixture.Tree{}
	for i := range 20 {
		moved[fmt.Sprint("m/", i)] = append(fixture.Noise(byte(10+i), 20_000), fixture.Prose(byte(i), 20_000)...)
	}
	edited := game.Merged(moved, fixture.Tree{"m/3": game.Damaged(moved["m/3"], 5000)})
	zip := func(trees ...fixture.Tree) []byte { return zipOf(t, game.Merged(trees...), 6) }
	pack := func(trees ...fixture.Tree) []byte { return game.Pack(t, game.Merged(trees...)) }
	for name, test := range map[string][2]fixture.Tree{
		"to another ZIP":         {{"A.zip": zip(a, moved), "B.zip": zip(b)}, {"A.zip": zip(a), "B.zip": zip(b, moved)}},
		"and is edited":          {{"A.zip": zip(a, moved), "B.zip": zip(b)}, {"A.zip": zip(a), "B.zip": zip(b, edited)}},
		"to another level":       {{"A.zip": zip(a, moved), "B.zip": zipOf(t, b, 1)}, {"A.zip": zip(a), "B.zip": zipOf(t, game.Merged(b, moved), 1)}},
		"to another pack":        {{"A.fores": pack(a, moved), "B.fores": pack(b)}, {"A.fores": pack(a), "B.fores": pack(b, moved)}},
		"to another format":      {{"A.zip": zip(a, moved), "B.fores": pack(b)}, {"A.vfs": game.VFS(t, a), "B.fores": pack(b, moved)}},
		"as a copy":              {{"A.zip": zip(a, moved), "B.zip": zip(b)}, {"A.zip": zip(a, moved), "B.zip": zip(b, moved)}},
		"out of a pack":          {{"A.zip": zip(a, moved)}, game.Merged(fixture.Tree{"A.zip": zip(a)}, edited)},
		"into a pack":            {moved, {"A.zip": zip(edited)}},
		"with its pack":          {{"A.zip": zip(moved), "A.fores": pack(a)}, {"B.zip": zip(moved), "B.fores": pack(a)}},
		"with its pack, edited":  {{"A.zip": zip(moved)}, {"B.zip": zip(edited)}},
		"with its pack, patched": {{"A.fores": pack(moved)}, {"B.fores": pack(edited)}},
	} {
		if sent := cost(t, test[0], test[1]); sent > 5000 {
			t.Errorf("what moves %s costs %d bytes", name, sent)
		}
	}
}

func TestPlayerWhoIsBehindPaysTheSumOfTheSteps(t *testing.T) {
	h, steady, behind := serve(t, newSite(t, archivesOf(t, large(1)), 1)), t.TempDir(), t.TempDir()
	h.mustUpdate(t, behind)
	h.mustUpdate(t, steady)
	steps := 0
	for n := 2; n <= 4; n++ {
		h.dir = newSite(t, archivesOf(t, large(n)), 0, h.dir)
		h.mustUpdate(t, steady)
		steps += h.sent
	}
	h.mustUpdate(t, behind)
	if checkInstalled(t, behind, archivesOf(t, large(4))); h.sent > steps || steps > 6000 {
		t.Errorf("%d bytes at once, and %d in steps", h.sent, steps)
	}
}

func TestNewPlayerGetsTheVeryBytesCompressedAsAWhole(t *testing.T) {
	tree := fixture.Tree{}
	for i := range 60 {
		tree[fmt.Sprint(i)] = append(fixture.Noise(byte(i/20), 20_000), fixture.Prose(byte(i), 3000)...)
	}
	h := serve(t, "")
	for edition := range 3 {
		tree["edited"] = fmt.Append(fixture.Prose(1, 1000), edition)
		release := fixture.Tree{"Art.fores": game.Pack(t, tree), "Game.zip": zipOf(t, tree, 6), "UI.vfs": game.VFS(t, tree)}
		h.dir = siteOf(t, h.dir, release)
		dir := t.TempDir()
		h.mustUpdate(t, dir)
		if release.Check(t, os.DirFS(lay(t, gameFiles(t, dir)))); h.sent > len(release["Game.zip"]) {
			t.Errorf("edition %d costs %d bytes", edition, h.sent)
		}
	}
}

func TestLooseFilesTakeFewRequestsAndAnEditFewBytes(t *testing.T) {
	old := fixture.Tree{}
	for i := range 1500 {
		old[fmt.Sprintf("d%d/%d.cfg", i/100, i)] = fmt.Append(fixture.Noise(byte(i), 300), i)
	}
	h := serve(t, newSite(t, old, 1))
	if h.mustUpdate(t, t.TempDir()); len(h.requests) > 10 {
		t.Errorf("%d requests", len(h.requests))
	}
	if sent := cost(t, old, game.Merged(old, text("d3/new.cfg", "new", "d7/700.cfg", "edited"))); sent > 3000 {
		t.Errorf("%d bytes", sent)
	}
}

func TestDeltaOfAPartNeedsNoOtherPart(t *testing.T) {
	shared := fixture.Noise(1, 300_000)
	parts := func(p *install.Publication) { p.Optional = map[string][]string{"a": {"a"}, "b": {"b"}} }
	dir := siteOf(t, "", fixture.Tree{"base": {1}, "a": shared, "b": fixture.Noise(2, 300_000)}, parts)
	h, game1 := serve(t, dir), t.TempDir()
	h.mustUpdate(t, game1, with("b"))
	next := fixture.Tree{"base": {1}, "a": append(shared[:len(shared):len(shared)], 1), "b": append(fixture.Noise(2, 300_000), shared[:50_000]...)}
	siteOf(t, dir, next, parts)
	if h.mustUpdate(t, game1, with("b")); h.sent > 60_000 || strings.Join(slices.Sorted(maps.Keys(gameFiles(t, game1))), " ") != "b base" {
		t.Errorf("%d bytes, for %s", h.sent, names(t, game1))
	}
}

func TestSiteThatIsStillBeingCopiedIsNoPlainFolder(t *testing.T) {
	dir := studio.sign(t, newSite(t, text("a", "1"), 1))
	newPlayer(t).refuses(install.ErrUnavailable, game.Lay(t, dir, text("release.json", "")))
}
