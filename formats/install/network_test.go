package install_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/forge"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
	"github.com/rules-pak/rules_pak/internal/site"
)

type recorded = *httptest.ResponseRecorder

type meddler = func(http.ResponseWriter, *http.Request, func() recorded) recorded

// rewritten returns two releases that share about half of their bytes.
func rewritten(t *testing.T) (old, next fixture.Tree) {
	tree := large(2)
	tree["new.bin"] = fixture.Noise(250, 2_000_000)
	return archivesOf(t, large(1)), archivesOf(t, tree)
}

func TestFaultsThatOneRunOutlasts(t *testing.T) {
	old, next := rewritten(t)
	alone, withDeltas := newSite(t, next, 2), newSite(t, next, 2, newSite(t, old, 1))
	random := rand.New(rand.NewPCG(13, 0))
	isData := func(r *http.Request) bool { return !strings.HasSuffix(r.URL.Path, ".json") }
	// isExtra is true for the deltas and chunk lists, which an update can do without.
	extras := map[string]bool{}
	for _, dir := range []string{alone, withDeltas} {
		forge.Edit(t, dir, func(inventory *site.Inventory) {
			for _, d := range inventory.Deltas {
				extras[d.Name()] = true
			}
			for _, f := range inventory.Files {
				extras[f.Chunks.Name()] = true
			}
		})
	}
	isExtra := func(r *http.Request) bool { return extras[strings.TrimPrefix(r.URL.Path, "/")] }
	lacking := func(status int) meddler {
		return func(w http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
			if !isExtra(r) {
				return serve()
			}
			w.WriteHeader(status)
			_, _ = w.Write([]byte("<html>Nothing here"))
			_ = http.NewResponseController(w).Flush()
			return nil
		}
	}
	for name, meddle := range map[string]meddler{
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
		"no ranges": func(_ http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
			r.Header.Del("Range")
			return serve()
		},
		"404 for a delta":    lacking(http.StatusNotFound),
		"400 for a delta":    lacking(http.StatusBadRequest),
		"a page for a delta": lacking(http.StatusOK),
		// As S3 does for objects that were uploaded compressed. Ranges count the compressed bytes.
		"always gzip": func(w http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
			whole := r.Clone(r.Context())
			r.Header.Del("Range")
			var compressed bytes.Buffer
			to := gzip.NewWriter(&compressed)
			_, _ = serve().Body.WriteTo(to)
			_ = to.Close()
			reply := httptest.NewRecorder()
			http.ServeContent(reply, whole, "", time.Time{}, bytes.NewReader(compressed.Bytes()))
			if reply.Header().Set("Content-Encoding", "gzip"); reply.Code == http.StatusPartialContent {
				reply.Body.Truncate(min(reply.Body.Len(), 100)) // the client hangs up
			}
			return reply
		},
		"too much": func(_ http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
			reply := serve()
			if reply.Body.Len() > 10_000 {
				reply.Header().Del("Content-Length")
				reply.Body.WriteString("and more")
			}
			return reply
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, from := range []struct {
				installed fixture.Tree
				site      string
			}{{nil, alone}, {old, alone}, {old, withDeltas}} {
				h, dir := serve(t, from.site), lay(t, from.installed)
				h.meddle = meddle
				h.mustUpdate(t, dir, brisk)
				checkInstalled(t, dir, next)
				// A host without ranges starts to send all of a pack when it is asked for the catalog, and this one counts that.
				whole := len(next["Art.fores"]) + len(next["UI.vfs"]) + len(next["Game.love"])
				if name == "no ranges" || name == "always gzip" {
					whole += len(next["Art.fores"])
				}
				if h.sent > whole*11/10 && !strings.Contains(name, "wrong") {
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
		for range 2 {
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
			_, err := h.update(dir, brisk)
			wantError(t, err, "tried 6 times: the server says 502 Bad Gateway")
			for name := range from.installed {
				if game.Snapshot(t, dir)[name] == nil || view(dir, name) != view(lay(t, from.installed), name) {
					t.Fatalf("%s has changed", name)
				}
			}
			h.meddle = nil
			h.mustUpdate(t, dir)
			const slack = 3 * 150_000 // for each archive, a chunk and the list of them
			if checkInstalled(t, dir, next); allowed+h.sent > needed+slack {
				t.Errorf("after %d of %d bytes, the next run fetches %d", allowed, needed, h.sent)
			}
		}
	}
}

func TestFaultsThatChangeNothing(t *testing.T) {
	old, next := archivesOf(t, version(1)), archivesOf(t, version(2))
	h := serve(t, newSite(t, next, 2))
	forge.Edit(t, h.dir, func(inventory *site.Inventory) { inventory.Deltas = nil })
	for message, meddle := range map[string]meddler{
		blobOf(next["UI.vfs"]) + " has another SHA-256": func(_ http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
			reply := serve()
			if r.URL.Path == blobOf(next["UI.vfs"]) {
				reply.Body.Bytes()[100] ^= 1
			}
			return reply
		},
		blobOf(next["UI.vfs"]) + ": the server says 404": func(_ http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
			r.URL.Path = strings.Replace(r.URL.Path, blobOf(next["UI.vfs"]), "/gone", 1)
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
		"did not write it": func(w http.ResponseWriter, _ *http.Request, _ func() recorded) recorded {
			_, _ = w.Write([]byte("<html>Log in to this hotel's network"))
			return nil
		},
	} {
		dir := lay(t, old)
		h.meddle = meddle
		patience := brisk
		if strings.Contains(message, "300ms") {
			patience = impatient
		}
		_, err := h.update(dir, patience)
		wantError(t, err, message)
		if wantError(t, err, h.url); !errors.Is(err, install.ErrUnavailable) {
			t.Errorf("%v is not ErrUnavailable", err)
		}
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

func TestAddressIsSentAsGivenAndNeverShown(t *testing.T) {
	const query = "Expires=1&Signature=a%2Bb~secret"
	release := archivesOf(t, version(1))
	h := serve(t, filepath.Dir(publish(t, filepath.Join(t.TempDir(), "c++ game"), release, 1)))
	h.meddle = func(w http.ResponseWriter, r *http.Request, serve func() recorded) recorded {
		if _, password, _ := r.BasicAuth(); r.URL.RawQuery != query || password != "secret" || strings.Contains(r.RequestURI, "+") {
			w.WriteHeader(http.StatusForbidden)
			return nil
		}
		return serve()
	}
	root := strings.Replace(h.url, "//", "//player:secret@", 1)
	for _, path := range []string{"/c++%20game", "/c++ game/", "/c++%20game/release.json"} {
		dir := t.TempDir()
		h.url = root + path + "?" + query
		h.mustUpdate(t, dir)
		checkInstalled(t, dir, release)
	}
	for _, h.url = range []string{root + "/other?" + query, root + "/%zz?" + query, strings.Replace(root, "player:", "", 1), strings.Replace(root, "http", "ftp", 1)} {
		if _, err := h.update(t.TempDir()); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", h.url, err)
		}
	}
}

func TestRetryAfterIsWaitedFor(t *testing.T) {
	h := serve(t, newSite(t, archivesOf(t, version(1)), 1))
	var opens time.Time
	wait := "1"
	h.meddle = func(w http.ResponseWriter, _ *http.Request, serve func() recorded) recorded {
		if opens.IsZero() {
			opens = time.Now().Add(time.Second)
		}
		if time.Now().After(opens) {
			return serve()
		}
		w.Header().Set("Retry-After", wait)
		w.WriteHeader(http.StatusTooManyRequests)
		return nil
	}
	// Without the header, the six tries would be over in a tenth of a second.
	h.mustUpdate(t, t.TempDir(), impatient)
	opens, wait = time.Time{}, "3600"
	_, err := h.update(t.TempDir())
	wantError(t, err, "it asks to come back in 1h")
}

func TestSilentHostIsAskedOnce(t *testing.T) {
	h := serve(t, "")
	h.meddle = func(_ http.ResponseWriter, r *http.Request, _ func() recorded) recorded {
		<-r.Context().Done()
		return nil
	}
	if _, err := h.update(t.TempDir(), impatient); !errors.Is(err, install.ErrUnavailable) || len(h.requests) != 1 {
		t.Errorf("%v, after %q", err, h.requests)
	}
}

func TestFilesAreFetchedSideBySide(t *testing.T) {
	const atOnce = 8
	release := fixture.Tree{}
	for i := range atOnce {
		release[fmt.Sprint(i)] = fixture.Noise(byte(i), 300_000)
	}
	var waiting sync.WaitGroup
	waiting.Add(atOnce)
	files := http.FileServer(http.Dir(newSite(t, release, 1)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, data := range release {
			if r.URL.Path == blobOf(data) {
				waiting.Done()
				waiting.Wait() // one request after another would never get past this
			}
		}
		files.ServeHTTP(w, r)
	}))
	defer server.Close()
	mustUpdate(t, install.Dirs{Install: t.TempDir(), Release: server.URL})
}
