// Package browser tests the report in headless Chromium. It is a Go module of
// its own, so that no user's build depends on the browser's driver.
package browser

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A studio is a folder to run the packer in, and a browser.
type studio struct {
	dir     string
	browser context.Context
}

func newStudio(t *testing.T) studio {
	chromium, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("chromium is not on PATH")
	}
	check(t, err)
	s := studio{dir: t.TempDir()}
	build := exec.Command("go", "build", "-o", filepath.Join(s.dir, "packer.exe"), "./tools/packer")
	build.Dir, build.Stderr = "../..", os.Stderr
	check(t, build.Run())

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.WindowSize(1400, 1000),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(cancel)
	s.browser, cancel = chromedp.NewContext(allocator)
	t.Cleanup(cancel)
	check(t, chromedp.Do(s.browser))
	return s
}

func (s studio) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.dir, "packer.exe"), args...)
	cmd.Dir = s.dir
	return cmd
}

func (s studio) packer(t *testing.T, args ...string) string {
	t.Helper()
	out, err := s.command(args...).CombinedOutput()
	if err != nil {
		t.Fatalf("packer %s: %v\n%s", args, err, out)
	}
	return string(out)
}

func (s studio) write(t *testing.T, name, content string) {
	t.Helper()
	path := filepath.Join(s.dir, name)
	check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)))
}

// archive goes by way of a ZIP, which holds names that a folder could not, and
// is much quicker to fill.
func (s studio) archive(t *testing.T, name string, files map[string]string, flags ...string) {
	t.Helper()
	out, err := os.Create(filepath.Join(s.dir, "input.zip"))
	check(t, err)
	members := zip.NewWriter(out)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		member, err := members.CreateHeader(&zip.FileHeader{Name: path})
		check(t, err)
		_, err = member.Write([]byte(files[path]))
		check(t, err)
	}
	check(t, errors.Join(members.Close(), out.Close()))
	s.packer(t, append([]string{"convert", "input.zip", name, "--force-names"}, flags...)...)
}

// A tab shows a report. Its test fails if the page has thrown an error, or has
// tried to load anything.
type tab struct {
	*testing.T
	ctx context.Context
}

func (s studio) report(t *testing.T, args ...string) tab {
	t.Helper()
	s.packer(t, append([]string{"report"}, args...)...)
	ctx, cancel := chromedp.NewContext(s.browser)
	t.Cleanup(cancel)
	ctx, cancel = context.WithTimeout(ctx, 90*time.Second)
	t.Cleanup(cancel)
	p := tab{t, ctx}
	_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `
		window.problems = [];
		addEventListener("error", (event) => problems.push(event.message));
		addEventListener("securitypolicyviolation", (event) => problems.push(event.blockedURI));`})
	check(t, err)
	p.prefer("light")
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(s.dir, "report.html"))}
	p.do(chromedp.Navigate(address.String()))
	t.Cleanup(func() { p.expect(`problems.join()`, "") })
	return p
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	check(p.T, chromedp.Do(p.ctx, steps...))
}

func (p tab) press(keys ...string) {
	p.Helper()
	p.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

// search types a query after the shortcut. KeyEvent would type the "/" too,
// where a keyboard lets the page hold it back.
func (p tab) search(query string) {
	p.Helper()
	_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"})
	check(p.T, err)
	p.press(query)
}

func (p tab) click(selector string) {
	p.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

// doubleClick clicks twice, quickly, in the middle of an element.
func (p tab) doubleClick(selector string) {
	p.Helper()
	x, y := p.pointIn(selector, 0.5, 0.5)
	p.do(chromedp.MouseClickXY(x, y), chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
}

// travel goes back or forward in the history, and waits until it is there.
func (p tab) travel(steps int) {
	p.Helper()
	p.eval(fmt.Sprintf(`await new Promise((resolve) => { addEventListener("popstate", resolve); history.go(%d); })`, steps))
}

func (p tab) resize(width, height int64) {
	p.Helper()
	p.do(chromedp.EmulateViewport(width, height))
}

func (p tab) prefer(scheme string) {
	p.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}})
	check(p.T, err)
}

// eval returns an expression's value, as text, once the page has been drawn.
func (p tab) eval(expression string) string {
	p.Helper()
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](`new Promise(requestAnimationFrame).then(async () => String(`+expression+`))`, chromedp.EvalAwaitPromise))
	check(p.T, err)
	return text
}

func (p tab) expect(expression, want string) {
	p.Helper()
	if got := p.eval(expression); got != want {
		p.Errorf("%s\n got %q\nwant %q", expression, got, want)
	}
}

// shows checks the visible text of each element that the selector finds.
func (p tab) shows(selector string, want ...string) {
	p.Helper()
	p.expect(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility())
		.map((e) => e.innerText.replace(/\s+/g, " ").trim()).join("|")`, selector), strings.Join(want, "|"))
}

// pointIn returns where on the screen a share of an element's width and height is.
func (p tab) pointIn(selector string, across, down float64) (x, y float64) {
	p.Helper()
	box, err := chromedp.Run(p.ctx, chromedp.Evaluate[struct{ X, Y, Width, Height float64 }](
		`(({x, y, width, height}) => ({X: x, Y: y, Width: width, Height: height}))(document.querySelector(`+strconv.Quote(selector)+`).getBoundingClientRect())`))
	check(p.T, err)
	return box.X + across*box.Width, box.Y + down*box.Height
}

// share returns the percentage of the map that has a colour.
func (p tab) share(colour string) int {
	p.Helper()
	percent, err := strconv.Atoi(p.eval(fmt.Sprintf(`((map) => {
		const pixels = new Uint32Array(map.getContext("2d").getImageData(0, 0, map.width, map.height).data.buffer);
		const wanted = parseInt("ff" + %q.match(/\w\w/g).reverse().join(""), 16);
		return Math.round(100 * pixels.filter((pixel) => pixel === wanted).length / pixels.length);
	})(document.getElementById("map"))`, colour)))
	check(p.T, err)
	return percent
}

// colour returns an entry of one of the style sheet's palettes.
func (p tab) colour(palette string, position int) string {
	p.Helper()
	return strings.Fields(p.eval(`getComputedStyle(document.body).getPropertyValue("--` + palette + `")`))[position]
}
