//go:build bazel

package bazel

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// TestManyConversions reads from the execution log what each kind of edit runs.
func TestManyConversions(t *testing.T) {
	t.Parallel()
	const textures, script = 1000, "#!/bin/sh\nread -r pixels <\"$1\"\necho \"DDS $pixels\" >\"$2\"\n"
	cache := startRemoteCache(t)
	checkOut := func() *workspace {
		w := newPrebuiltWorkspace(t, defaultVersion(t))
		w.write("game/BUILD.bazel", `
load("@rules_pak//rules:defs.bzl", "asset_convert", "asset_packs")

asset_convert(name = "dds", srcs = glob(["textures/**"]), extension = "dds", tool = "convert.sh")

asset_packs(
    name = "assets",
    srcs = {"Sharded.zip": [":dds"], "Whole.fores": [":dds"]},
    packs = {"Sharded.zip": ["textures"], "Whole.fores": ["textures"]},
    shards = {"Sharded.zip": 4},
)`)
		w.write("game/pak.yaml", `
packs:
  Sharded: {format: zip, dir: textures, converted: {tga: dds}}
  Whole: {format: fores, dir: textures, converted: {tga: dds}}`)
		w.write("game/convert.sh", script)
		check(t, os.Chmod(filepath.Join(w.dir, "game/convert.sh"), 0o755))
		for i := range textures {
			w.write(fmt.Sprintf("game/textures/%d.tga", i), fmt.Sprintln(i))
		}
		// A sandbox for each would triple the test's time. The scripts have one.
		w.configure("build --strategy=AssetConvert=local --config=log --remote_cache=" + cache)
		return w
	}
	build := func(w *workspace, counts func(spawn) bool, conversions, shards int) {
		t.Helper()
		w.bazel("build", "//game:assets")
		want := slices.Concat([]string{"Sharded.zip", "Whole.fores"}, slices.Repeat([]string{"convert"}, conversions), slices.Repeat([]string{"shard"}, shards))
		if got := w.packed(counts); !slices.Equal(got, want) {
			t.Fatalf("got %q, want both archives, %d conversions and %d shards", got, conversions, shards)
		}
	}
	first := checkOut()
	build(first, executed, textures, 4)
	first.write("game/textures/333.tga", "repainted\n")
	build(first, executed, 1, 1)
	first.write("game/convert.sh", script+"echo more >>\"$2\"\n")
	build(first, executed, textures, 4)

	build(checkOut(), runBy("remote cache hit"), textures, 4)
}
