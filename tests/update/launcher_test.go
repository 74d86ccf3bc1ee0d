//go:build tools

package update

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

func (s *studio) shows(script string, lines ...string) {
	s.Helper()
	output := s.run(script)
	for _, line := range lines {
		if !strings.Contains(output, line) {
			s.Errorf("%s does not show %q:\n%s", script, line, output)
		}
	}
}

func TestLauncherInPython(t *testing.T) {
	need(t, "python3")
	launcher, err := filepath.Abs("../../examples/launcher/launcher.py")
	game.Must(t, err)
	s := newStudio(t)
	s.serve(false)
	release := func(n int) {
		game.Lay(t, s.dir, fixture.Tree{"out/play": fmt.Appendf(nil, "#!/bin/sh\necho playing %d\n", n), "out/voice/de.ogg": fixture.Noise(1, 300_000)})
		s.run("chmod +x out/play; packer publish out -o site --product game --optional de=voice")
	}
	release(1)
	s.shows(launcher+" game $URL/site play", "Release 1: 0.0 MB to download", "Also available: de, 0.3 MB", "100%", "playing 1")
	release(2)
	s.shows("echo '# edited' >>game/play; "+launcher+" game $URL/site play --with de", "Release 2: 0.3 MB", "Your play was moved to .packer-kept/play", "playing 2")
	s.shows(launcher+" game $URL/gone play", "Playing offline", "playing 2")
	s.refuses(5, "flock game "+launcher+" game $URL/site play", "Another launcher")
}

// The packer stands in for a launcher: it updates the folder that it lies in.
func (s *studio) replacesItself(program, start string) {
	s.run(fmt.Sprintf(`mkdir out; cp %q out/launcher.exe; echo 1 >out/data.txt; cp out/launcher.exe out/dropped.exe
		packer publish out -o site --product game; packer update game site
		echo 2 | tee out/data.txt >>out/launcher.exe; packer publish out -o site`, program))
	s.shows(start+" game/launcher.exe update game site", "launcher.exe: replaced", "data.txt: replaced")
	s.shows("rm out/dropped.exe; packer publish out -o site; "+start+" game/dropped.exe update game site", "dropped.exe: removed")
	// The next run removes what the running programs had kept from being removed.
	s.run(start + " game/launcher.exe update game site; rm game/.packer-install.json game/.*.inventory; diff -r game out")
}

func TestLauncherReplacesItself(t *testing.T) {
	newStudio(t).replacesItself(filepath.Join(binDir, "packer"), "")
}

func TestOnWindows(t *testing.T) {
	need(t, "wine")
	dir := t.TempDir()
	for name, path := range map[string]string{"packer.exe": "../../tools/packer", "hold.exe": "./testdata/hold"} {
		build := exec.Command("go", "build", "-o", filepath.Join(dir, name), path)
		build.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64")
		if output, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	inWine := func() *studio {
		s := newStudio(t)
		s.env = append(os.Environ(), append(s.env, "EXE="+dir)...)
		return s
	}
	inWine().replacesItself(filepath.Join(dir, "packer.exe"), "wine")

	s := inWine()
	s.build("one", edition(1))
	s.build("two", edition(2))
	s.run(`echo 1 >one/a.txt; echo 2 >two/a.txt; packer publish one -o site --product game; wine $EXE/packer.exe update game site; packer publish two -o site`)
	s.refuses(5, "wine $EXE/hold.exe game/Game.love 1h $EXE/packer.exe update game site", "Game.love: a running program has it open")
	s.checkGame("one")
	// A virus scanner lets go after a moment.
	s.run("wine $EXE/hold.exe game/a.txt 1500ms $EXE/packer.exe update game site; cmp game/a.txt two/a.txt")
	s.checkGame("two")
}

// LÖVE opens an archive again by its path for each file that it reads.
func TestRunningGameKeepsItsArchive(t *testing.T) {
	need(t, "love")
	s := newStudio(t)
	for n, out := range []string{"one", "two"} {
		s.build(out, fixture.Tree{
			"conf.lua": []byte(`function love.conf(t) for _, m in ipairs{"audio", "graphics", "window", "sound", "joystick", "video"} do t.modules[m] = false end end`),
			"main.lua": []byte(`os.execute("packer update game site; echo exit $?") print((love.filesystem.read("price"))) os.exit(0)`),
			"a":        fixture.Noise(1, 1000*n), "price": fmt.Append(nil, "price=", 500+n),
		})
	}
	s.run("packer publish one -o site --product game; packer update game site; packer publish two -o site")
	s.shows("HOME=$PWD love game/Game.love", "the update is downloaded", "exit 5", "price=500")
	s.refuses(3, "packer update game http://127.0.0.1:1", "is installed now")
	s.checkGame("two")
}
