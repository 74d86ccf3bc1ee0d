package install_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"aead.dev/minisign"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/forge"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
	"github.com/rules-pak/rules_pak/internal/site"
)

// A signer is a key pair, drawn from a seed.
type signer byte

const studio, stranger signer = 1, 2

func (s signer) keys() (minisign.PublicKey, minisign.PrivateKey) {
	public, private, _ := minisign.GenerateKey(bytes.NewReader(fixture.Noise(byte(s), 100))) // there are enough bytes
	return public, private
}

// sign signs each listing of a site.
func (s signer) sign(t *testing.T, dir string) string {
	listings, err := site.Listings(t.Context(), dir)
	game.Must(t, err)
	_, private := s.keys()
	for channel, listing := range listings {
		game.Lay(t, dir, fixture.Tree{channel + ".json.minisig": minisign.Sign(private, listing.Bytes)})
	}
	return dir
}

func (s signer) asKey(o *install.Options) {
	public, _ := s.keys()
	o.Key = []byte("\ufeffuntrusted comment: saved on Windows\r\n" + public.String() + "\r\n")
}

// A player updates one folder.
type player struct {
	*testing.T
	dir string
}

func newPlayer(t *testing.T) player { return player{t, filepath.Join(t.TempDir(), "game")} }

func (p player) update(from string, change ...func(*install.Options)) ([]install.Outcome, error) {
	return updateWatched(p.Context(), install.Dirs{Install: p.dir, Release: from}, unwatched, change...)
}

func (p player) takes(from string, change ...func(*install.Options)) []install.Outcome {
	p.Helper()
	outcomes, err := p.update(from, change...)
	game.Must(p, err)
	return outcomes
}

// refuses also checks that no file of the game changes.
func (p player) refuses(want error, from string, change ...func(*install.Options)) {
	p.Helper()
	game.Must(p, os.MkdirAll(p.dir, 0o777))
	before := gameFiles(p, p.dir)
	if _, err := p.update(from, change...); !errors.Is(err, want) {
		p.Errorf("got %v, want %v", err, want)
	}
	p.holds(before)
}

func (p player) holds(want fixture.Tree) {
	p.Helper()
	want.Check(p, os.DirFS(lay(p.T, gameFiles(p, p.dir))))
}

func text(pairs ...string) fixture.Tree {
	tree := fixture.Tree{}
	for i := 0; i < len(pairs); i += 2 {
		tree[pairs[i]] = []byte(pairs[i+1])
	}
	return tree
}

// siteOf publishes into dir, or with "" into a new folder.
func siteOf(t *testing.T, dir string, files fixture.Tree, change ...func(*install.Publication)) string {
	t.Helper()
	if dir == "" {
		dir = filepath.Join(t.TempDir(), "site")
	}
	_, err := publishAs(t, dir, files, func(p *install.Publication) {
		for _, change := range change {
			change(p)
		}
	})
	game.Must(t, err)
	return dir
}

func named(product string) func(*install.Publication) {
	return func(p *install.Publication) { p.Product = product }
}

func to(channel string) func(*install.Publication) {
	return func(p *install.Publication) { p.Channel = channel }
}

func on(channel string) func(*install.Options) {
	return func(o *install.Options) { o.Channel = channel }
}

func TestKeys(t *testing.T) {
	p, next := newPlayer(t), text("a", "2")
	p.takes(studio.sign(t, newSite(t, text("a", "1"), 1)), studio.asKey)
	tampered := studio.sign(t, newSite(t, next, 2))
	forge.Edit(t, tampered, func(inventory *site.Inventory) { inventory.Files[0].Executable = true })
	for _, from := range []string{newSite(t, next, 2), stranger.sign(t, newSite(t, next, 2)), tampered, lay(t, next), siteOf(t, "", text("evil.dll", ""), named("other"))} {
		p.refuses(install.ErrSignature, from)
	}
	signed := studio.sign(t, newSite(t, next, 2))
	p.refuses(install.ErrUntrusted, signed, stranger.asKey)
	p.takes(signed)

	// Another key takes the place of the first once a release bears it out.
	p.takes(stranger.sign(t, newSite(t, text("a", "3"), 3)), stranger.asKey)
	signed = studio.sign(t, newSite(t, next, 4))
	p.refuses(install.ErrSignature, signed)

	game.Lay(t, p.dir, fixture.Tree{install.RecordName: []byte("{")})
	_, err := p.update(signed)
	wantError(t, err, "give the publisher's key again")
	p.takes(signed, studio.asKey)
	p.holds(next)
}

func TestKeyOfAnUpdateThatFailedIsKept(t *testing.T) {
	p, unsigned := newPlayer(t), newSite(t, text("a", "1"), 1)
	if _, err := p.update(filepath.Join(t.TempDir(), "offline"), studio.asKey); err == nil {
		t.Fatal("a folder that is not there was taken")
	}
	p.refuses(install.ErrSignature, unsigned)
	p.takes(studio.sign(t, unsigned))
}

func TestProductsShareAFolder(t *testing.T) {
	p, base := newPlayer(t), studio.sign(t, newSite(t, text("game", "1", "data/a", "1"), 7))
	p.takes(base, studio.asKey)
	p.takes(studio.sign(t, siteOf(t, "", text("data/winter", "1"), named("dlc"))))
	p.takes(stranger.sign(t, siteOf(t, "", text("data/mod", "1"), named("mod"))), stranger.asKey)
	for _, name := range []string{"game", "GAME", "data", "data/a/b"} {
		p.refuses(install.ErrUntrusted, studio.sign(t, siteOf(t, "", text(name, "2"), named("sequel"), func(p *install.Publication) { p.Number = 9 })))
	}
	p.refuses(install.ErrSignature, stranger.sign(t, newSite(t, text("game", "3"), 8)))
	p.takes(studio.sign(t, siteOf(t, base, text("game", "2"))))
	p.holds(text("game", "2", "data/winter", "1", "data/mod", "1"))
}

func TestNumbers(t *testing.T) {
	p, first := newPlayer(t), studio.sign(t, newSite(t, text("a", "1"), 1))
	p.takes(studio.sign(t, newSite(t, text("a", "2"), 2)), studio.asKey)
	p.refuses(install.ErrDowngrade, first)
	p.refuses(install.ErrDowngrade, studio.sign(t, newSite(t, text("a", "another 2"), 2)))
	p.takes(first, func(o *install.Options) { o.AllowDowngrade = true })
	p.holds(text("a", "1"))
}

func TestChannels(t *testing.T) {
	p, dir := newPlayer(t), studio.sign(t, siteOf(t, "", text("a", "1")))
	stale := lay(t, game.Snapshot(t, dir))
	studio.sign(t, siteOf(t, dir, text("a", "2")))
	p.takes(dir, studio.asKey)
	dlc := studio.sign(t, siteOf(t, "", text("dlc", "1"), named("dlc")))
	p.takes(dlc)
	studio.sign(t, siteOf(t, dir, text("a", "beta 3"), to("beta")))
	p.takes(dir, on("beta"))

	// Each product stays on its own channel.
	studio.sign(t, siteOf(t, dir, text("a", "beta 4"), to("beta")))
	studio.sign(t, siteOf(t, dlc, text("dlc", "beta 2"), named("dlc"), to("beta")))
	p.takes(dir)
	p.takes(dlc)
	p.holds(text("a", "beta 4", "dlc", "1"))

	p.refuses(install.ErrDowngrade, stale, on("release"))
	p.refuses(install.ErrUnavailable, dir, on("nightly"))
	p.takes(dir, on("release"))
	p.holds(text("a", "2", "dlc", "1"))

	files := game.Snapshot(t, dir)
	game.Lay(t, dir, fixture.Tree{"release.json": files["beta.json"], "release.json.minisig": files["beta.json.minisig"]})
	p.refuses(install.ErrUntrusted, dir)
}

func TestStaleListingGivesItsOwnRelease(t *testing.T) {
	dir := studio.sign(t, newSite(t, archivesOf(t, version(1)), 1))
	stale := game.Snapshot(t, dir)["release.json"]
	upload := studio.sign(t, newSite(t, archivesOf(t, version(2)), 0, dir))
	studio.sign(t, publish(t, dir, archivesOf(t, version(2)), 0))
	uploaded := game.Lay(t, studio.sign(t, newSite(t, archivesOf(t, version(1)), 1)), game.Snapshot(t, upload))
	for _, from := range []string{dir, uploaded} {
		p := newPlayer(t)
		p.takes(game.Lay(t, from, fixture.Tree{"release.json": stale}), studio.asKey)
		checkInstalled(t, p.dir, archivesOf(t, version(1)))
	}
}

func TestNothingIsWrittenOutsideTheFolder(t *testing.T) {
	for _, name := range []string{"../out", "/out", `..\out`, "a/../../out", ".packer-install.json", ".PACKER-kept/a", "C:out", "a.patch.fores"} {
		p, dir := newPlayer(t), newSite(t, text("a", "1"), 1)
		forge.Edit(t, dir, func(inventory *site.Inventory) { inventory.Files[0].Name = name })
		_, err := p.update(dir)
		wantError(t, err, "rename it")
		fixture.Tree{}.Check(t, os.DirFS(filepath.Dir(p.dir)))
	}

	p, outside := newPlayer(t), lay(t, text("file", "theirs", "folder/a", "theirs"))
	game.Must(t, os.Mkdir(p.dir, 0o777))
	for link, target := range map[string]string{"file": "file", "linked": "folder", ".packer-temp": "folder", ".packer-8adaa57204312527.staging": "folder"} {
		if err := os.Symlink(filepath.Join(outside, target), filepath.Join(p.dir, link)); err != nil {
			t.Skip("this user cannot make links")
		}
	}
	release := text("file", "ours", "linked/a", "ours")
	outcomes := p.takes(newSite(t, release, 1))
	text("file", "theirs", "folder/a", "theirs").Check(t, os.DirFS(outside))
	game.Must(t, os.RemoveAll(filepath.Join(p.dir, ".packer-kept")))
	if p.holds(release); summary(outcomes) != "file added, linked moved, linked/a added" || outcomes[0].Kept != ".packer-kept/file" {
		t.Errorf("%+v", outcomes)
	}
}
