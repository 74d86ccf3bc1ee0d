//go:build bazel

package bazel

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestModules takes rules_pak as users do, with the packer built from source.
func TestModules(t *testing.T) {
	const dependency = "bazel_dep(name = \"rules_pak\")\n"
	archive, unpacked := releaseModule(t)
	fromArchive := fmt.Sprintf("archive_override(module_name = \"rules_pak\", urls = [%q], strip_prefix = %q)\n", "file://"+archive, filepath.Base(unpacked))

	want := t.TempDir()
	output(t, command(checkout, packer, "build", "-f", "assets/pak.yaml", "-o", want))

	// buildGame builds the sample game in a module, and compares it with what the command made.
	buildGame := func(t *testing.T, w *workspace, module string) {
		check(t, os.CopyFS(w.dir, os.DirFS("testdata/module")))
		check(t, os.CopyFS(filepath.Join(w.dir, "assets"), os.DirFS(filepath.Join(checkout, "assets"))))
		w.write("MODULE.bazel", module)
		w.bazel("build", "//:smallest", "//assets:all")
		output(t, command(want, "sh", "-ec", `for file in *; do cmp "$file" "$0/assets/$file"; done`, w.bazel("info", "bazel-bin")))
	}

	t.Run("archive_override", func(t *testing.T) {
		w := emptySourceWorkspace(t)
		buildGame(t, w, dependency+fromArchive)
		w.bazel(append([]string{"build", "--nobuild"}, readPresubmit(t, unpacked).Tasks["verify_targets"].BuildTargets...)...)
		checkOwnCompressor(t, w)
	})

	t.Run("git_override", func(t *testing.T) {
		commit := output(t, command(unpacked, "sh", "-ec",
			"git init -q; git add -Af; git -c user.name=test -c user.email=test@example.com commit -qm test; git rev-parse HEAD"))
		override := fmt.Sprintf("git_override(module_name = \"rules_pak\", remote = %q, commit = %q)\n", "file://"+unpacked, commit)
		buildGame(t, emptySourceWorkspace(t), dependency+override)
	})

	// The first SDK in the module graph both fetches and compiles our code. It is
	// this one for whoever lists rules_go before us.
	t.Run("older SDK", func(t *testing.T) {
		const version = "1.25.0"
		w := emptySourceWorkspace(t)
		locate := command(w.dir, "go", "env", "GOROOT")
		locate.Env = append(locate.Environ(), "GOTOOLCHAIN=go"+version)
		sdk := output(t, locate)
		check(t, os.Symlink(sdk, filepath.Join(w.dir, "sdk")))
		// The sandbox has its own /tmp, which would hide a module cache there.
		w.write(".bazelrc", fmt.Sprintf("build --sandbox_add_mount_pair=%q\n", sdk))
		buildGame(t, w, fmt.Sprintf(`bazel_dep(name = "rules_go", version = "0.59.0")
go_sdk = use_extension("@rules_go//go:extensions.bzl", "go_sdk")
go_sdk.wrap(root_file = "//:sdk/VERSION", version = %q)
`, version)+dependency+fromArchive)
		w.bazel("build", "//:gazelle_language")

		binary := w.bazel("cquery", "--output=files", `filter("//tools/packer:packer$", deps(//:smallest))`)
		if got := output(t, command(w.bazel("info", "execution_root"), "go", "version", binary)); !strings.Contains(got, ": go"+version) {
			t.Errorf("the packer was not built by Go %s, but is %s", version, got)
		}
	})
}

// releaseModule returns the module's archive, and its folder once unpacked.
func releaseModule(t *testing.T) (archive, unpacked string) {
	dist := t.TempDir()
	output(t, command(checkout, "go", "run", "./tools/release", "-o", dist, "module"))
	archives, err := filepath.Glob(filepath.Join(dist, "*.tar.gz"))
	check(t, err)
	output(t, command(dist, "tar", "xf", archives[0]))
	return archives[0], strings.TrimSuffix(archives[0], ".tar.gz")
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
