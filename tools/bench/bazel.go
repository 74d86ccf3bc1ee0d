package main

import (
	"fmt"
	"strings"
	"time"
)

// The module has one path in all runs, and so one output base.
const inModule = `cd "$CACHE/module"; `

// bazelJob builds once what a BUILD file has, with a prebuilt packer. "in" is the
// input, and flags are lines for .bazelrc.
func bazelJob(name string, inputs []string, flags, buildFile string, rows ...row) job {
	return job{name: name, inputs: inputs, rows: rows, patience: 6 * time.Second, tearDown: inModule + `"$CHECKOUT/bazelw" shutdown`, setUp: `
mkdir -p "$CACHE/module/game"
rm -rf "$CACHE/module/game/in"
cp -al in/. "$CACHE/module/game/in"
` + inModule + `
cp "$CHECKOUT/.bazelversion" "$CACHE/bin/packer" .
cat >MODULE.bazel <<END
$(grep '"rules_pkg"' "$CHECKOUT/MODULE.bazel")
bazel_dep(name = "rules_pak")
local_path_override(module_name = "rules_pak", path = "$CHECKOUT")
register_toolchains("//:prebuilt")
END
cat >BUILD.bazel <<END
load("@rules_pak//rules:toolchain.bzl", "packer_toolchain")
packer_toolchain(name = "prebuilt", packer = "packer")
END
# The sandbox has a /tmp of its own, which would hide a checkout there.
echo "build '--sandbox_add_mount_pair=$CHECKOUT'
` + flags + `" >.bazelrc
cat >game/BUILD.bazel <<'END'` + buildFile + `
END
echo first >game/in/edited.bin
for format in fores zip; do packer create game/ready.$format game/in --force-names; done
"$CHECKOUT/bazelw" build //game:all`}
}

// The targets floor_* show what Bazel takes for an edit however fast the packer
// is: their action only copies an archive of the right size.
const packTargets = `
load("@rules_pak//rules:defs.bzl", "asset_pack")
load("@rules_pkg//pkg:zip.bzl", "pkg_zip")

FILES = glob(["in/**"])

[
    asset_pack(name = name + format, srcs = FILES, dir = "in", out = name + format + "." + format, names = "force", shards = shards)
    for name, shards in [("whole_", 1), ("sharded_", 16)]
    for format in ["fores", "zip"]
]

[
    genrule(
        name = "floor_" + format,
        srcs = ["ready." + format, "in/edited.bin"],
        outs = ["floor_%s.%s" % (format, format)],
        cmd = "cp $(location ready.%s) $@" % format,
        local = True,
    )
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

// fastFlags are those of docs/remote.md. The peer gets them too.
const fastFlags = "startup --digest_function=blake3\nbuild --watchfs"

var bazelJobs = []job{
	firstBuildJob,
	bazelJob("bazel-pack", []string{wesnoth, megaglest}, "", packTargets,
		row{label: "Bazel, .fores", ours: uncached("whole_fores.fores"), peer: "pkg_zip", theirs: one(uncached("peer.zip")), target: 4},
		row{label: "Bazel, ZIP", ours: uncached("whole_zip.zip"), peer: "pkg_zip", theirs: one(uncached("peer.zip")), target: 4},
		row{label: "Bazel, one edit, sharded .fores", ours: edited("sharded_fores.fores"), peer: "pkg_zip", theirs: one(edited("peer.zip"))},
		row{label: "Bazel, one edit, sharded ZIP", ours: edited("sharded_zip.zip"), peer: "pkg_zip", theirs: one(edited("peer.zip"))},
		row{label: "Bazel, one edit over a plain copy, .fores", ours: edited("sharded_fores.fores"), theirs: one(floor("fores")), target: 1.25},
		row{label: "Bazel, one edit over a plain copy, ZIP", ours: edited("sharded_zip.zip"), theirs: one(floor("zip")), target: 1.25},
		row{label: "Bazel, sharded over unsharded", ours: uncached("sharded_fores.fores"), theirs: one(uncached("whole_fores.fores")), target: 1.5}),
	bazelJob("bazel-flags", []string{wesnoth, megaglest}, fastFlags, packTargets,
		row{label: "Bazel, one edit, with flags, .fores", ours: edited("sharded_fores.fores"), peer: "pkg_zip", theirs: one(edited("peer.zip")), target: 10},
		row{label: "Bazel, one edit, with flags, ZIP", ours: edited("sharded_zip.zip"), peer: "pkg_zip", theirs: one(edited("peer.zip")), target: 10}),
	bazelJob("bazel-convert", []string{manyFolders}, "", convertTargets,
		row{label: "`asset_convert`, each of 10 files", per: 10, ours: convert(10, deleteConverted)},
		row{label: "`asset_convert`, each of 500 files", per: 500, ours: convert(500, deleteConverted)},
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

func floor(format string) command {
	return bazelBuild("floor_"+format, editInModule, fmt.Sprintf("cmp game/ready.%[1]s bazel-bin/game/floor_%[1]s.%[1]s", format))
}

func convert(files int, before string) command {
	count := fmt.Sprintf("n=%d; ", files)
	return bazelBuild(fmt.Sprint("convert_", files), count+before, count+`
		[ $(find bazel-bin/game/ -name "*.as$n" | wc -l) = $n ]
		cmp game/in/edited.bin $(find bazel-bin/game/ -name edited.as$n)`)
}

// firstBuildJob hosts a release, and packs ten files in a module that has never been built.
var firstBuildJob = job{
	name: "bazel-first", inputs: []string{tenFiles}, patience: 2 * time.Minute,
	setUp: `
go run -C "$CHECKOUT" ./tools/release -o "$PWD/www" -url "http://$ADDRESS" module "linux/$(go env GOARCH)" >printed
mkdir game; cp -r in/. game/in; cp "$CHECKOUT/.bazelversion" game
sed -n '/^bazel_dep/,$p' printed >game/MODULE.bazel
cat >game/BUILD.bazel <<END
load("@rules_pak//rules:defs.bzl", "asset_pack")
asset_pack(name = "pack", dir = "in", out = "Game.zip")
END
cat >game/.bazelrc <<END
startup '--output_base=$PWD/output'
common --repository_cache= --repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1 '--repo_env=GOCACHE=$PWD/output/go-cache'
END
` + serveWWW,
	tearDown: forgetBuilds + "\n" + stopServing,
	rows: []row{{
		label: "Bazel, first build", ours: firstBuild(""), target: 10,
		peer: "packer from source", theirs: one(firstBuild("--extra_toolchains=@rules_pak//rules:source_toolchain")),
	}},
}

// forgetBuilds also ends the server.
const forgetBuilds = `(cd game; "$CHECKOUT/bazelw" clean --expunge)`

func firstBuild(flags string) command {
	return command{before: forgetBuilds, script: `cd game; "$CHECKOUT/bazelw" build //:pack ` + flags, check: holds("game/bazel-bin/Game.zip", "in/")}
}

// serveWWW has nginx serve the folder "www" at $ADDRESS, until stopServing.
const (
	serveWWW = `
cat >nginx.conf <<END
master_process off; pid nginx.pid; events {}
http {
	log_format sent '\$bytes_sent'; access_log access.log sent; sendfile on;
	client_body_temp_path tmp; fastcgi_temp_path tmp; proxy_temp_path tmp; scgi_temp_path tmp; uwsgi_temp_path tmp;
	server { listen $ADDRESS; root www; }
}
END
/usr/sbin/nginx -p "$PWD" -c nginx.conf -e error.log`
	stopServing = `[ ! -e nginx.pid ] || kill "$(<nginx.pid)"`
)
