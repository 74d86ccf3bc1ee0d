//go:build bazel

package bazel

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const dependency = "bazel_dep(name = \"rules_pak\")\n"

// TestModules takes rules_pak as users do who build the packer from source.
func TestModules(t *testing.T) {
	archive, unpacked := releaseModule(t)

	t.Run("archive_override", func(t *testing.T) {
		w := emptySourceWorkspace(t)
		w.addSampleGame(dependency + archiveOverride(archive))
		w.buildSampleGame()
		w.bazel(append([]string{"build", "--nobuild"}, readPresubmit(t, unpacked).Tasks["verify_targets"].BuildTargets...)...)
		checkOwnCompressor(t, w)
	})

	t.Run("git_override", func(t *testing.T) {
		commit := output(t, command(unpacked, "sh", "-ec",
			"git init -q; git add -Af; git -c user.name=test -c user.email=test@example.com commit -qm test; git rev-parse HEAD"))
		w := emptySourceWorkspace(t)
		w.addSampleGame(dependency + fmt.Sprintf("git_override(module_name = \"rules_pak\", remote = %q, commit = %q)\n", "file://"+unpacked, commit))
		w.buildSampleGame()
	})
}

// TestNewestBazelWithOldestGo tries both ends at once, as each would compile
// Go's standard library again. The first SDK in the module graph both fetches and
// compiles our code, and it is the user's for whoever lists rules_go before us.
func TestNewestBazelWithOldestGo(t *testing.T) {
	t.Parallel()
	archive, _ := releaseModule(t)
	version := output(t, command(checkout, "go", "list", "-m", "-f", "{{.GoVersion}}"))
	w := newWorkspace(t, newestVersion)
	w.prepareForGo()
	locate := command(w.dir, "go", "env", "GOROOT")
	locate.Env = append(locate.Environ(), "GOTOOLCHAIN=go"+version)
	sdk := output(t, locate)
	check(t, os.Symlink(sdk, filepath.Join(w.dir, "sdk")))
	// The sandbox has its own /tmp, which would hide a module cache there.
	w.configure(fmt.Sprintf("build --sandbox_add_mount_pair=%q", sdk))
	w.addSampleGame(fmt.Sprintf(`bazel_dep(name = "rules_go", version = "0.59.0")
go_sdk = use_extension("@rules_go//go:extensions.bzl", "go_sdk")
go_sdk.wrap(root_file = "//:sdk/VERSION", version = %q)
`, version) + dependency + archiveOverride(archive))
	w.buildSampleGame()
	w.bazel("build", "//:gazelle_language")

	if got := output(t, command(w.bazel("info", "execution_root"), "go", "version", w.packerOf("//:smallest"))); !strings.Contains(got, ": go"+version) {
		t.Errorf("the packer was not built by Go %s, but is %s", version, got)
	}
}

// archiveOverride returns the line of MODULE.bazel that takes rules_pak from a release's archive.
func archiveOverride(archive string) string {
	return fmt.Sprintf("archive_override(module_name = \"rules_pak\", urls = [%q], strip_prefix = %q)\n", "file://"+archive, strings.TrimSuffix(filepath.Base(archive), ".tar.gz"))
}

// addSampleGame fills the workspace with the sample game and the given MODULE.bazel.
func (w *workspace) addSampleGame(module string) {
	check(w.t, os.CopyFS(w.dir, os.DirFS("testdata/module")))
	check(w.t, os.CopyFS(filepath.Join(w.dir, "assets"), os.DirFS(filepath.Join(checkout, "assets"))))
	w.write("MODULE.bazel", module)
}

// buildSampleGame builds the sample game, and compares it with what the command makes.
func (w *workspace) buildSampleGame() {
	want := w.t.TempDir()
	output(w.t, command(checkout, packer, "build", "-f", "assets/pak.yaml", "-o", want))
	w.bazel("build", "//:smallest", "//assets:all")
	output(w.t, command(want, "sh", "-ec", `for file in *; do cmp "$file" "$0/assets/$file"; done`, w.bazel("info", "bazel-bin")))
}

// packerOf returns the program that would pack a target, from the execution root.
func (w *workspace) packerOf(target string, flags ...string) string {
	var graph struct {
		Actions []struct{ Arguments []string }
	}
	said := w.bazel(append([]string{"aquery", "--output=jsonproto", "mnemonic(AssetPack, " + target + ")"}, flags...)...)
	check(w.t, json.Unmarshal([]byte(said), &graph))
	return graph.Actions[0].Arguments[0]
}

// release runs tools/release, and returns the module's archive and what was printed.
func release(t *testing.T, dist string, args ...string) (archive, printed string) {
	printed = output(t, command(checkout, "go", append([]string{"run", "./tools/release", "-o", dist}, args...)...))
	archives, err := filepath.Glob(filepath.Join(dist, "*.tar.gz"))
	check(t, err)
	return archives[0], printed
}

// releaseModule returns the archive of a module with no prebuilt packers, and its folder once unpacked.
func releaseModule(t *testing.T) (archive, unpacked string) {
	archive, _ = release(t, t.TempDir(), "module")
	output(t, command(filepath.Dir(archive), "tar", "xf", archive))
	return archive, strings.TrimSuffix(archive, ".tar.gz")
}

// checkOwnCompressor gives the module a Go program that uses our libraries and
// another version of our compressor.
func checkOwnCompressor(t *testing.T, w *workspace) {
	const compressor, theirs = "github.com/klauspost/compress", "v1.18.0"
	ours := output(t, command(checkout, "go", "list", "-m", "-f", "{{.Version}}", compressor))
	// A replace also stands for versions later than ours, which may not exist yet.
	w.write("go.mod", fmt.Sprintf("module example.com/game\n\ngo 1.25\n\nrequire %[1]s %[2]s\n\nreplace %[1]s => %[1]s %[2]s\n", compressor, theirs))
	output(t, command(w.dir, "go", "mod", "download", compressor))
	module, err := os.ReadFile(filepath.Join(w.dir, "MODULE.bazel"))
	check(t, err)
	w.write("MODULE.bazel", string(module)+`
bazel_dep(name = "rules_go", version = "0.59.0")
bazel_dep(name = "gazelle", version = "0.47.0")
go_deps = use_extension("@gazelle//:extensions.bzl", "go_deps")
go_deps.from_file(go_mod = "//:go.mod")
use_repo(go_deps, "com_github_klauspost_compress")
`)
	if got := w.bazel("run", "//program"); got != "both compressors work" {
		t.Errorf("the program says %q", got)
	}

	// source finds the one copy of the compressor's core among a target's dependencies.
	source := func(target string) []byte {
		path := w.bazel("cquery", "--output=files", `filter("//flate:deflate.go$", deps(`+target+`))`)
		data, err := os.ReadFile(filepath.Join(w.bazel("info", "output_base"), path))
		check(t, err)
		return data
	}
	released := func(version string) []byte {
		data, err := os.ReadFile(filepath.Join(output(t, command(checkout, "go", "env", "GOMODCACHE")), compressor+"@"+version, "flate/deflate.go"))
		check(t, err)
		return data
	}
	if bytes.Equal(released(ours), released(theirs)) {
		t.Fatalf("%s and %s cannot be told apart", ours, theirs)
	}
	if !bytes.Equal(source("@com_github_klauspost_compress//flate"), released(theirs)) {
		t.Errorf("the module does not get its own %s", theirs)
	}
	if !bytes.Equal(source("//:smallest"), released(ours)) {
		t.Errorf("the packer does not get %s, which our go.mod and go.sum name", ours)
	}
}
