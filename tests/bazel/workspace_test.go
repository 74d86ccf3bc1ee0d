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
)

func TestMain(m *testing.M) {
	bin, err := os.MkdirTemp("", "packer")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin)
	if checkout, err = filepath.Abs("../.."); err != nil {
		log.Fatal(err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		log.Fatal(err)
	}
	packer, diskCache = filepath.Join(bin, "packer"), filepath.Join(cache, "rules_pak", "disk-cache")
	build := command(checkout, "go", "build", "-o", packer, "./tools/packer")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		log.Fatalf("building the packer: %v\n%s", err, output)
	}
	m.Run()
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

// A workspace is a Bazel module with its server and an output base that starts empty.
type workspace struct {
	t       *testing.T
	dir     string
	version string // of Bazel
	rc      string // a bazelrc outside the module
	log     string // where --config=log puts the execution log
}

// defaultVersion is USE_BAZEL_VERSION, or else what .bazelversion says.
func defaultVersion(t *testing.T) string {
	pinned, err := os.ReadFile(filepath.Join(checkout, ".bazelversion"))
	check(t, err)
	return cmp.Or(os.Getenv("USE_BAZEL_VERSION"), strings.TrimSpace(string(pinned)))
}

func openWorkspace(t *testing.T, dir, version string) *workspace {
	scratch := t.TempDir()
	w := &workspace{t, dir, version, filepath.Join(scratch, "bazelrc"), filepath.Join(scratch, "log.json")}
	outputBase := filepath.Join(scratch, "output")
	check(t, writeFile(w.rc, fmt.Sprintf(`startup --output_base=%s --max_idle_secs=600
common --noshow_progress --color=no
build --symlink_prefix=%s/ --test_output=errors
build:log --execution_log_json_file=%s
`, outputBase, filepath.Join(scratch, "links"), w.log)))
	// The sandbox has its own /tmp, which would hide a checkout that lies there.
	w.configure("build --sandbox_add_mount_pair=" + checkout)
	t.Cleanup(func() {
		w.bazel("shutdown")
		// Bazel leaves read-only folders, which only root could remove.
		check(t, filepath.WalkDir(outputBase, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				err = os.Chmod(path, 0o777)
			}
			return err
		}))
	})
	return w
}

// configure adds a line to the workspace's bazelrc.
func (w *workspace) configure(line string) {
	lines, err := os.ReadFile(w.rc)
	check(w.t, err)
	check(w.t, writeFile(w.rc, string(lines)+line+"\n"))
}

// shareGoBuilds lets the workspace reuse the Go code that others have compiled.
// Without cgo, all tools share one build of the standard library.
func (w *workspace) shareGoBuilds() {
	w.configure("build --incompatible_strict_action_env --disk_cache=" + diskCache)
	if strings.HasPrefix(w.version, "7.") {
		w.configure("build --@@rules_go~//go/config:pure")
	}
}

func (w *workspace) write(name, content string) {
	check(w.t, writeFile(filepath.Join(w.dir, name), content))
}

// command prepares to run Bazel in dir, a folder of the workspace.
func (w *workspace) command(dir string, args ...string) *exec.Cmd {
	cmd := command(dir, filepath.Join(checkout, "bazelw"), append([]string{"--bazelrc=" + w.rc}, args...)...)
	cmd.Env = append(cmd.Environ(), "USE_BAZEL_VERSION="+w.version)
	return cmd
}

func (w *workspace) bazel(args ...string) string {
	w.t.Helper()
	return output(w.t, w.command(w.dir, args...))
}

// newPrebuiltWorkspace makes a module that registers the packer as a prebuilt
// toolchain, and depends on a second module, @art.
func newPrebuiltWorkspace(t *testing.T, version string) *workspace {
	w := openWorkspace(t, t.TempDir(), version)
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
