//go:build bazel

package bazel

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// TestFirstBuild hosts a release, and takes it as a user does who has no compiler at all.
func TestFirstBuild(t *testing.T) {
	t.Parallel()
	server := t.TempDir()
	host, dist := startNginx(t, server), filepath.Join(server, "root")
	archive, printed := release(t, dist, "-url", host, "module", "linux/"+runtime.GOARCH, "windows/amd64")
	archive = filepath.Base(archive)
	_, module, _ := strings.Cut(printed, "MODULE.bazel:")
	ours := strings.NewReplacer("rules_pak", "packer", ".tar.gz", "-linux-"+runtime.GOARCH).Replace(archive)

	for _, version := range slices.Compact([]string{defaultVersion(t), newestVersion}) {
		t.Run(version, func(t *testing.T) {
			requests := filepath.Join(server, "requests")
			check(t, os.Truncate(requests, 0))
			w := newWorkspace(t, version)
			w.configure(noCompiler + " --repository_cache=")
			w.addSampleGame(module)
			checkRefusesOtherBytes(t, w, filepath.Join(dist, ours))
			w.buildSampleGame()
			w.bazel("test", "//assets:all")

			log, err := os.ReadFile(requests)
			check(t, err)
			if got, want := slices.Compact(strings.Fields(string(log))), []string{"/" + archive, "/" + ours}; !slices.Equal(got, want) {
				t.Errorf("Bazel asked for %q, want %q", got, want)
			}
			for _, unwanted := range []string{"*/bin/go", "*go_deps*", "*local_config_cc"} {
				if found, _ := filepath.Glob(filepath.Join(w.outputBase(), "external", unwanted)); len(found) > 0 {
					t.Errorf("Bazel fetched %q", found)
				}
			}

			w.write("workers/BUILD.bazel", `platform(
    name = "windows",
    constraint_values = ["@@platforms//cpu:x86_64", "@@platforms//os:windows"],
)`)
			if got := w.packerOf("//:smallest", "--extra_execution_platforms=//workers:windows"); path.Base(got) != "packer.exe" {
				t.Errorf("a remote worker with Windows would run %s", got)
			}
		})
	}
}

// checkRefusesOtherBytes builds while the host has a packer that is one byte longer.
func checkRefusesOtherBytes(t *testing.T, w *workspace, hosted string) {
	released, err := os.ReadFile(hosted)
	check(t, err)
	check(t, writeFile(hosted, string(released)+"\n"))
	said, err := w.command(w.dir, "build", "//:smallest").CombinedOutput()
	check(t, writeFile(hosted, string(released)))
	if err == nil || !strings.Contains(string(said), "Checksum was") {
		t.Errorf("with a changed packer on the host, Bazel ends with %v and says:\n%s", err, said)
	}
}
