package install_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/formats/mount"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

// A watcher hears of each change to a folder just before it, and can make it fail.
type watcher func(step string) error

func watched(watch watcher) func(disk.Dir) disk.Dir {
	return func(dir disk.Dir) disk.Dir { return watchedDir{dir, watch} }
}

func (w watcher) do(step, name string, change func() error) error {
	if strings.HasPrefix(name, ".packer-") && name != install.RecordName {
		name = "temp"
	}
	if err := w(step + " " + name); err != nil {
		return err
	}
	return change()
}

type watchedDir struct {
	disk.Dir
	watch watcher
}

func (d watchedDir) open(step, name string, open func(string) (disk.File, error)) (disk.File, error) {
	file := watchedFile{name: name, watch: d.watch}
	err := d.watch.do(step, name, func() (err error) {
		file.File, err = open(name)
		return err
	})
	return file, err
}

func (d watchedDir) Create(name string) (disk.File, error) {
	return d.open("create", name, d.Dir.Create)
}
func (d watchedDir) Edit(name string) (disk.File, error) { return d.open("open", name, d.Dir.Edit) }

// Syncs do nothing: no test cuts the power, and they would take most of the time.
func (d watchedDir) Sync() error  { return d.watch("sync folder") }
func (f watchedFile) Sync() error { return f.watch.do("sync", f.name, func() error { return nil }) }

func (d watchedDir) Remove(name string) error {
	return d.watch.do("remove", name, func() error { return d.Dir.Remove(name) })
}

func (d watchedDir) Rename(from, to string) error {
	return d.watch.do("rename to", to, func() error { return d.Dir.Rename(from, to) })
}

type watchedFile struct {
	disk.File
	name  string
	watch watcher
}

// WriteAt is half done when the watcher hears of it.
func (f watchedFile) WriteAt(b []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(b[:len(b)/2], offset)
	if err != nil {
		return n, err
	}
	err = f.watch.do("write", f.name, func() (err error) {
		n, err = f.File.WriteAt(b, offset)
		return err
	})
	return n, err
}

func (f watchedFile) Write(b []byte) (int, error) {
	n, err := f.File.Write(b[:len(b)/2])
	if err != nil {
		return n, err
	}
	return len(b), f.watch.do("write", f.name, func() error {
		_, err := f.File.Write(b[n:])
		return err
	})
}

func (f watchedFile) Truncate(size int64) error {
	return f.watch.do("truncate", f.name, func() error { return f.File.Truncate(size) })
}

func unwatched(string) error { return nil }

func stepsOf(t fixture.Failer, dirs install.Dirs) (steps []string) {
	_, err := install.UpdateThrough(context.Background(), dirs, watched(func(step string) error {
		steps = append(steps, step)
		return nil
	}))
	game.Must(t, err)
	return steps
}

func TestOrderOfSteps(t *testing.T) {
	const appending = "write P, write P, sync P, write P, sync P, sync folder, "
	const creating = "create P, write P, sync P, "
	const removing = "sync folder, remove P, sync folder, "
	const staging = "create temp, write temp, "
	placing := func(name string) string { return "rename to " + name + ", sync folder, " }
	record, index := staging+"sync temp, "+placing(install.RecordName), staging+"sync temp, "+placing(fores.IndexName)
	patching := func(steps string) string { return staging + record + "open temp, " + steps + index + "remove temp, " }
	replacing := func(steps string) string { return staging + "sync temp, " + record + steps + "sync folder, " + index }
	for name, want := range map[string]string{
		"first patch":             patching(creating + appending),
		"second patch":            patching("open P, truncate P, " + appending),
		"foreign patch":           patching(removing + creating + appending),
		"patch outgrows the pack": replacing("rename to Art.fores, " + removing),
		"patch without base":      replacing(removing + "rename to Art.fores, "),
	} {
		s := situations(t)[name]
		steps := stepsOf(t, install.Dirs{Install: lay(t, s.installed), Release: lay(t, withIndex(t, fixture.Tree{"Art.fores": game.Pack(t, s.next)}, "Art"))})
		got := strings.ReplaceAll(strings.Join(steps, ", "), "Art.patch.fores", "P") + ", "
		got = regexp.MustCompile("(write temp, )+").ReplaceAllString(got, "$1")
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

// A scenario is an update in which every situation comes up.
type scenario struct {
	installed fixture.Tree
	release   string
	old, new  map[string]string // views, by file name
	finished  fixture.Tree
	steps     int
}

// newScenario gives each of the situations a pack of its own.
func newScenario(t *testing.T, situations map[string]situation) *scenario {
	s := &scenario{installed: fixture.Tree{"UI.vfs": game.VFS(t, version(1))}}
	release := fixture.Tree{"UI.vfs": game.VFS(t, version(2))}
	for pack, situation := range situations {
		release[pack+fores.Ext] = game.Pack(t, situation.next)
		for name, content := range situation.installed {
			s.installed[strings.Replace(name, "Art", pack, 1)] = content
		}
	}
	s.release = lay(t, withIndex(t, release, slices.Sorted(maps.Keys(situations))...))
	dirs := s.start(t, t.TempDir())
	s.old, s.new = map[string]string{}, map[string]string{}
	for name := range release {
		s.old[name], s.new[name] = view(dirs.Install, name), view(s.release, name)
	}
	s.steps = len(stepsOf(t, dirs))
	s.finished = game.Snapshot(t, dirs.Install)
	return s
}

// start puts dir in the state before the update.
func (s *scenario) start(t *testing.T, dir string) install.Dirs {
	game.Must(t, os.RemoveAll(dir))
	return install.Dirs{Install: game.Lay(t, dir, s.installed), Release: s.release}
}

// view returns as text what a game would get from an archive.
func view(dir, name string) string {
	path := filepath.Join(dir, name)
	if filepath.Ext(name) != fores.Ext {
		content, _ := os.ReadFile(path)
		return string(content)
	}
	if _, err := os.Stat(path); err != nil {
		path += ".fobackup"
	}
	pack, err := mount.OpenPair(path, fores.PatchPath(filepath.Join(dir, name)))
	if err != nil {
		return "nothing"
	}
	defer pack.Close()
	var text []byte
	for resource := range pack.All() {
		content, err := resource.ReadAll(nil)
		text = append(fmt.Appendln(text, resource.Path, err), content...)
	}
	return string(text)
}

// checkRecovery holds a stopped update to its promises.
func (s *scenario) checkRecovery(t *testing.T, dirs install.Dirs, moment string) {
	t.Helper()
	for name := range s.new {
		if got := view(dirs.Install, name); got != s.old[name] && got != s.new[name] {
			t.Fatalf("%s: %s is neither the old release nor the new", moment, name)
		}
	}
	_, err := install.UpdateThrough(t.Context(), dirs, watched(unwatched))
	game.Must(t, err)
	files := game.Snapshot(t, dirs.Install)
	files[install.RecordName] = s.finished[install.RecordName]
	if !maps.EqualFunc(files, s.finished, bytes.Equal) {
		t.Fatalf("%s: the next run ends otherwise than an unbroken one, with %s", moment, names(t, dirs.Install))
	}
}

func crashSituations(t *testing.T) map[string]situation {
	all := situations(t)
	base := game.Pack(t, version(1))
	// Its new base heals the old pair, which the next run may then patch. That
	// is right, but not what these tests can compare.
	all["damaged data"] = situation{installed: all["damaged data"].installed, next: version(2)}
	all["backup"] = situation{installed: fixture.Tree{"Art.fores.fobackup": base}, next: version(2)}
	return all
}

func TestFailureAtEveryStep(t *testing.T) {
	errInjected := errors.New("injected")
	for name, only := range crashSituations(t) {
		t.Run(name, func(t *testing.T) {
			s, dir := newScenario(t, map[string]situation{"Art": only}), t.TempDir()
			for failing := range s.steps {
				// A full disk fails what follows as well, a hiccup does not.
				for _, lasting := range []bool{false, true} {
					dirs, done, moment := s.start(t, dir), 0, ""
					_, err := install.UpdateThrough(t.Context(), dirs, watched(func(step string) error {
						if done++; done-1 == failing || lasting && moment != "" {
							moment += step + " fails; "
							return errInjected
						}
						return nil
					}))
					if !errors.Is(err, errInjected) {
						t.Fatalf("%s: Update gives %v", moment, err)
					}
					s.checkRecovery(t, dirs, moment)
				}
			}
		})
	}
}

const victimVariable = "INSTALL_TEST_VICTIM"

func TestMain(m *testing.M) {
	if os.Getenv(victimVariable) != "" {
		beVictim(install.Dirs{Install: os.Args[1], Release: os.Args[2]}, os.Args[3])
	}
	os.Exit(m.Run())
}

// beVictim updates, speaks up at one step and goes on, so that the kill comes
// anywhere shortly after. It does not get past the third step from there.
func beVictim(dirs install.Dirs, stepNumber string) {
	stepsLeft, _ := strconv.Atoi(stepNumber)
	hang := func() { _, _ = io.Copy(io.Discard, os.Stdin) }
	_, err := install.UpdateThrough(context.Background(), dirs, watched(func(step string) error {
		switch stepsLeft--; stepsLeft {
		case -1:
			fmt.Println(step)
		case -4:
			hang()
		}
		return nil
	}))
	fmt.Println("ended:", err)
	hang()
	os.Exit(1)
}

func TestKilledAt200Moments(t *testing.T) {
	s, dir := newScenario(t, crashSituations(t)), t.TempDir()
	self, err := os.Executable()
	game.Must(t, err)
	random := rand.New(rand.NewPCG(4, 0))
	order, states := random.Perm(s.steps), map[string]bool{}
	for i := range 200 {
		dirs := s.start(t, dir)
		victim := exec.CommandContext(t.Context(), self, dirs.Install, dirs.Release, strconv.Itoa(order[i%len(order)]))
		victim.Env = append(os.Environ(), victimVariable+"=1")
		_, inErr := victim.StdinPipe()
		out, outErr := victim.StdoutPipe()
		game.Must(t, errors.Join(inErr, outErr, victim.Start()))
		step, err := bufio.NewReader(out).ReadString('\n')
		time.Sleep(time.Duration(random.IntN(2)*random.IntN(100)) * time.Microsecond)
		game.Must(t, errors.Join(err, victim.Process.Kill()))
		if _ = victim.Wait(); strings.HasPrefix(step, "ended") {
			t.Fatal(step)
		}
		var state []byte
		for name, content := range game.Snapshot(t, dir) {
			state = append(state, byte(len(name)+len(content)))
		}
		slices.Sort(state)
		states[string(state)] = true
		s.checkRecovery(t, dirs, "killed near "+step)
	}
	if len(states) < 30 {
		t.Errorf("the kills left only %d different states", len(states))
	}
}
