//go:build bazel

package bazel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/internal/fixture/layout"
)

// copiesRule stands for a converter: Bazel counts its outputs as built.
const copiesRule = `"""Builds a copy of each file."""

def _copies_impl(ctx):
    outputs = []
    for src in ctx.files.srcs:
        outputs.append(ctx.actions.declare_file("copy/" + src.owner.name))
        ctx.actions.symlink(output = outputs[-1], target_file = src)
    return [DefaultInfo(files = depset(outputs))]

copies = rule(implementation = _copies_impl, attrs = {"srcs": attr.label_list(allow_files = True)})
`

// TestDrawnProjects holds real Bazel and the real command to the model of package
// layout. RULES_PAK_DRAWS sets how many projects are drawn.
func TestDrawnProjects(t *testing.T) {
	draws, err := strconv.Atoi(cmp.Or(os.Getenv("RULES_PAK_DRAWS"), "30"))
	check(t, err)
	w := newPrebuiltWorkspace(t, defaultVersion(t))
	w.write("copies.bzl", copiesRule)
	projects, byCommand := make([]layout.Project, draws), make([]layout.Outcome, draws)
	for seed := range projects {
		root, project := fmt.Sprint("drawn/", seed), layout.Draw(uint64(seed))
		project.Write(t, filepath.Join(w.dir, root))
		writeBuildFiles(t, w, root, project)

		// The command goes first, so that Bazel meets its output among the assets.
		game := filepath.Join(w.dir, root, "game")
		build := command(game, packer, "build")
		for i, dir := range project.BuiltDirs() {
			build.Args = append(build.Args, fmt.Sprintf("--source=%s=../built/%d", dir, i))
		}
		projects[seed], byCommand[seed].Archive = project, filepath.Join(game, "out", project.Archive())
		if said, err := build.CombinedOutput(); err != nil {
			byCommand[seed].Err = fmt.Errorf("%w: %s", err, said)
		}
	}

	// Some draws must fail, and leave no archive.
	said, _ := w.command(w.dir, "build", "--keep_going", "//drawn/...").CombinedOutput()
	bin, archives := w.bazel("info", "bazel-bin"), 0
	for seed, project := range projects {
		byRules := layout.Outcome{Archive: filepath.Join(bin, "drawn", strconv.Itoa(seed), "game", project.Archive())}
		_, byRules.Err = os.Stat(byRules.Archive)
		if byRules.Err == nil && project.Other.Sources != nil {
			_, byRules.Err = os.Stat(filepath.Join(filepath.Dir(byRules.Archive), project.OtherArchive()))
		}
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			if project.Check(t, byCommand[seed], byRules) {
				archives++
			}
		})
	}
	if t.Failed() || archives < draws/4 {
		t.Errorf("%d of %d draws give an archive; Bazel said:\n%s", archives, draws, said)
	}
}

// needs returns the entries in packs and srcs for some sources of a project.
func needs(root string, project layout.Project, sources []layout.Source) (folders, srcs []string) {
	srcs = []string{}
	for _, source := range sources {
		folders = append(folders, source.Dir)
	}
	for _, pkg := range project.Packages {
		if slices.ContainsFunc(folders, func(folder string) bool {
			return folder == "." || strings.HasPrefix(pkg+"/", folder+"/") || strings.HasPrefix(folder, pkg+"/")
		}) {
			srcs = append(srcs, "//"+path.Join(root, "game", pkg)+":asset_folder")
		}
	}
	return folders, srcs
}

func writeBuildFiles(t *testing.T, w *workspace, root string, project layout.Project) {
	name, packs, srcs := project.Archive(), map[string][]string{}, map[string][]string{}
	packs[name], srcs[name] = needs(root, project, project.Sources)
	if other := project.OtherArchive(); project.Other.Sources != nil {
		packs[other], srcs[other] = needs(root, project, project.Other.Sources)
	}
	for i, dir := range project.BuiltDirs() {
		pkg := fmt.Sprintf("%s/built/%d", root, i)
		srcs[name] = append(srcs[name], "//"+pkg+":placed")
		w.write(pkg+"/BUILD.bazel", fmt.Sprintf(`load("@rules_pak//rules:defs.bzl", "asset_files")
load("//:copies.bzl", "copies")

copies(name = "copies", srcs = glob(["**"], exclude = ["BUILD.bazel"]))
asset_files(name = "placed", srcs = [":copies"], strip_prefix = "copy", dir = %q, visibility = ["//visibility:public"])
`, dir))
	}
	dict := func(items map[string][]string) []byte {
		text, err := json.Marshal(items)
		check(t, err)
		return text
	}
	w.write(root+"/game/BUILD.bazel", fmt.Sprintf(`load("@rules_pak//rules:defs.bzl", "asset_packs")

asset_packs(name = "assets", packs = %s, srcs = %s, base = %s, shards = {%q: %d})
`, dict(packs), dict(srcs), dict(map[string][]string{name: project.Bases()}), name, project.Shards))
}
