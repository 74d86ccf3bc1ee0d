package build

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
	"github.com/rules-pak/rules_pak/internal/scan"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"pgregory.net/rapid"
)

// A tally counts the work of builds.
type tally struct{ written, reused, packed int }

func (*tally) Warnf(string, ...any) {}

func (c *tally) Writing(job Job, write func(Options) error) error {
	c.written++
	for _, file := range job.Files {
		if _, isReused := file.Source.(interface{ Unwrap() formats.Source }); isReused {
			c.reused++
		} else {
			c.packed++
		}
	}
	return write(Options{})
}

// A studio is a folder "art" that is packed in every format.
type studio struct {
	t        fixture.Failer
	dir      string
	settings string
}

var studioOutputs = []string{"A.fores", "B.zip", "C.vfs", "Resources.foindex"}

func (s *studio) path(parts ...string) string {
	return filepath.Join(append([]string{s.dir}, parts...)...)
}

// build runs as if it started at a time.
func (s *studio) build(out string, started time.Time) tally {
	var work tally
	_, err := s.plan(out, started).Run(context.Background(), &work)
	game.Must(s.t, err)
	return work
}

func (s *studio) plan(out string, started time.Time) *Plan {
	game.Must(s.t, os.WriteFile(s.path("pak.yaml"), nil, 0o666)) // records know it by its identity
	text := "defaults: {allow_empty: true, " + s.settings + "}\nindex: [A]\n" +
		"packs: {A: {format: fores, dir: art}, B: {format: zip, dir: art}, C: {format: vfs, dir: art}}"
	m, err := manifest.Parse(s.path("pak.yaml"), []byte(text))
	game.Must(s.t, err)
	plan, err := NewPlan(context.Background(), NewCheckout(m, s.path(out), nil), m.Packs, 2)
	game.Must(s.t, err)
	plan.scanned = started
	return plan
}

func (s *studio) checkAgainstCleanBuild() {
	game.Must(s.t, os.RemoveAll(s.path("clean")))
	s.build("clean", time.Now())
	for _, name := range studioOutputs {
		if !bytes.Equal(s.read("out", name), s.read("clean", name)) {
			s.t.Fatalf("%s differs from that of a clean build", name)
		}
	}
}

func (s *studio) read(parts ...string) []byte {
	data, err := os.ReadFile(s.path(parts...))
	game.Must(s.t, err)
	return data
}

// flipByte changes a file, but neither its size nor its modification time.
func (s *studio) flipByte(at int, parts ...string) {
	data, path := s.read(parts...), s.path(parts...)
	info, err := os.Stat(path)
	game.Must(s.t, err)
	if len(data) > 0 {
		data[at%len(data)] ^= 1
	}
	game.Must(s.t, errors.Join(os.WriteFile(path, data, 0o666), os.Chtimes(path, time.Time{}, info.ModTime())))
}

// later is when all files of a test count as settled. Builds take longer than
// a tick of the file system's clock, as they wait for their records to age.
func later() time.Time { return time.Now().Add(time.Minute) }

func needStamps(t *testing.T, dir string) {
	path := filepath.Join(dir, "probe")
	game.Must(t, os.WriteFile(path, nil, 0o666))
	if !stampFile(path).IsTrusted() {
		t.Skip("this file system does not tell when a file changed, so every build is a clean one")
	}
}

func pretendAnotherPacker(t *testing.T) func(identity string) {
	own := packerIdentity
	t.Cleanup(func() { packerIdentity = own })
	return func(identity string) { packerIdentity = func() string { return identity } }
}

func TestRebuildsEqualCleanBuilds(t *testing.T) {
	setPacker := pretendAnotherPacker(t)
	root := t.TempDir()
	needStamps(t, root)
	var total tally
	game.Must(t, flag.Set("rapid.checks", "25"))
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(root, "")
		game.Must(t, err)
		s, tree := &studio{t: t, dir: dir}, fixture.DrawTree(t)
		tree["large.x"] = fixture.Prose(1, rapid.SampledFrom([]int{10, 1<<20 + 1}).Draw(t, "large"))
		game.Lay(t, s.path("art"), tree)
		s.build("out", later())
		for step := range 6 {
			file := rapid.SampledFrom(slices.Sorted(maps.Keys(tree))).Draw(t, "file")
			other := rapid.SampledFrom(slices.Sorted(maps.Keys(tree))).Draw(t, "other")
			output, at := rapid.SampledFrom(studioOutputs).Draw(t, "output"), rapid.IntRange(0, 1<<20).Draw(t, "at")
			started := later()
			changes := map[string]func(){
				"nothing":     func() {},
				"edit":        func() { game.Lay(t, s.path("art"), fixture.Tree{file: fixture.Prose(byte(step), at%9000)}) },
				"hidden edit": func() { s.flipByte(at, "art", file) },
				"young edit":  func() { s.flipByte(at, "art", file); started = time.Now() },
				"settings": func() {
					s.settings = rapid.SampledFrom([]string{"", "level: 0", "level: 1", "min_gain: 60", "dedup: false", "timestamp: 2005-06-09"}).Draw(t, "settings")
				},
				"another packer":   func() { setPacker(fmt.Sprint(step)) },
				"damaged output":   func() { s.flipByte(at, "out", output) },
				"deleted output":   func() { game.Must(t, os.Remove(s.path("out", output))) },
				"damaged record":   func() { s.flipByte(at, "out", scan.RecordFolder, output) },
				"truncated record": func() { game.Must(t, os.Truncate(s.path("out", scan.RecordFolder, output), int64(at%100))) },
				"copy": func() {
					name := fmt.Sprint("copy", step)
					tree[name] = nil
					game.Lay(t, s.path("art"), fixture.Tree{name: s.read("art", file)})
				},
				"rename over another": func() {
					if game.Must(t, os.Rename(s.path("art", file), s.path("art", other))); file != other {
						delete(tree, file)
					}
				},
				"swapped folders": func() {
					game.Must(t, os.Rename(s.path("art"), s.path(fmt.Sprint("art", step))))
					for name := range tree {
						tree[name] = bytes.ToUpper(s.read(fmt.Sprint("art", step), name))
					}
					game.Lay(t, s.path("art"), tree)
				},
			}
			changes[rapid.SampledFrom(slices.Sorted(maps.Keys(changes))).Draw(t, "change")]()
			work := s.build("out", started)
			total.reused, total.packed = total.reused+work.reused, total.packed+work.packed
			s.checkAgainstCleanBuild()
		}
	})
	if total.reused < 100 || total.packed < 100 {
		t.Errorf("the rebuilds did %+v, which shows little", total)
	}
}

func TestRebuildsDoOnlyWhatChanged(t *testing.T) {
	setPacker := pretendAnotherPacker(t)
	s := &studio{t: t, dir: t.TempDir()}
	game.Lay(t, s.path("art"), fixture.Tree{"a": fixture.Prose(1, 900), "b": fixture.Prose(2, 900), "c/d": nil})
	needStamps(t, s.dir)
	all, none := tally{written: 3, packed: 9}, tally{}
	expect := func(when string, started time.Time, want tally) {
		t.Helper()
		if got := s.build("out", started); got != want {
			t.Errorf("%s: got %+v, want %+v", when, got, want)
		}
		s.checkAgainstCleanBuild()
	}
	beforeTheFiles := time.Now().Add(-time.Minute)
	expect("at first", beforeTheFiles, all)
	expect("after files as young as the record", later(), all)
	expect("with no change", later(), none)
	s.flipByte(0, "art", "a")
	expect("after an edit", later(), tally{written: 3, reused: 6, packed: 3})
	s.flipByte(90, "out", "A.fores")
	expect("after damage", later(), tally{written: 1, packed: 3})
	setPacker("another")
	expect("with another packer", later(), all)
	s.settings = "level: 1"
	expect("with another level", later(), tally{written: 2, packed: 6})
	s.settings = "level: 1, max_size: 1 MB"
	expect("with a budget", later(), none)
}
