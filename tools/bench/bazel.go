package main

// The module stays in the cache, so that Bazel compiles the packer once.
const inModule = `cd "$CACHE/module"; `

var bazelRace = race{
	name:   "bazel",
	inputs: []string{"wesnoth-1.16", "megaglest"},
	setUp: `mkdir -p "$CACHE/module/game"
rm -rf "$CACHE/module/game/in"
cp -al in "$CACHE/module/game/in"
` + inModule + `
cp "$CHECKOUT/.bazelversion" .
cat >MODULE.bazel <<END
bazel_dep(name = "rules_pkg", version = "0.9.1")
bazel_dep(name = "rules_pak")
local_path_override(module_name = "rules_pak", path = "$CHECKOUT")
END
cat >game/BUILD.bazel <<END
load("@rules_pak//rules:defs.bzl", "asset_pack")
load("@rules_pkg//pkg:zip.bzl", "pkg_zip")

FILES = glob(["in/**"])

asset_pack(name = "whole", srcs = FILES, out = "whole.fores", names = "force")
asset_pack(name = "sharded", srcs = FILES, out = "sharded.fores", names = "force", shards = 16)
pkg_zip(name = "zip", srcs = FILES, strip_prefix = ".")
END
echo first >game/in/edited.txt
"$CHECKOUT/bazelw" build --disk_cache= //game:whole //game:sharded //game:zip`,
	tearDown: inModule + `"$CHECKOUT/bazelw" shutdown`,
	pairs: []pair{
		{"Bazel, nothing cached", uncached("whole"), "pkg_zip", []command{uncached("zip")}, 4},
		{"Bazel, nothing cached, sharded", uncached("sharded"), "pkg_zip", []command{uncached("zip")}, 0},
		{"Bazel, one file edited", edited("whole"), "pkg_zip", []command{edited("zip")}, 0},
		{"Bazel, one file edited, sharded", edited("sharded"), "pkg_zip", []command{edited("zip")}, 7},
	},
}

func build(target string) string {
	return `"$CHECKOUT/bazelw" build --disk_cache= //game:` + target
}

// uncached removes all that the target's actions wrote, so that they run again.
func uncached(target string) command {
	return command{
		before: inModule + "chmod -R u+w bazel-bin/game/; rm -r bazel-bin/game/" + target + "*",
		script: inModule + build(target),
	}
}

func edited(target string) command {
	return command{before: inModule + "echo again >>game/in/edited.txt", script: inModule + build(target)}
}
