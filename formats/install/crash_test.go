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
	"sync"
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

// updateWatched calls watch on one goroutine at a time.
func updateWatched(ctx context.Context, dirs install.Dirs, watch watcher, change ...func(*install.Options)) ([]install.Outcome, error) {
	var mu sync.Mutex
	inTurn := func(step string) error {
		mu.Lock()
		defer mu.Unlock()
		return watch(step)
	}
	options := optionsWith(change...)
	options.Threads = 1
	return install.Machine{Wrap: func(dir disk.Dir) disk.Dir { return watchedDir{dir, inTurn} }}.Update(ctx, dirs, options)
}

func (w watcher) do(step, name string, change func() error) error {
	if strings.HasPrefix(filepath.ToSlash(name), disk.KeptFolder) {
		name = "kept"
	} else if strings.HasPrefix(name, ".packer-") && name != install.RecordName {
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
func (d watchedDir) Sync(names ...string) error {
	if len(names) > 0 && strings.HasSuffix(names[len(names)-1], ".staging") {
		return d.watch("sync staged")
	}
	return d.watch("sync folder")
}

func (f watchedFile) Sync() error { return f.watch.do("sync", f.name, func() error { return nil }) }

func (d watchedDir) Remove(name string) error {
	return d.watch.do("remove", name, func() error { return d.Dir.Remove(name) })
}

func (d watchedDir) Rename(from, to string) error {
	if !strings.HasPrefix(from, ".packer-") {
		return d.watch.do("take away", from, func() error { return d.Dir.Rename(from, to) })
	}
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
	_, err := updateWatched(context.Background(), dirs, func(step string) error {
		steps = append(steps, step)
		return nil
	})
	game.Must(t, err)
	return steps
}

func TestOrderOfSteps(t *testing.T) {
	const staging, removing = "create temp, write temp, ", "sync folder, take away P, sync folder, "
	replacing := func(name string) string { return staging + "sync temp, rename to " + name + ", sync folder, " }
	record := replacing(install.RecordName)
	committing := func(steps string) string {
		return staging + "sync staged, " + record + steps + "sync folder, " + replacing(fores.IndexName) + record
	}
	for name, test := range map[string]struct {
		history []int
		lost    string
		want    string
	}{
		"first patch":             {[]int{1, 2}, "", committing("rename to P, ")},
		"second patch":            {[]int{1, 2, 3}, "", committing("rename to P, ")},
		"patch outgrows the pack": {[]int{1, 2, 21}, "", committing("rename to Art.fores, " + removing)},
		"patch without base":      {[]int{1, 2, 1}, "Art.fores", committing(removing + "rename to Art.fores, ")},
	} {
		dirs := install.Dirs{Install: t.TempDir()}
		var steps []string
		for i, n := range test.history {
			if i == len(test.history)-1 && test.lost != "" {
				game.Must(t, os.Remove(filepath.Join(dirs.Install, test.lost)))
			}
			dirs.Release = lay(t, withIndex(t, fixture.Tree{"Art.fores": game.Pack(t, version(n))}, "Art"))
			steps = stepsOf(t, dirs)
		}
		got := strings.ReplaceAll(strings.Join(steps, ", "), "Art.patch.fores", "P") + ", "
		if got = regexp.MustCompile("((write|truncate) temp, )+").ReplaceAllString(got, "write temp, "); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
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
	s.finished = gameFiles(t, dirs.Install)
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
	_, err := updateWatched(t.Context(), dirs, unwatched)
	game.Must(t, err)
	if !maps.EqualFunc(gameFiles(t, dirs.Install), s.finished, bytes.Equal) || len(leftovers(t, dirs.Install)) > 0 {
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
					_, err := updateWatched(t.Context(), dirs, func(step string) error {
						if done++; done-1 == failing || lasting && moment != "" {
							moment += step + " fails; "
							return errInjected
						}
						return nil
					})
					if !errors.Is(err, errInjected) {
						t.Fatalf("%s: Update gives %v", moment, err)
					}
					s.checkRecovery(t, dirs, moment)
				}
			}
		})
	}
}

// With one of these set, the test program stands in for another program.
const victimVariable, holderVariable = "INSTALL_TEST_VICTIM", "INSTALL_TEST_HOLDER"

func TestMain(m *testing.M) {
	if os.Getenv(victimVariable) != "" {
		beVictim(install.Dirs{Install: os.Args[1], Release: os.Args[2]}, os.Args[3])
	}
	if os.Getenv(holderVariable) != "" {
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	os.Exit(m.Run())
}

// beVictim updates, speaks up at one step and goes on, so that the kill comes
// anywhere shortly after. It does not get past the third step from there.
func beVictim(dirs install.Dirs, stepNumber string) {
	stepsLeft, _ := strconv.Atoi(stepNumber)
	hang := func() { _, _ = io.Copy(io.Discard, os.Stdin) }
	_, err := updateWatched(context.Background(), dirs, func(step string) error {
		switch stepsLeft--; stepsLeft {
		case -1:
			fmt.Println(step)
		case -4:
			hang()
		}
		return nil
	})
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
