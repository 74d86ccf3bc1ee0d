package install_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
	"github.com/rules-pak/rules_pak/internal/site"
)

type recorded = *httptest.ResponseRecorder

// changeDeltas edits a site's deltas, and has its listing vouch for them.
func changeDeltas(t *testing.T, dir string, change func([]byte)) {
	data, err := os.ReadFile(filepath.Join(dir, site.ListingName))
	game.Must(t, err)
	listing, err := site.ParseListing(data)
	game.Must(t, err)
	for _, a := range listing.Archives {
		for i := range a.Deltas {
			data, err := os.ReadFile(filepath.Join(dir, a.Deltas[i].PartName()))
			game.Must(t, err)
			change(data)
			a.Deltas[i].SHA256 = sha256.Sum256(data)
			game.Lay(t, dir, fixture.Tree{a.Deltas[i].PartName(): data})
		}
	}
	data, err = listing.Encode()
	game.Must(t, err)
	game.Lay(t, dir, fixture.Tree{site.ListingName: data})
}

// rewritten returns two releases that share about half of their bytes.
func rewritten(t *testing.T) (old, next fixture.Tree) {
	tree := large(2)
	tree["new.bin"] = fixture.Noise(250, 2_000_000)
	return archivesOf(t, large(1)), archivesOf(t, tree)
}

func TestFaultsThatOneRunOutlasts(t *testing.T) {
	old, next := rewritten(t)
	previous := newSite(t, old, 1)
	random := rand.New(rand.NewPCG(13, 0))
	isData := func(r *http.Request) bool { return !strings.HasSuffix(r.URL.Path, ".json") }
	for name, meddle := range map[string]func(http.ResponseWriter, *http.Request, func() recorded) recorded{
		"cut": func(_ http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
			reply := serve()
			if isData(r) && reply.Body.Len() > 1000 {
				reply.Body.Truncate(random.IntN(reply.Body.Len()))
			}
			return reply
		},
		"5xx": func(w http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
			if r.Header.Get("Cache-Control") == "" {
				w.WriteHeader(500 + random.IntN(5))
				return nil
			}
			return serve()
		},
		"wrong bytes in a cache": func(_ http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
			reply := serve()
			if r.Header.Get("Cache-Control") == "" {
				reply.Body.Bytes()[random.IntN(reply.Body.Len())] ^= 1
			}
			return reply
		},
		"stale cache": func(w http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
			if r.Header.Get("Cache-Control") == "" && !strings.Contains(r.URL.Path, "parts") {
				http.FileServer(http.Dir(previous)).ServeHTTP(w, r)
				return nil
			}
			return serve()
		},
		"no ranges": func(_ http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
			r.Header.Del("Range")
			return serve()
		},
		"no parts": func(_ http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
			r.URL.Path = strings.Replace(r.URL.Path, "parts", "gone", 1)
			return serve()
		},
		"too much": func(_ http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
			reply := serve()
			if isData(r) {
				reply.Header().Del("Content-Length")
				reply.Body.WriteString("and more")
			}
			return reply
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, from := range []struct {
				installed fixture.Tree
				previous  []string
			}{{nil, nil}, {old, nil}, {old, []string{previous}}} {
				h, dir := serve(t, newSite(t, next, 2, from.previous...)), lay(t, from.installed)
				h.meddle = meddle
				h.mustUpdate(t, dir, impatient)
				checkInstalled(t, dir, next)
				if whole := len(next["Art.fores"]) + len(next["UI.vfs"]) + len(next["Game.love"]); h.sent > whole*11/10 && !strings.Contains(name, "wrong") {
					t.Errorf("%d bytes in %d requests", h.sent, len(h.requests))
				}
			}
		})
	}
}

func TestNextRunFetchesOnlyTheRest(t *testing.T) {
	old, next := rewritten(t)
	random := rand.New(rand.NewPCG(14, 0))
	for _, from := range []struct {
		installed fixture.Tree
		site      string
	}{{nil, newSite(t, next, 2)}, {old, newSite(t, next, 2)}, {old, newSite(t, next, 2, newSite(t, old, 1))}} {
		h := serve(t, from.site)
		h.mustUpdate(t, lay(t, from.installed))
		needed := h.sent
		for range 4 {
			dir, allowed := lay(t, from.installed), 2000+random.IntN(needed-2000)
			h.meddle = func(w http.ResponseWriter, _ *http.Request, serve func() recorded) recorded {
				if h.sent == allowed {
					w.WriteHeader(http.StatusBadGateway)
					return nil
				}
				reply := serve()
				reply.Body.Truncate(min(reply.Body.Len(), allowed-h.sent))
				return reply
			}
			_, err := h.update(dir, impatient)
			wantError(t, err, "tried 6 times: the server says 502 Bad Gateway")
			for name := range from.installed {
				if game.Snapshot(t, dir)[name] == nil || view(dir, name) != view(lay(t, from.installed), name) {
					t.Fatalf("%s has changed", name)
				}
			}
			h.meddle = nil
			h.mustUpdate(t, dir)
			const slack = 150_000 // a chunk, and the list of them
			if checkInstalled(t, dir, next); allowed+h.sent > needed+slack {
				t.Errorf("after %d of %d bytes, the next run fetches %d", allowed, needed, h.sent)
			}
		}
	}
}

func TestFaultsThatChangeNothing(t *testing.T) {
	old, next := archivesOf(t, version(1)), archivesOf(t, version(2))
	h := serve(t, newSite(t, next, 2))
	for message, meddle := range map[string]func(http.ResponseWriter, *http.Request, func() recorded) recorded{
		"/UI.vfs: it has another SHA-256": func(_ http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
			reply := serve()
			if r.URL.Path == "/UI.vfs" {
				reply.Body.Bytes()[100] ^= 1
			}
			return reply
		},
		"/UI.vfs: the server says 404": func(_ http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
			r.URL.Path = strings.Replace(r.URL.Path, "UI", "gone", 1)
			return serve()
		},
		"the server sent nothing for 300ms": func(w http.ResponseWriter, r *http.Request, _ func() recorded) recorded {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
			return nil
		},
		"/release.json: too large": func(w http.ResponseWriter, _ *http.Request, _ func() recorded) recorded {
			for buf := make([]byte, 1<<20); ; {
				if _, err := w.Write(buf); err != nil {
					return nil
				}
			}
		},
		"not a release's listing": func(w http.ResponseWriter, _ *http.Request, _ func() recorded) recorded {
			_, _ = w.Write([]byte("<html>Log in to this hotel's network"))
			return nil
		},
	} {
		dir := lay(t, old)
		h.meddle = meddle
		_, err := h.update(dir, impatient)
		wantError(t, err, message)
		wantError(t, err, h.url)
		for name, want := range old {
			if !bytes.Equal(game.Snapshot(t, dir)[name], want) {
				t.Errorf("%s: %s has changed", message, name)
			}
		}
	}
}

// Every request goes to a proxy on loopback, which answers it itself.
func TestPlainHTTPNeedsAKey(t *testing.T) {
	h := serve(t, newSite(t, archivesOf(t, version(1)), 1))
	proxy, err := url.Parse(h.url)
	game.Must(t, err)
	proxied := func(o *install.Options) {
		o.Client = &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}
	}
	h.meddle = func(w http.ResponseWriter, r *http.Request, _ func() recorded) recorded {
		http.Redirect(w, r, "http://game.invalid/release.json", http.StatusFound)
		return nil
	}
	_, err = h.update(t.TempDir(), proxied)
	wantError(t, err, "redirected to http://game.invalid/release.json: anyone on the way")

	h.url, h.meddle = "http://player:secret@game.invalid", nil
	_, err = h.update(t.TempDir(), proxied)
	if wantError(t, err, "give the publisher's key"); len(h.requests) > 0 || strings.Contains(err.Error(), "secret") {
		t.Errorf("%v, after %q", err, h.requests)
	}
	_, err = h.update(t.TempDir(), proxied, func(o *install.Options) { o.Key = []byte("RWQ" + strings.Repeat("A", 53)) })
	if !errors.Is(err, install.ErrSignature) {
		t.Errorf("with a key: %v", err)
	}
}

func TestNamesThatNeedEscaping(t *testing.T) {
	archives := fixture.Tree{"50% #1?.vfs": game.VFS(t, nil), "дверь +.vfs": game.VFS(t, nil)}
	if os.PathSeparator != '/' {
		delete(archives, "50% #1?.vfs")
	}
	dir := t.TempDir()
	serve(t, newSite(t, archives, 1)).mustUpdate(t, dir)
	if got := game.Snapshot(t, dir); len(got) != len(archives)+1 || got["дверь +.vfs"] == nil {
		t.Errorf("files: %s", names(t, dir))
	}
}
