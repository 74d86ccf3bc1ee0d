package browser

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func (s studio) testSearchInFolder(t *testing.T) {
	p := s.report(t, "out")
	p.click("#largest tbody button")
	p.search("*.p")
	p.shows("#crumbs [aria-current], #blank", "sky", "No path matches.")
	p.press("ng", kb.Enter)
	p.shows("#crumbs [aria-current], #entries .name", "sky", "day.png", "night.png")
	p.search("*.ogg")
	p.shows("#blank", "No path matches here. Show 4 files in all packs")
	p.click("#blank button")
	p.shows("#entries .name", "Sound.fores", "Art.vfs")
}

// The files that a pattern finds are those that it includes in a manifest.
func (s studio) testPatterns(t *testing.T) {
	for i, path := range []string{
		"sounds/bell.ogg", "sounds/sea/wave.OGG", "ui/sounds/click.ogg", "orc.png", "units/orcs/grunt.jpg", "units/torch.png",
		"my maps/1.map", "my maps/a+(b).map", "tu\u0308r.tga", "png",
	} {
		s.write(t, "all/"+path, fmt.Sprint(i))
	}
	s.packer(t, "create", "All.fores", "all", "--force-names")
	p := s.report(t, "All.fores")
	const found = `[...document.querySelectorAll("#largest .name")].map((name) => name.innerText.normalize()).sort().join()`
	for _, pattern := range []string{
		"sounds/*.ogg", "orc*", "*.{png,jpg}", "*.{png, tga}", "**/sounds/*", "sounds/**/*.ogg", "sounds/**", "/orc*", "./units/*", "units/*/",
		`units\*.PNG`, "my maps/?.map", "[!a-o]*.png", "*+(b).*", "t\u00fc*", "{sounds,ui}/*", "{orc,{bell,wave}}.*", "s*s",
	} {
		s.write(t, "all.yaml", fmt.Sprintf("packs: {Game: {format: fores, dir: all, names: force, include: [%q]}}", pattern))
		var want []string
		for _, match := range regexp.MustCompile(`(?m)([^/\n]*) -> `).FindAllStringSubmatch(s.packer(t, "build", "-n", "-f", "all.yaml"), -1) {
			want = append(want, strings.ReplaceAll(match[1], "u\u0308", "\u00fc"))
		}
		slices.Sort(want)
		p.eval(fmt.Sprintf(`Object.assign(document.getElementById("search"), {value: %q}).dispatchEvent(new Event("input"))`, pattern))
		if got := p.eval(found); got != strings.Join(want, ",") {
			t.Errorf("%s finds %s, and includes %s", pattern, got, want)
		}
	}
	for query, want := range map[string]string{
		"*.{jpg,tg": "grunt.jpg", "all.fores/sounds/*.ogg": "bell.ogg", "UNITS *.png": "torch.png", "*.": "png", "[z-a]": "",
		"ore": "", "all": "", "or": "grunt.jpg,orc.png,torch.png", "all.fores/ui": "click.ogg", "all.fores bell": "bell.ogg",
	} {
		p.search(query)
		p.press(kb.Enter)
		p.expect(found, want)
	}
}

func (s studio) testAddress(t *testing.T) {
	const view = "#crumbs [aria-current], #entries .name, #colouring label:has(:checked)"
	p := s.report(t, "out", "--since", "old")
	p.click("#largest tbody button")
	p.search("night")
	p.click("#colouring .since")
	p.expect("location.hash", "#pack=Art.vfs&folder=sky/&search=night&colour=growth")
	p.do(chromedp.Reload())
	p.shows(view, "sky", "night.png", "Growth")
	p.expect(`document.getElementById("search").value`, "night")
	p.travel(-2)
	p.shows(view, "sky", "day.png", "night.png", "dusk.png", "Type")
	p.travel(-1)
	p.shows("#crumbs button", "All packs")
	p.travel(2)
	p.shows(view, "sky", "night.png", "Type")

	// This one was sent from the report on another build.
	p = s.report(t, "out")
	p.eval(`location.hash = "pack=Art.vfs&folder=gone/&search=%&colour=growth&sizes=exact"`)
	p.do(chromedp.Reload())
	p.shows(view+", #scope", "Art.vfs", "0 files · 0 B", "Type")
}

func (s studio) testAddressOfFile(t *testing.T) {
	files := map[string]string{"sub/small.png": "x"}
	for i := range 30 {
		files[fmt.Sprintf("%02d & #.png", i)] = kib("x", 40-i)
	}
	s.archive(t, "Many.vfs", files)
	p := s.report(t, "Many.vfs")
	expect := func(name, rows string) {
		t.Helper()
		p.shows(chosen, name)
		p.expect(`document.querySelectorAll("#largest tbody tr").length`, rows)
	}
	p.click("#largest tr:nth-child(3) button")
	p.click("#largest .more")
	p.do(chromedp.Reload())
	expect("02 & #.png", "31")
	p.press(kb.ArrowDown)
	p.click("#largest tr:nth-child(25) button")
	expect("24 & #.png", "31")
	p.click("#entries li:nth-child(2)")
	p.click("#crumbs button")
	p.travel(-1)
	expect("01 & #.png", "31")
	p.travel(-1)
	expect("03 & #.png", "31")
	p.travel(-1)
	expect("Many.vfs", "10")
}

func (s studio) testWidths(t *testing.T) {
	const pack, dir = "CampaignTexturesHighResolution", "campaigns/the_rise_of_the_northern_kingdoms/images/portraits/"
	s.archive(t, "long/"+pack+".vfs", map[string]string{dir + "commander_of_the_northern_guard_wounded.png": kib("n", 1500)})
	s.archive(t, "longer/"+pack+".vfs", map[string]string{dir + "commander_of_the_northern_guard.png": kib("o", 300)})
	s.write(t, "long.yaml", "packs: {"+pack+": {format: vfs, dir: a, max_size: 1000 KiB}}")
	p := s.report(t, "long", "-f", "long.yaml", "--since", "longer")
	for _, sizes := range []string{"rounded", "exact"} {
		for _, width := range []int64{390, 620, 768, 1024, 1280, 1366} {
			p.resize(width, 800)
			// Lists what is cut off or out of sight, and the names that are squeezed into many lines.
			cramped := p.eval(`[...document.querySelectorAll("body, section, dd, .name, .dir, .budget")].filter((e) => e.checkVisibility() && (
				e.scrollWidth > e.clientWidth + 1 || e.getBoundingClientRect().right > innerWidth || e.matches(".name, .dir") && e.offsetHeight > 60
			)).map((e) => e.id || e.innerText).join("|")`)
			if cramped != "" {
				t.Errorf("at %d px with %s sizes: %s", width, sizes, cramped)
			}
			astray := p.eval(`[...document.querySelectorAll("td:not(:first-child, :has(.budget))")].filter((cell) => {
				const heading = cell.closest("table").rows[0].cells[cell.cellIndex];
				return Math.abs(heading.getBoundingClientRect().right - cell.getBoundingClientRect().right) > 12;
			}).map((cell) => cell.closest("section").id + " " + cell.innerText).join("|")`)
			if astray != "" {
				t.Errorf("at %d px with %s sizes, not under their headings: %s", width, sizes, astray)
			}
			p.expect(`document.querySelector(".budget .bar").checkVisibility()`, "true")
		}
		p.click("#exact")
	}
}

func (s studio) testMapLabels(t *testing.T) {
	s.archive(t, "labels/Music.vfs", map[string]string{"theme.ogg": kib("t", 100)})
	s.archive(t, "labels/CampaignLevels.vfs", map[string]string{"ice/the_frozen_harbour.map": kib("i", 21), "b.map": kib("b", 1)})
	s.archive(t, "nameless/Music.vfs", map[string]string{"theme.ogg": kib("t", 100)})
	s.archive(t, "nameless/WWWWWWWWWWWWWWWW.vfs", map[string]string{"ice/a.map": kib("i", 14), "b.map": kib("b", 1)})
	labels := func(build string) string {
		p := s.report(t, build)
		p.resize(768, 800)
		p.eval(`(window.labels = [], CanvasRenderingContext2D.prototype.fillText = (text) => labels.push(text))`)
		p.click("#colouring label:nth-child(2)")
		return p.eval(`labels.join("")`)
	}
	if got := labels("labels"); !strings.Contains(got, "CampaignLevels.vfs") || !strings.Contains(got, "the_frozen_harbour.map") {
		t.Errorf("a narrow box has room for these names on several lines, but the map reads %q", got)
	}
	if got := labels("nameless"); !strings.Contains(got, "Music.vfs") || strings.Contains(got, "ice") {
		t.Errorf("a folder is not to pass for its pack, whose name has no room, but the map reads %q", got)
	}
}
