package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const chosen = "#entries [aria-selected] .name"

func kib(letter string, count int) string { return strings.Repeat(letter, count<<10) }

func TestReport(t *testing.T) {
	s := newStudio(t)
	s.archive(t, "out/Art.vfs", map[string]string{"sky/day.png": kib("d", 50), "sky/night.png": kib("n", 25), "theme.ogg": kib("t", 5)})
	s.archive(t, "out/Sound.fores", map[string]string{"bell.ogg": kib("b", 15), "theme.ogg": kib("t", 5), "title.ogg": kib("t", 5)}, "--level=0")
	s.archive(t, "old/Art.vfs", map[string]string{"sky/day.png": kib("d", 20), "sky/dusk.png": kib("u", 8), "theme.ogg": kib("t", 5)})
	s.archive(t, "old/Gone.vfs", map[string]string{"a.txt": kib("a", 2)})
	s.write(t, "pak.yaml", `packs:
  Art: {format: vfs, dir: art, max_size: 160 KiB}
  Sound: {format: fores, dir: sound, max_size: 10 KiB}`)

	t.Run("tables", s.testTables)
	t.Run("since", s.testSince)
	t.Run("copy", s.testCopy)
	t.Run("patch", s.testPatch)
	t.Run("patch with other settings", s.testPatchWithOtherSettings)
	t.Run("warnings", s.testWarnings)
	t.Run("removed folder", s.testRemovedFolder)
	t.Run("numbers", s.testNumbers)
	t.Run("search in a folder", s.testSearchInFolder)
	t.Run("patterns", s.testPatterns)
	t.Run("address", s.testAddress)
	t.Run("address of a file", s.testAddressOfFile)
	t.Run("widths", s.testWidths)
	t.Run("map labels", s.testMapLabels)
	t.Run("keyboard", s.testKeyboard)
	t.Run("mouse", s.testMouse)
	t.Run("themes", s.testThemes)
	t.Run("markup", s.testMarkup)
	t.Run("empty", s.testEmpty)
	t.Run("large", s.testLarge)
}

func (s studio) testTables(t *testing.T) {
	p := s.report(t, "out", "-f", "pak.yaml")
	p.shows("#totals dd", "2", "6", "105.0 KiB", "100.3 KiB", "96%", "1 pack")
	p.shows("#packs tbody tr", "Sound.fores 3 20.2 KiB 81% 10.2 KiB over, 202% of 10.0 KiB", "Art.vfs 3 80.1 KiB 100.1% 50% of 160.0 KiB")
	p.shows("#types tbody tr", ".png 2 75.0 KiB 75.0 KiB 100%", ".ogg 4 30.0 KiB 25.0 KiB 83%")
	p.shows("#largest .name", "day.png", "night.png", "bell.ogg", "theme.ogg", "theme.ogg", "title.ogg")
	p.shows("#largest tr:last-child td:nth-child(3)", "shared")
	p.shows("#duplicates tbody tr", "theme.ogg Art.vfs/ theme.ogg Sound.fores/ title.ogg Sound.fores/ 5.0 KiB 5.0 KiB")
	p.shows(".since, #patches")
}

func (s studio) testSince(t *testing.T) {
	p := s.report(t, "out", "--since", "old")
	p.shows("#grown tbody tr:nth-child(-n+2)", "day.png Art.vfs/sky/ 20.0 KiB 50.0 KiB +30.0 KiB", "night.png Art.vfs/sky/ new 25.0 KiB +25.0 KiB")
	p.shows("#shrunk tbody tr", "dusk.png Art.vfs/sky/ 8.0 KiB removed −8.0 KiB", "a.txt Gone.vfs/ 2.0 KiB removed −2.0 KiB")
	p.shows("#scope .up", "+65.0 KiB")
	p.click("#exact")
	var header, inFiles, inLists int
	_, err := fmt.Sscan(p.eval(`[...document.querySelectorAll("#totals .up, #scope .up, #overhead .up")].map((e) => e.innerText.replace(/\D/g, "")).join(" ")`), &header, &inFiles, &inLists)
	if err != nil || header != inFiles+inLists {
		t.Errorf("the header has a change of %d, and the lines above the list %d and %d (%v)", header, inFiles, inLists, err)
	}
	p.click("#exact")
	p.shows("#packs tbody td:nth-child(2)", "3", "3", "removed")
	p.do(chromedp.Focus("[value=type]"))
	p.press(kb.ArrowRight, kb.ArrowRight)
	if grown := p.share(p.colour("growths", 1)); grown < 38 || grown > 46 {
		t.Errorf("the file that grew has 45%% of the bytes, removed ones included, and %d%% of the map", grown)
	}
	p.click("#shrunk tbody tr:last-child button")
	p.shows("#entries li", "a.txt removed −2.0 KiB")
}

func (s studio) testKeyboard(t *testing.T) {
	p := s.report(t, "out")
	p.press(kb.Tab, kb.Tab, kb.Tab, kb.ArrowDown)
	p.shows(chosen, "Sound.fores")
	p.expect(`document.getElementById("outline").hidden`, "false")
	p.press(kb.Home, kb.Enter, kb.ArrowRight)
	p.shows("#crumbs button", "All packs", "Art.vfs", "sky")
	p.shows("#largest .name", "day.png", "night.png")
	p.press(kb.Backspace, kb.ArrowLeft, kb.ArrowLeft)
	p.shows(chosen, "Art.vfs")

	p.search("THEME sound.fores")
	p.shows("#scope", "1 file · 5.0 KiB")
	p.press("x")
	p.shows("#blank", "No path matches.")
	p.press(kb.Enter, kb.ArrowDown, kb.Enter)
	p.search("*.png")
	p.shows("#entries li", "Art.vfs 75.0 KiB")

	// Past the list and the controls come the packs, and one that the search hides opens too.
	p.press(kb.Tab, kb.Tab, kb.Tab, kb.Tab, kb.Tab, kb.Enter)
	p.shows("#crumbs [aria-current]", "Sound.fores")
	p.expect(`document.activeElement.id`, "entries")
}

func (s studio) testMouse(t *testing.T) {
	p := s.report(t, "out")
	x, y := p.pointIn("#map", 0.2, 0.5)
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	p.shows("#tip", "Art.vfs/sky day.png 51,200 B stored · 100% of 50.0 KiB")
	p.do(chromedp.MouseClickXY(x, y), chromedp.MouseClickXY(x, y))
	p.shows("#crumbs [aria-current]", "sky")
	if png := p.share(p.colour("types", 0)); png < 95 {
		t.Errorf("the open folder takes %d%% of the map", png)
	}
	p.click("#crumbs button")
	p.click("#largest tr:nth-child(3) button")
	p.shows("#crumbs [aria-current], "+chosen, "Sound.fores", "bell.ogg")

	for _, selector := range []string{"#map", "#entries li"} {
		p.click("#crumbs button")
		p.doubleClick(selector)
		p.shows("#crumbs [aria-current]", "Art.vfs")
	}
}

func (s studio) testThemes(t *testing.T) {
	p := s.report(t, "out")
	seen := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		p.prefer(scheme)
		colour := p.colour("types", 0)
		if png := p.share(colour); png < 65 || png > 77 || seen[colour] {
			t.Errorf("%s: .png has 75%% of the bytes, and its colour %s has %d%% of the map", scheme, colour, png)
		}
		seen[colour] = true
		// Lists the pairs of text and ground that fall short of WCAG's contrast of 4.5.
		p.expect(`(() => {
			const read = (name) => getComputedStyle(document.body).getPropertyValue("--" + name).trim().split(/\s+/);
			const light = (hex) => hex.match(/\w\w/g).map((part) => ((parseInt(part, 16) / 255 + 0.055) / 1.055) ** 2.4)
				.reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722][i], 0.05);
			const pairs = (texts, grounds) => texts.flatMap(read).flatMap((text) => grounds.flatMap(read).map((ground) => [text, ground]));
			return [
				...pairs(["text", "muted", "up", "down"], ["page", "card", "folder", "folder-inner"]),
				...pairs(["accent"], ["page", "card"]),
				...pairs(["tile-text"], ["types", "ratios", "growths", "other"]),
			].filter(([a, b]) => Math.max(light(a) / light(b), light(b) / light(a)) < 4.5).join(" ");
		})()`, "")
	}
}

func (s studio) testMarkup(t *testing.T) {
	const script, image = `<script>problems.push("script")<`, `<img src=x onerror=problems.push("image")>.<b>`
	files := map[string]string{script + "/script>": "same", image: "also the same", "<!--": "x", "__proto__/constructor": "y"}
	s.archive(t, "markup/A.fores", files)
	s.archive(t, "markup/B&amp;.vfs", files)
	p := s.report(t, "markup", "--since", "old")
	p.shows("#types .name", ".<b>", "no extension")
	p.shows("#duplicates tbody tr:first-child .copies", image+" A.fores/ "+image+" B&amp;.vfs/")
	p.search("<script>")
	p.press(kb.Enter, kb.Enter, kb.Enter)
	p.shows("#crumbs [aria-current], "+chosen, script, "script>")
	x, y := p.pointIn("#map", 0.5, 0.5)
	p.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	p.shows("#tip .muted", "A.fores/"+script)
	p.expect(`document.querySelectorAll("script, img, b").length`, "2")
}

func (s studio) testEmpty(t *testing.T) {
	s.archive(t, "Empty.fores", nil)
	p := s.report(t, "Empty.fores")
	p.shows("#blank", "No files.")
	p.shows("#entries li", "Empty.fores 0 B")
	p.click("#packs tbody button")
	p.shows("#crumbs [aria-current]", "Empty.fores")
	p.press(kb.End, kb.Enter, kb.ArrowLeft)
}

// The page stays quick by making elements only for what is in view.
func (s studio) testLarge(t *testing.T) {
	files := map[string]string{}
	for i := range 100_000 {
		folder := "flat"
		if i%2 == 1 {
			folder = fmt.Sprintf("deep/%d/%d", i%41, i%37)
		}
		files[fmt.Sprintf("%s/%06d.t%d", folder, i, i%20)] = strings.Repeat("x", 1+i%200)
	}
	s.archive(t, "Large.vfs", files)
	p := s.report(t, "Large.vfs")
	p.shows("#totals div:nth-child(2) dd", "100,000")
	p.search("flat")
	p.press(kb.Enter, kb.Enter, kb.Enter, kb.End)
	p.shows(chosen, "099800.t0")
	p.expect(`document.querySelectorAll("*").length < 3000`, "true")
	p.search("099998")
	p.press(kb.Enter)
	p.shows("#entries li", "099998.t18 199 B")
}
