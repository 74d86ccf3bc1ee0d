//go:build tools

package update

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

func TestSignedReleasesOverTLS(t *testing.T) {
	need(t, "minisign")
	s := newStudio(t)
	s.serve(true)
	s.build("one", edition(1))
	s.build("two", edition(2))
	s.run(`minisign -G -W -p studio.pub -s studio.key; minisign -G -W -p other.pub -s other.key
		packer publish one -o site1 --product game; minisign -S -s studio.key -m site1/release.json
		packer publish two -o site2 --previous site1`)
	s.refuses(3, "packer update game $URL/site1 --key studio.pub", "certificate")
	s.env = append(s.env, "SSL_CERT_FILE=cert.pem")
	s.refuses(4, "packer update game $URL/site1 --key other.pub", "not signed with the publisher's key")
	s.refuses(1, "packer update game $URL/site1 --key studio.key", "not a public key")
	s.run("packer update game $URL/site1 --key studio.pub")

	s.refuses(4, "packer update game $URL/site2", "release.json.minisig is missing")
	s.refuses(4, "minisign -S -s other.key -m site2/release.json; packer update game $URL/site2", "not signed with the publisher's key")
	s.checkGame("one")
	s.run("minisign -S -s studio.key -m site2/release.json; packer update game $URL/site2")
	s.checkGame("two")
	s.refuses(4, "packer update game $URL/site1", "--allow-downgrade")
	s.run("packer update game $URL/site1 --allow-downgrade")
	s.checkGame("one")
}

func TestWhatTheServerSends(t *testing.T) {
	s := newStudio(t)
	s.serve(false)
	s.build("one", edition(1))
	s.build("two", edition(2))
	s.run("packer publish one -o site1 --product game; packer publish two -o delta --previous site1; packer publish two -o ranges --product game")
	for _, test := range []struct {
		site            string
		bytes, requests int
	}{{"delta", 3000, 5}, {"ranges", 450_000, 12}, {"whole/ranges", 9_000_000, 10}} {
		s.run("rm -rf game; cp -R one game; packer update game $URL/" + test.site)
		if bytes, requests := s.cost(); bytes == 0 || bytes > test.bytes || requests > test.requests {
			t.Errorf("%s: %d bytes in %d requests", test.site, bytes, requests)
		}
		s.checkGame("two")
	}
}

// nginx answers a proxy's request from its own files, whatever the host.
func TestProxyVariable(t *testing.T) {
	need(t, "minisign")
	s := newStudio(t)
	s.serve(false)
	s.build("one", fixture.Tree{"a": nil})
	s.run(`packer publish one -o site --product game; minisign -G -W -p studio.pub -s studio.key; minisign -S -s studio.key -m site/release.json
		HTTP_PROXY=$URL packer update game http://game.invalid/site --key studio.pub`)
	s.checkGame("one")
}

func TestKilledDownloadGoesOn(t *testing.T) {
	s := newStudio(t)
	s.serve(false)
	s.build("one", edition(1))
	s.build("two", game.Merged(edition(2), fixture.Tree{"new": fixture.Noise(255, 3<<20)}))
	s.run("packer publish one -o site1 --product game; packer publish two -o delta --previous site1; packer publish two -o ranges --product game")
	random := rand.New(rand.NewPCG(9, 0))
	for _, site := range []string{"delta", "ranges"} {
		s.run("rm -rf game; cp -R one game; packer update game $URL/" + site)
		needed, _ := s.cost()
		for range 2 {
			s.run("rm -rf game events; cp -R one game")
			victim, moment := s.command("exec packer update game --json >events $URL/slow/"+site), 300_000+random.Int64N(1<<20)
			game.Must(t, victim.Start())
			s.waitFor("the download", func() bool { return downloaded(s.dir) >= moment })
			game.Must(t, victim.Process.Kill())
			_ = victim.Wait()
			s.checkGame("one")
			s.cost()
			if output := s.run("packer update game $URL/" + site + "; ls -A game"); strings.Contains(output, ".staging") {
				t.Errorf("files are left over:\n%s", output)
			}
			if rest, _ := s.cost(); rest > needed-int(moment)+400_000 {
				t.Errorf("%s: killed after %d of %d bytes, the next run fetches %d", site, moment, needed, rest)
			}
			s.checkGame("two")
		}
	}
}

// downloaded returns the last figure of the progress that an update has printed.
func downloaded(dir string) int64 {
	events, _ := os.ReadFile(filepath.Join(dir, "events"))
	var event struct{ Done int64 }
	for line := range bytes.Lines(events) {
		_ = json.Unmarshal(line, &event) // the last may be half written
	}
	return event.Done
}

func TestMorePacksThanDescriptors(t *testing.T) {
	s := newStudio(t)
	s.serve(false)
	for n, out := range []string{"one", "two"} {
		packs := fixture.Tree{}
		for i := range 40 {
			tree := fixture.Tree{"bulk": fixture.Noise(byte(i), 1000), fmt.Sprint(i): {byte(n)}}
			packs[fmt.Sprint(i, ".fores")], packs[fmt.Sprint(i, ".vfs")] = game.Pack(t, tree), game.VFS(t, tree)
		}
		game.Lay(t, filepath.Join(s.dir, out), packs)
	}
	output := s.run(`ulimit -n 32
		for out in one two; do packer index -o $out/Resources.foindex $out/*.fores; done
		packer publish one -o site1 --product game; packer publish two -o site2 --previous site1
		packer update game $URL/site1; packer update game $URL/site2
		packer update local one; packer update local two
		diff -r -x '.*' game local`)
	if got := strings.Count(output, ".fores: patched"); got != 80 {
		t.Errorf("%d packs were patched", got)
	}
}

func TestKilledPublicationLeavesNothingToUpload(t *testing.T) {
	s := newStudio(t)
	s.build("one", edition(1))
	s.build("two", game.Merged(edition(2), fixture.Tree{"new": fixture.Prose(255, 3<<20)}))
	s.run("packer publish one -o site --product game; cp -R site before")
	victim := s.command("exec packer publish two -o site --previous site")
	game.Must(t, victim.Start())
	s.waitFor("a temporary file", func() bool {
		staged, _ := filepath.Glob(filepath.Join(s.dir, ".packer-site.tmp", "temp*"))
		return len(staged) > 0
	})
	game.Must(t, victim.Process.Kill())
	_ = victim.Wait()
	s.run("diff -r before site; packer publish two -o site --previous site; [ ! -e .packer-site.tmp ]; packer update game site")
	s.checkGame("two")
}
