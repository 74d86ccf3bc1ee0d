//go:build bazel

package bazel

import (
	"cmp"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var (
	checkout  string // of rules_pak
	packer    string // as `go build` makes it
	diskCache string // outlives the run
	scratch   string // does not
)

const (
	newestVersion = "9.0.0" // of Bazel
	// noCompiler is a line for a bazelrc. With it, looking for a C compiler fails the build.
	noCompiler = "common --repo_env=CC=no-such-compiler"
)

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "bazel"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	if checkout, err = filepath.Abs("../.."); err != nil {
		log.Fatal(err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		log.Fatal(err)
	}
	packer, diskCache = filepath.Join(scratch, "bin", "packer"), filepath.Join(cache, "rules_pak", "disk-cache")
	build := command(checkout, "go", "build", "-o", packer, "./tools/packer")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		log.Fatalf("building the packer: %v\n%s", err, output)
	}
	m.Run()
	if sourceWorkspace != nil {
		if err := sourceWorkspace.close(); err != nil {
			log.Fatal(err)
		}
	}
}

func command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	return cmd
}

// output runs a command that must succeed, and returns its standard output.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o666)
}

// A workspace is a Bazel module with its server.
type workspace struct {
	t       *testing.T
	dir     string
	version string // of Bazel
	state   string // a folder outside the module, for the bazelrc, the log and the output base
}

func (w *workspace) rc() string         { return filepath.Join(w.state, "bazelrc") }
func (w *workspace) log() string        { return filepath.Join(w.state, "log.json") }
func (w *workspace) outputBase() string { return filepath.Join(w.state, "output") }

// defaultVersion is USE_BAZEL_VERSION, or else what .bazelversion says.
func defaultVersion(t *testing.T) string {
	pinned, err := os.ReadFile(filepath.Join(checkout, ".bazelversion"))
	check(t, err)
	return cmp.Or(os.Getenv("USE_BAZEL_VERSION"), strings.TrimSpace(string(pinned)))
}

// resetRC writes the settings that all tests start from.
func (w *workspace) resetRC() {
	// The JVM's optimizing compiler costs a short-lived server more than it saves.
	// The sandbox has its own /tmp, which would hide a checkout that lies there.
	check(w.t, writeFile(w.rc(), fmt.Sprintf(`startup --output_base=%s --max_idle_secs=600
startup --host_jvm_args=-XX:TieredStopAtLevel=1
common --noshow_progress --color=no
build --symlink_prefix=%s/ --test_output=errors --sandbox_add_mount_pair=%s
build:log --execution_log_json_file=%s
`, w.outputBase(), filepath.Join(w.state, "links"), checkout, w.log())))
}

// close ends the server, and makes its read-only folders removable.
func (w *workspace) close() error {
	if said, err := w.command(w.dir, "shutdown").CombinedOutput(); err != nil {
		return fmt.Errorf("bazel shutdown: %w\n%s", err, said)
	}
	return filepath.WalkDir(w.outputBase(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			err = os.Chmod(path, 0o777)
		}
		return err
	})
}

// configure adds a line to the workspace's bazelrc.
func (w *workspace) configure(line string) {
	lines, err := os.ReadFile(w.rc())
	check(w.t, err)
	check(w.t, writeFile(w.rc(), string(lines)+line+"\n"))
}

func (w *workspace) write(name, content string) {
	check(w.t, writeFile(filepath.Join(w.dir, name), content))
}

// command prepares to run Bazel in dir, a folder of the workspace.
func (w *workspace) command(dir string, args ...string) *exec.Cmd {
	cmd := command(dir, filepath.Join(checkout, "bazelw"), append([]string{"--bazelrc=" + w.rc()}, args...)...)
	cmd.Env = append(cmd.Environ(), "USE_BAZEL_VERSION="+w.version)
	return cmd
}

func (w *workspace) bazel(args ...string) string {
	w.t.Helper()
	return output(w.t, w.command(w.dir, args...))
}

// newWorkspace returns an empty folder with a server of its own.
func newWorkspace(t *testing.T, version string) *workspace {
	w := &workspace{t, t.TempDir(), version, t.TempDir()}
	w.resetRC()
	t.Cleanup(func() { check(t, w.close()) })
	return w
}

// newPrebuiltWorkspace makes a module that registers the packer as a prebuilt
// toolchain, and depends on a second module, @art. Its output base starts empty.
func newPrebuiltWorkspace(t *testing.T, version string) *workspace {
	w := newWorkspace(t, version)
	check(t, os.CopyFS(w.dir, os.DirFS("testdata/workspace")))
	check(t, os.Link(packer, filepath.Join(w.dir, "packer")))
	w.write("MODULE.bazel", fmt.Sprintf(`
bazel_dep(name = "rules_pak")
local_path_override(module_name = "rules_pak", path = %q)
bazel_dep(name = "rules_pkg", version = "1.0.1")
bazel_dep(name = "art")
local_path_override(module_name = "art", path = "art")
register_toolchains("//:prebuilt")
`, checkout))
	return w
}

var sourceWorkspace *workspace

// emptySourceWorkspace returns an empty folder for a module that compiles Go.
// Its users share a server, and so take turns: a new one would fetch and
// analyse all Go modules again.
func emptySourceWorkspace(t *testing.T) *workspace {
	if sourceWorkspace == nil {
		sourceWorkspace = &workspace{nil, filepath.Join(scratch, "module"), defaultVersion(t), filepath.Join(scratch, "state")}
	}
	w := sourceWorkspace
	w.t = t
	// The folder itself stays, as the server runs in it.
	check(t, os.MkdirAll(w.dir, 0o777))
	entries, err := os.ReadDir(w.dir)
	check(t, err)
	for _, entry := range entries {
		check(t, os.RemoveAll(filepath.Join(w.dir, entry.Name())))
	}
	t.Cleanup(func() {
		// Bazel can be shut down only from a module.
		w.write("MODULE.bazel", "")
	})
	w.resetRC()
	w.prepareForGo()
	return w
}

// prepareForGo has the module compile Go as our own checkout does, so that both
// use the same entries of the disk cache. It also takes the C compiler away.
func (w *workspace) prepareForGo() {
	w.configure("build --incompatible_strict_action_env --disk_cache=" + diskCache)
	w.configure(noCompiler + " --repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1")
}
