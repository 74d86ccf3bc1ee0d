package install_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

// Version 0.2.0 wrote the two sites of testdata, which the studio has signed, and
// installed2, by updating from one and then the other. Version 0.1.0 wrote installed.

// released returns a copy of an install, with its hidden file under its real name.
func released(t *testing.T, dir, stored, hidden string) player {
	p := player{t, lay(t, game.Snapshot(t, filepath.Join("testdata", dir)))}
	game.Must(t, os.Rename(filepath.Join(p.dir, stored), filepath.Join(p.dir, hidden)))
	return p
}

func archivesIn(t *testing.T, site string) fixture.Tree {
	files, archives := game.Snapshot(t, filepath.Join("testdata", site)), fixture.Tree{}
	for _, name := range []string{"Art.fores", "UI.vfs", "Game.love", fores.IndexName} {
		archives[name] = files[name]
	}
	return archives
}

func TestSitesOfVersion02Serve(t *testing.T) {
	h, dir := serve(t, ""), t.TempDir()
	for _, site := range []string{"site1", "site2"} {
		h.dir = filepath.Join("testdata", site)
		h.mustUpdate(t, dir, studio.asKey)
		checkInstalled(t, dir, archivesIn(t, site))
	}
	if player := (player{t, dir}); keptFiles(t, dir) != nil {
		t.Error("files of a release are kept")
	} else {
		player.refuses(install.ErrDowngrade, "testdata/site1")
	}
}

func TestInstallOfVersion01Updates(t *testing.T) {
	p := released(t, "installed", "stamps.json", ".packer-verified.json")
	p.takes("testdata/site2")
	checkInstalled(t, p.dir, archivesIn(t, "site2"))
}

func TestInstallOfVersion02KeepsItsKeyAndNumber(t *testing.T) {
	p := released(t, "installed2", "record.json", install.RecordName)
	p.refuses(install.ErrDowngrade, "testdata/site1")
	p.refuses(install.ErrSignature, newSite(t, text("a", "1"), 3))
	if got := summary(p.takes("testdata/site2")); got != "Art.fores unchanged, Game.love unchanged, UI.vfs unchanged, Resources.foindex unchanged" {
		t.Error(got)
	}
	p.takes("testdata/site1", func(o *install.Options) { o.AllowDowngrade = true })
	if checkInstalled(t, p.dir, archivesIn(t, "site1")); keptFiles(t, p.dir) != nil {
		t.Error("files of a release are kept")
	}
}

func TestInstallOfVersion02LosesNoFileToItsFirstProduct(t *testing.T) {
	p, old := released(t, "installed2", "record.json", install.RecordName), archivesIn(t, "site2")
	p.takes(studio.sign(t, siteOf(t, "", text("Winter.txt", "1"), named("dlc"))))

	// The game's next release goes into the old site, and drops an archive.
	next := archivesOf(t, version(31))
	delete(next, "UI.vfs")
	dir := studio.sign(t, siteOf(t, lay(t, game.Snapshot(t, "testdata/site2")), next))
	var plan install.Plan
	p.takes(dir, planning(&plan))
	checkInstalled(t, p.dir, game.Merged(next, fixture.Tree{"UI.vfs": old["UI.vfs"], "Winter.txt": []byte("1")}))
	if plan.Number != 3 || keptFiles(t, p.dir) != nil {
		t.Errorf("%+v, and kept files: %t", plan, keptFiles(t, p.dir) != nil)
	}
	p.refuses(install.ErrUntrusted, "testdata/site2")

	// Some other product's files of the same names destroy nothing.
	p = released(t, "installed2", "record.json", install.RecordName)
	p.takes(studio.sign(t, siteOf(t, "", fixture.Tree{"Game.love": next["Game.love"]}, named("other"))))
	fixture.Tree{"Game.love": old["Game.love"]}.Check(t, os.DirFS(filepath.Join(p.dir, ".packer-kept")))
}

func TestSiteOfVersion02GivesDeltas(t *testing.T) {
	old := archivesIn(t, "site2")
	next := game.Merged(old, fixture.Tree{"UI.vfs": game.Damaged(old["UI.vfs"], -1)})
	p := released(t, "installed2", "record.json", install.RecordName)
	outcomes := p.takes(studio.sign(t, newSite(t, next, 0, "testdata/site2")))
	if checkInstalled(t, p.dir, next); copied(outcomes) > 200 {
		t.Errorf("%+v", outcomes)
	}
}

func TestKeyOfAProductAlsoKeepsOutUnsignedOldSites(t *testing.T) {
	p, unsigned := newPlayer(t), lay(t, game.Snapshot(t, "testdata/site1"))
	game.Must(t, os.Remove(filepath.Join(unsigned, "release.json.minisig")))
	p.takes(unsigned)
	p.takes(studio.sign(t, newSite(t, text("a", "1"), 2)), studio.asKey)
	p.refuses(install.ErrSignature, unsigned)
}
