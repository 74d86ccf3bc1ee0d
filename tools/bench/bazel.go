package main

import (
	"fmt"
	"strings"
	"time"
)

// The module stays in the cache, so that Bazel compiles the packer once.
const inModule = `cd "$CACHE/module"; `

// bazelJob builds once what a BUILD file has, where "in" is the input.
func bazelJob(name string, inputs []string, buildFile string, rows ...row) job {
	return job{name: name, inputs: inputs, rows: rows, patience: 6 * time.Second, tearDown: inModule + `"$CHECKOUT/bazelw" shutdown`, setUp: `
mkdir -p "$CACHE/module/game"
rm -rf "$CACHE/module/game/in"
cp -al in/. "$CACHE/module/game/in"
` + inModule + `
cp "$CHECKOUT/.bazelversion" .
cat >MODULE.bazel <<END
$(grep '"rules_pkg"' "$CHECKOUT/MODULE.bazel")
bazel_dep(name = "rules_pak")
local_path_override(module_name = "rules_pak", path = "$CHECKOUT")
END
# The sandbox has a /tmp of its own, which would hide a checkout there.
echo "build '--sandbox_add_mount_pair=$CHECKOUT'" >.bazelrc
cat >game/BUILD.bazel <<'END'` + buildFile + `
END
echo first >game/in/edited.bin
"$CHECKOUT/bazelw" build //game:all`}
}

const packTargets = `
load("@rules_pak//rules:defs.bzl", "asset_pack")
load("@rules_pkg//pkg:zip.bzl", "pkg_zip")

FILES = glob(["in/**"])

[
    asset_pack(name = name + format, srcs = FILES, dir = "in", out = name + format + "." + format, names = "force", shards = shards)
    for name, shards in [("whole_", 1), ("sharded_", 16)]
    for format in ["fores", "zip"]
]

pkg_zip(name = "peer", srcs = FILES, strip_prefix = "in")`

// The converter only copies, so the time is what the rule and Bazel add.
const convertTargets = `
load("@rules_pak//rules:defs.bzl", "asset_convert")

genrule(name = "copier", outs = ["cp"], cmd = "cp /bin/cp $@", executable = True)

[
    asset_convert(
        name = "convert_%d" % count,
        srcs = glob(["in/**"])[:count],
        arguments = ["{in}", "{out}"],
        extension = "as%d" % count,
        tool = ":copier",
    )
    for count in [10, 500]
]`

var bazelJobs = []job{
	bazelJob("bazel-pack", []string{wesnoth, megaglest}, packTargets,
		row{label: "Bazel, .fores", ours: uncached("whole_fores.fores"), peer: "pkg_zip", theirs: one(uncached("peer.zip")), target: 4},
		row{label: "Bazel, ZIP", ours: uncached("whole_zip.zip"), peer: "pkg_zip", theirs: one(uncached("peer.zip")), target: 4},
		row{label: "Bazel, one edit, sharded .fores", ours: edited("sharded_fores.fores"), peer: "pkg_zip", theirs: one(edited("peer.zip")), target: 10},
		row{label: "Bazel, one edit, sharded ZIP", ours: edited("sharded_zip.zip"), peer: "pkg_zip", theirs: one(edited("peer.zip")), target: 10},
		row{label: "Bazel, sharded over unsharded", ours: uncached("sharded_fores.fores"), theirs: one(uncached("whole_fores.fores")), target: 1.5}),
	bazelJob("bazel-convert", []string{manyFolders}, convertTargets,
		row{label: "`asset_convert`, each of 10 files", per: 10, ours: convert(10, deleteConverted)},
		row{label: "Likewise, of 500", per: 500, ours: convert(500, deleteConverted)},
		row{label: "One edit among 500", ours: convert(500, editInModule)}),
}

const (
	editInModule    = "echo $EPOCHREALTIME >game/in/edited.bin"
	deleteConverted = `find bazel-bin/game/ -name "*.as$n" -delete`
)

func bazelBuild(target, before, check string) command {
	return command{before: inModule + before, script: inModule + `"$CHECKOUT/bazelw" build --disk_cache= //game:` + target, check: inModule + check}
}

// uncached removes all that the target's actions wrote, so that they run again.
func uncached(archive string) command {
	target, _, _ := strings.Cut(archive, ".")
	return bazelBuild(target, fmt.Sprintf("chmod -R u+w bazel-bin/game/; rm -r bazel-bin/game/%s*", target), holds("bazel-bin/game/"+archive, "game/in"))
}

func edited(archive string) command {
	c := uncached(archive)
	c.before = inModule + editInModule
	return c
}

func convert(files int, before string) command {
	count := fmt.Sprintf("n=%d; ", files)
	return bazelBuild(fmt.Sprint("convert_", files), count+before, count+`
		[ $(find bazel-bin/game/ -name "*.as$n" | wc -l) = $n ]
		cmp game/in/edited.bin $(find bazel-bin/game/ -name edited.as$n)`)
}
