package browser

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func (s studio) testCopy(t *testing.T) {
	s.archive(t, "one/Music.fores", map[string]string{"theme.ogg": kib("t", 30)}, "--level=0")
	s.archive(t, "two/Music.fores", map[string]string{"theme.ogg": kib("t", 30), "a/copy.ogg": kib("t", 30)}, "--level=0")
	for _, builds := range [][2]string{{"two", "one"}, {"one", "two"}} {
		p := s.report(t, builds[0], "--since", builds[1])
		p.shows("#grown tr, #shrunk tr, #changed tr")
		p.shows("#largest tbody tr:first-child", "theme.ogg Music.fores/ 30.0 KiB 30.0 KiB 100%")
		p.expect(`document.getElementById("explorer").innerText.includes("“shared”")`, "true")
	}
}

func (s studio) testPatch(t *testing.T) {
	s.write(t, "patched.yaml", "packs: {Maps: {format: fores, dir: maps, level: 0, max_size: 20 KiB}}")
	build := func(out, hub, mine string) {
		s.write(t, "maps/hub.map", hub)
		s.write(t, "maps/mine.map", mine)
		s.packer(t, "build", "-f", "patched.yaml", "-o", out)
	}
	build("shipped", kib("a", 10), kib("b", 5))
	build("installed", kib("a", 10), kib("b", 5))
	build("rebuilt", kib("c", 10), kib("d", 5)[44:])
	s.packer(t, "patch", "installed/Maps.fores", "rebuilt/Maps.fores")

	p := s.report(t, "installed", "-f", "patched.yaml", "--since", "shipped")
	p.shows("#totals dd", "1", "2", "15.0 KiB", "15.1 KiB", "30.3 KiB", "101%", "−44 B")
	p.shows("#scope .down", "−44 B")
	p.shows("#packs tbody tr", "Maps.fores 2 15.1 KiB 101% −44 B 76% of 20.0 KiB")
	p.shows("#patches tbody tr", "Maps.fores 15.2 KiB 15.2 KiB 30.3 KiB 15.1 KiB")
	rebuilt, err := os.Stat(filepath.Join(s.dir, "rebuilt/Maps.fores"))
	check(t, err)
	p.expect(`document.querySelector("#packs td:nth-child(3) span").title.replace(/\D/g, "")`, strconv.FormatInt(rebuilt.Size(), 10))

	check(t, os.Truncate(filepath.Join(s.dir, "installed/Maps.patch.fores"), 1024))
	p = s.report(t, "installed")
	p.shows("#patches tbody tr", "Maps.fores 15.2 KiB not whole, 1.0 KiB 16.2 KiB 15.2 KiB")
	warning := strings.Split(s.packer(t, "verify", "installed/Maps.fores"), "\n")[0]
	p.shows("#warnings li", strings.TrimPrefix(warning, "packer: warning: "))
}

// Whatever the base was built with, every figure is that of the next build.
func (s studio) testPatchWithOtherSettings(t *testing.T) {
	const figures = `[...document.querySelectorAll("#packs td, #scope, #overhead, #types td, #largest td")].map((e) => e.textContent).join()`
	for i, settings := range [][2]string{{"level: 0", "level: 6"}, {"dedup: false", "dedup: false"}} {
		dir := "settings" + strconv.Itoa(i)
		build := func(out, settings string, files ...string) {
			s.write(t, dir+"/pak.yaml", "packs: {Maps: {format: fores, dir: maps, max_size: 20 KiB, "+settings+"}}")
			for _, name := range files {
				s.write(t, dir+"/maps/"+name, kib("a", 10))
			}
			s.packer(t, "build", "-f", dir+"/pak.yaml", "-o", dir+out)
		}
		build("/installed", settings[0], "a.map", "b.map")
		build("/fresh", settings[1], "c.map")
		s.packer(t, "patch", dir+"/installed/Maps.fores", dir+"/fresh/Maps.fores")
		flags := [][]string{{"-f", dir + "/pak.yaml"}, nil}
		for _, flags := range flags[:1+i] { // only a manifest can tell of a new level
			want := s.report(t, append(flags, dir+"/fresh")...).eval(figures)
			s.report(t, append(flags, dir+"/installed")...).expect(figures, want)
		}
	}
}

func (s studio) testWarnings(t *testing.T) {
	s.write(t, "budget/pak.yaml", "packs: {Art: {format: vfs, dir: art, max_size: 4 KiB}, Maps: {format: vfs, dir: art, max_size: 1 MB}}")
	s.write(t, "budget/art/a.png", kib("a", 1))
	s.packer(t, "build", "Art", "-f", "budget/pak.yaml", "-o", "budget/out")
	s.report(t, "budget/out", "-f", "budget/pak.yaml").shows("#warnings li", "Maps.vfs is in the manifest but not in this build, so its size is not counted; build it first")

	s.write(t, "budget/art/b.png", kib("b", 5))
	if out, err := s.command("build", "-f", "budget/pak.yaml", "-o", "budget/out").CombinedOutput(); err == nil {
		t.Fatalf("the build is over its budget, and passed:\n%s", out)
	}
	p := s.report(t, "budget/out", "-f", "budget/pak.yaml")
	p.shows("#totals div:last-child", "Over budget 1 pack")
	p.shows("#grown tbody tr", "b.png Art.vfs/ new 5.0 KiB +5.0 KiB")
}

func (s studio) testRemovedFolder(t *testing.T) {
	s.archive(t, "with/Units.vfs", map[string]string{"all/elf/a.png": kib("e", 10), "all/man/a.png": kib("m", 30), "all/orc/a/b.png": kib("o", 25), "all/orc/c.png": kib("p", 25)})
	s.archive(t, "without/Units.vfs", map[string]string{"all/elf/a.png": kib("e", 20), "all/man/a.png": kib("m", 30)})
	p := s.report(t, "without", "--since", "with")
	p.shows("#changed tbody tr", "orc Units.vfs/all/ 50.0 KiB removed −50.0 KiB", "all Units.vfs/ 90.0 KiB 50.0 KiB −40.0 KiB", "elf Units.vfs/all/ 10.0 KiB 20.0 KiB +10.0 KiB")
	p.click("#colouring .since")
	p.click("#changed tbody tr:nth-child(2) button")
	p.shows("#entries li", "orc removed −50.0 KiB", "elf +10.0 KiB", "man ±0")
	if removed := p.share(p.colour("growths", 4)); removed < 42 || removed > 50 {
		t.Errorf("the removed folder had half of the bytes, and has %d%% of the map", removed)
	}
}

func (s studio) testNumbers(t *testing.T) {
	// A .vfs of one file with such a name takes 38 bytes more than the file.
	for name, size := range map[string]int{"Large": 1_048_570, "Near": 9970 - 38, "Nearer": 9999 - 38, "Over": 20_000, "Far": 5000} {
		s.archive(t, "numbers/"+name+".vfs", map[string]string{"a.bin": strings.Repeat("x", size)})
	}
	s.write(t, "numbers.yaml", `defaults: {format: vfs}
packs:
  Large: {dir: a}
  Near: {dir: a, max_size: 10000}
  Nearer: {dir: a, max_size: 10000}
  Over: {dir: a, max_size: 19000}
  Far: {dir: a, max_size: 1000}`)
	p := s.report(t, "numbers", "-f", "numbers.yaml")
	p.shows("#packs .name", "Far.vfs", "Over.vfs", "Nearer.vfs", "Near.vfs", "Large.vfs")
	p.shows("#packs tr:nth-child(n+3) .metered", ">99.9% of 9.8 KiB", "99.7% of 9.8 KiB")
	p.shows("#entries li:first-child", "Large.vfs 1.0 MiB")
	p.click("#exact")
	p.shows("#entries li:first-child, #packs tr:nth-child(4) .metered", "Large.vfs 1,048,570 B", "99.7% of 10,000 B")
}
