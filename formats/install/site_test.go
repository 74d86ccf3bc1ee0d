package install_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/formats/mount"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/forge"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
	"github.com/rules-pak/rules_pak/internal/site"
	"pgregory.net/rapid"
)

// archivesOf packs one tree in every format.
func archivesOf(t fixture.Failer, tree fixture.Tree) fixture.Tree {
	return withIndex(t, fixture.Tree{"Art.fores": game.Pack(t, tree), "UI.vfs": game.VFS(t, tree), "Game.love": zipOf(t, tree, 6)}, "Art")
}

// publishAs publishes files into the site dir, as the product "game" unless change says otherwise.
func publishAs(t fixture.Failer, dir string, files fixture.Tree, change func(*install.Publication)) (install.Summary, error) {
	built, err := os.MkdirTemp(filepath.Dir(dir), "built")
	game.Must(t, err)
	defer os.RemoveAll(built)
	p := install.Publication{Product: "game", DropAny: true}
	p.Files, err = install.FilesIn(game.Lay(t, built, files))
	game.Must(t, err)
	change(&p)
	return install.Publish(context.Background(), dir, p, formats.Work{})
}

// publish writes the site dir, with deltas from the previous folders.
func publish(t fixture.Failer, dir string, archives fixture.Tree, number int, previous ...string) string {
	t.Helper()
	_, err := publishAs(t, dir, archives, func(p *install.Publication) { p.Number, p.Previous = number, previous })
	game.Must(t, err)
	return dir
}

// blobOf returns the path under which a host has a file whole.
func blobOf(data []byte) string { return "/" + site.BlobOf(data).Name() }

func newSite(t *testing.T, archives fixture.Tree, number int, previous ...string) string {
	return publish(t, filepath.Join(t.TempDir(), "site"), archives, number, previous...)
}

// checkInstalled holds a game's folder to the archives of a release.
func checkInstalled(t fixture.Failer, dir string, archives fixture.Tree) {
	t.Helper()
	for name, want := range archives {
		path := filepath.Join(dir, name)
		switch filepath.Ext(name) {
		case ".foindex":
			tree := fixture.Tree{}
			for resource := range game.Read(t, archives["Art.fores"]).All() {
				tree[resource.Path], _ = resource.ReadAll(nil)
			}
			if !checkMount(t, tree, install.Dirs{Install: dir}, "Art") {
				t.Fatalf("the index is not fresh")
			}
		case fores.Ext:
			pair, err := mount.OpenPack(path)
			game.Must(t, err)
			game.Must(t, errors.Join(pair.Verify(context.Background(), formats.Work{}), pair.Close()))
		default:
			if got, _ := os.ReadFile(path); !bytes.Equal(got, want) {
				t.Fatalf("%s is not the release's", name)
			}
		}
	}
	for _, name := range strings.Fields(names(t, dir)) {
		if archives[strings.Replace(name, fores.PatchExt, fores.Ext, 1)] == nil && !strings.HasPrefix(name, "Own") {
			t.Fatalf("%s is left over", name)
		}
	}
}

// A host serves a folder on loopback, and counts what it sends.
type host struct {
	url string

	mu       sync.Mutex
	dir      string
	requests []string
	sent     int
	// meddle, if set, may change a request and its reply, or answer in our place.
	meddle func(w http.ResponseWriter, r *http.Request, serve func() *httptest.ResponseRecorder) *httptest.ResponseRecorder
}

func serve(t *testing.T, dir string) *host {
	h := &host{dir: dir}
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	h.url = server.URL
	return h
}

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.requests = append(h.requests, r.URL.Path)
	serve := func() *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		http.FileServer(http.Dir(h.dir)).ServeHTTP(reply, r)
		return reply
	}
	var reply *httptest.ResponseRecorder
	if h.meddle == nil {
		reply = serve()
	} else if reply = h.meddle(w, r, serve); reply == nil {
		return
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	h.sent += reply.Body.Len()
	_, _ = w.Write(reply.Body.Bytes()) // the client may have left
}

// update counts afresh.
func (h *host) update(dir string, change ...func(*install.Options)) ([]install.Outcome, error) {
	h.mu.Lock()
	h.requests, h.sent = nil, 0
	h.mu.Unlock()
	outcomes, err := install.UpdateWith(context.Background(), install.Dirs{Install: dir, Release: h.url}, optionsWith(change...))
	h.mu.Lock() // waits for the last reply
	defer h.mu.Unlock()
	return outcomes, err
}

func (h *host) mustUpdate(t fixture.Failer, dir string, change ...func(*install.Options)) []install.Outcome {
	t.Helper()
	outcomes, err := h.update(dir, change...)
	game.Must(t, err)
	return outcomes
}

// impatient is for hosts that stay silent, and brisk for those that fail and are tried again.
func impatient(o *install.Options) { o.Timeout = 300 * time.Millisecond }
func brisk(o *install.Options)     { o.Timeout = 2 * time.Second }

// large returns about 2 MB of files. Each edition has another line in the middle of one.
func large(edition int) fixture.Tree {
	tree := fixture.Tree{}
	for i := range 200 {
		tree[fmt.Sprintf("d/%03d.bin", i)] = fixture.Noise(byte(i), 10_000)
	}
	text := fixture.Prose(1, 40_000)
	tree["d/100.txt"] = slices.Concat(text[:20_000], bytes.Repeat([]byte("edition "), edition), text[20_000:])
	return tree
}

func copied(outcomes []install.Outcome) (total int) {
	for _, outcome := range outcomes {
		total += int(outcome.Copied)
	}
	return total
}

func TestWhatAnEditCosts(t *testing.T) {
	old, next := archivesOf(t, large(1)), archivesOf(t, large(2))
	for name, test := range map[string]struct {
		previous []string
		limit    int
	}{"delta": {[]string{newSite(t, old, 1)}, 2_000}, "ranges": {nil, 200_000}} {
		for _, file := range []string{"Art.fores", "UI.vfs", "Game.love"} {
			h, dir := serve(t, newSite(t, fixture.Tree{file: next[file]}, 2, test.previous...)), lay(t, fixture.Tree{file: old[file]})
			var foreseen install.Plan
			h.mustUpdate(t, dir, func(o *install.Options) { o.DryRun, o.Planned = true, func(p install.Plan) { foreseen = p } })
			fixture.Tree{file: old[file]}.Check(t, os.DirFS(dir))
			var shown int64
			outcomes := h.mustUpdate(t, dir, func(o *install.Options) { o.Progress = func(done, _ int64) { shown = done } })
			checkInstalled(t, dir, fixture.Tree{file: next[file]})
			if h.sent > test.limit || len(h.requests) >= 10 || int(foreseen.Download) != copied(outcomes) || int(shown) != copied(outcomes) {
				t.Errorf("%s by %s: %d bytes in %q; %d foreseen, %d shown, %d told", file, name, h.sent, h.requests, foreseen.Download, shown, copied(outcomes))
			}
			if h.mustUpdate(t, dir); len(h.requests) != 1 {
				t.Errorf("%s by %s: the next run asks for %q", file, name, h.requests)
			}
		}
	}
}

func TestManySmallFilesTakeFewRequests(t *testing.T) {
	old, next := fixture.Tree{}, fixture.Tree{}
	for i := range 2000 {
		path := fmt.Sprintf("%04d", i)
		old[path], next[path] = fmt.Append(fixture.Noise(1, 500), i), fmt.Append(fixture.Noise(byte(i%2), 500), i)
	}
	release := withIndex(t, fixture.Tree{"Art.fores": game.Pack(t, next)}, "Art")
	h, dir := serve(t, newSite(t, release, 2)), lay(t, fixture.Tree{"Art.fores": game.Pack(t, old)})
	h.mustUpdate(t, dir)
	if checkInstalled(t, dir, release); len(h.requests) >= 10 {
		t.Errorf("the requests are %q", h.requests)
	}
}

func TestDeltaFitsAnyPairWithTheSameFiles(t *testing.T) {
	var stored formats.Buffer
	_, err := fores.Write(t.Context(), &stored, large(0).Files(), fores.Options{})
	game.Must(t, err)
	dir := lay(t, fixture.Tree{"Art.fores": stored.Bytes(), "Art.patch.fores": game.Patch(t, stored.Bytes(), large(5), large(1))})
	next := withIndex(t, fixture.Tree{"Art.fores": game.Pack(t, large(2))}, "Art")
	h := serve(t, newSite(t, next, 2, newSite(t, fixture.Tree{"Art.fores": game.Pack(t, large(1))}, 1)))
	h.mustUpdate(t, dir)
	if checkInstalled(t, dir, next); h.sent > 1500 {
		t.Errorf("%d bytes in %q", h.sent, h.requests)
	}
}

func TestZIPThatCannotBeRebuiltIsMendedByRanges(t *testing.T) {
	old, next := fixture.Tree{"Game.love": zipOf(t, large(1), 9)}, fixture.Tree{"Game.love": zipOf(t, large(2), 9)}
	h := serve(t, newSite(t, next, 2, newSite(t, old, 1)))
	if h.mustUpdate(t, lay(t, old)); slices.Contains(h.requests, blobOf(next["Game.love"])) || h.sent > 2000 {
		t.Errorf("the level was not guessed: %d bytes in %q", h.sent, h.requests)
	}
	var delta string
	forge.Edit(t, h.dir, func(inventory *site.Inventory) {
		inventory.Deltas[0].Compressor++ // as if the publisher had another version
		delta = "/" + inventory.Deltas[0].Name()
	})
	dir := lay(t, old)
	h.mustUpdate(t, dir)
	if checkInstalled(t, dir, next); slices.Contains(h.requests, delta) || h.sent > 200_000 {
		t.Errorf("%d bytes in %q", h.sent, h.requests)
	}
}

func TestZIPOfAnotherToolGetsADelta(t *testing.T) {
	old, next := fixture.Tree{"Game.zip": game.APK(t, large(1))}, fixture.Tree{"Game.zip": game.APK(t, large(2))}
	h, dir := serve(t, newSite(t, next, 2, newSite(t, old, 1))), lay(t, old)
	h.mustUpdate(t, dir)
	if checkInstalled(t, dir, next); slices.Contains(h.requests, blobOf(next["Game.zip"])) || h.sent > 5000 {
		t.Errorf("%d bytes in %q", h.sent, h.requests)
	}
}

func TestPackOfAnotherLevelIsMendedByPayloads(t *testing.T) {
	tree := func(edition byte) fixture.Tree {
		tree := fixture.Tree{"edited": fixture.Noise(edition, 5000)}
		for i := range 40 {
			tree[fmt.Sprint(i)] = fixture.Prose(byte(i), 50_000)
		}
		return tree
	}
	var stored formats.Buffer
	_, err := fores.Write(t.Context(), &stored, tree(1).Files(), fores.Options{})
	game.Must(t, err)
	next := withIndex(t, fixture.Tree{"Art.fores": game.Pack(t, tree(2))}, "Art")
	h, dir := serve(t, newSite(t, next, 2)), lay(t, fixture.Tree{"Art.fores": stored.Bytes()})
	h.mustUpdate(t, dir)
	if checkInstalled(t, dir, next); h.sent > 10_000 {
		t.Errorf("%d bytes in %q", h.sent, h.requests)
	}
}

func TestPairThatWasProvenIsStillRead(t *testing.T) {
	first, next := newSite(t, archivesOf(t, version(1)), 1), archivesOf(t, version(2))
	h := serve(t, newSite(t, next, 2, first))
	for name, payload := range map[string]int{"Art.fores": 80, "Art.patch.fores": 32, "UI.vfs": -1, "Game.love": 100} {
		dir := lay(t, archivesOf(t, version(1)))
		h.mustUpdate(t, dir)
		rewrite(t, dir, name, game.Damaged(game.Snapshot(t, dir)[name], payload))
		if got := summary(h.mustUpdate(t, dir)); strings.Contains(got, strings.Replace(name, ".patch", "", 1)+" unchanged") {
			t.Errorf("with damage to %s: %s", name, got)
		}
		checkInstalled(t, dir, next)
	}
}

func TestCollidingHashesGiveNoWrongBytes(t *testing.T) {
	tree := func(i int) fixture.Tree {
		return game.Merged(version(1), fixture.Tree{"a": []byte(fixture.Colliding[i])})
	}
	old, next := archivesOf(t, tree(0)), archivesOf(t, tree(1))
	for _, previous := range [][]string{nil, {newSite(t, old, 1)}} {
		dir := lay(t, old)
		serve(t, newSite(t, next, 2, previous...)).mustUpdate(t, dir)
		checkInstalled(t, dir, next)
	}
}

func TestFromAnyStateOneUpdateGivesTheLatest(outer *testing.T) {
	h := serve(outer, "")
	rapid.Check(outer, func(t *rapid.T) {
		root := outer.TempDir()
		defer os.RemoveAll(root)
		var sites []string
		var latest fixture.Tree
		tree := game.Merged(fixture.DrawTree(t), fixture.Tree{"bulk": fixture.Noise(1, rapid.SampledFrom([]int{0, 3000, 70_000}).Draw(t, "bulk"))})
		for i := range rapid.IntRange(2, 4).Draw(t, "releases") {
			latest = withIndex(t, fixture.Tree{"Art.fores": game.Pack(t, tree), "Game.love": zipOf(t, tree, 6)}, "Art")
			if rapid.Bool().Draw(t, "has a .vfs") {
				latest["UI.vfs"] = game.VFS(t, tree)
			}
			previous := slices.DeleteFunc(slices.Clone(sites), func(string) bool { return rapid.IntRange(0, 2).Draw(t, "no delta") == 2 })
			sites = append(sites, publish(t, filepath.Join(root, fmt.Sprint("site", i)), latest, i+1, previous...))
			tree = drawNext(t, tree)
		}
		for stop := range sites {
			dir := game.Lay(t, filepath.Join(root, fmt.Sprint("player", stop)), fixture.Tree{"Own.vfs": game.VFS(t, nil)})
			run := func(site string) {
				h.dir = site
				_, err := updateWatched(context.Background(), install.Dirs{Install: dir, Release: h.url}, unwatched)
				game.Must(t, err)
			}
			for _, site := range sites[rapid.IntRange(0, stop).Draw(t, "first") : stop+1] {
				run(site)
			}
			drawDamage(t, dir, latest)
			run(sites[len(sites)-1])
			checkInstalled(t, dir, latest)
			if game.Snapshot(t, dir)["Own.vfs"] == nil {
				t.Fatalf("the player's own file is gone")
			}
		}
	})
}

func drawDamage(t *rapid.T, dir string, latest fixture.Tree) {
	files := game.Snapshot(t, dir)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data := files[name]
		if latest[name] == nil && name != "Art.patch.fores" {
			continue
		}
		switch rapid.SampledFrom([]string{"none", "none", "flip", "cut", "remove", "mod"}).Draw(t, name) {
		case "flip":
			data = game.Damaged(data, rapid.IntRange(0, len(data)-1).Draw(t, "at"))
		case "cut":
			data = data[:rapid.IntRange(0, len(data)-1).Draw(t, "at")]
		case "mod":
			data = game.Pack(t, version(3))
		case "remove":
			game.Must(t, os.Remove(filepath.Join(dir, name)))
			continue
		}
		game.Lay(t, dir, fixture.Tree{name: data})
	}
}

func TestSiteDependsOnNamesAndContentsAlone(t *testing.T) {
	previous := newSite(t, archivesOf(t, large(1)), 1)
	one, two := newSite(t, archivesOf(t, large(2)), 0, previous), newSite(t, archivesOf(t, large(2)), 0, previous)
	files := game.Snapshot(t, one)
	if files.Check(t, os.DirFS(two)); len(files) < 3+3+3 {
		t.Errorf("the site has %q", slices.Sorted(maps.Keys(files)))
	}
}
