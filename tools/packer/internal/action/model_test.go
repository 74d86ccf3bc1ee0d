package action

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fixture/layout"
	"github.com/rules-pak/rules_pak/tools/internal/buildfile"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
)

// The Bazel tests run some of the same draws through the rules themselves.
func TestCommandAndActionsFollowTheModel(t *testing.T) {
	const draws = 300
	archives := 0
	for seed := range uint64(draws) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Chdir(t.TempDir())
			project := layout.Draw(seed)
			project.Write(t, ".")
			m, err := manifest.Load("game/pak.yaml")
			if err != nil {
				t.Fatal(err)
			}
			// The command runs twice, so that it meets its own output among the assets.
			_ = runCommand(t.Context(), project, m)
			command := layout.Outcome{Archive: "game/out/" + project.Archive(), Err: runCommand(t.Context(), project, m)}
			actions := layout.Outcome{Archive: project.Archive(), Err: runActions(t, project, m)}
			if project.Check(t, command, actions) {
				archives++
			}
		})
	}
	if archives < draws/3 || archives > draws*9/10 {
		t.Errorf("%d of %d draws give an archive, which tests one outcome too seldom", archives, draws)
	}
}

type silentWatcher struct{}

func (silentWatcher) Warnf(string, ...any) {}

func (silentWatcher) Writing(_ build.Job, write func(build.Options) error) error {
	return write(build.Options{})
}

func runCommand(ctx context.Context, project layout.Project, m *manifest.Manifest) error {
	var built []build.Built
	for i, dir := range project.BuiltDirs() {
		built = append(built, build.Built{Dir: dir, Path: fmt.Sprint("built/", i)})
	}
	plan, err := build.NewPlan(ctx, build.NewCheckout(m, "game/out", built), m.Packs, 0)
	if err == nil {
		_, err = plan.Run(ctx, silentWatcher{})
	}
	return err
}

// runActions runs what asset_packs declares for the call that Gazelle would write.
func runActions(t *testing.T, project layout.Project, m *manifest.Manifest) error {
	call, settings := buildfile.For(m), "manifest=game/pak.yaml\n"
	for name := range call.Packs {
		settings += fmt.Sprintf("declared=%[1]s\nsettings=%[1]s.json\n", name)
	}
	if err := os.WriteFile("params", []byte(settings), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := (&settingsCommand{Params: "params"}).Run(); err != nil {
		return err
	}
	if project.Other.Sources != nil {
		other := layout.Project{Files: project.Files, Shards: 1}
		if err := runPack(t.Context(), other, project.OtherArchive(), call); err != nil {
			return err
		}
	}
	return runPack(t.Context(), project, project.Archive(), call)
}

func runPack(ctx context.Context, project layout.Project, name string, call buildfile.Call) error {
	common := fmt.Sprintf("base=game\nsettings=%s.json\nattribute=srcs\n", name)
	for key, values := range map[string][]string{"plain": call.Packs[name], "exclude": call.Exclude[name]} {
		for _, value := range values {
			common += key + "=" + value + "\n"
		}
	}
	run := func(step, output string, lines ...string) error {
		return runStep(ctx, fmt.Sprintf("step=%s\noutput=%s\n%s%s", step, output, common, strings.Join(lines, "")), formats.Work{})
	}
	inputs, last := inputsOf(project, call.Packs[name]), ""
	for _, base := range slices.Backward(call.Bases[name]) { // the manifest's order counts
		last += "base_archive=game/" + base.Path + "\n"
		if base.IsPack {
			last += "base_archive_path=" + base.Path + "\n"
		}
	}
	if project.Shards == 1 {
		return run("pack", name, append(inputs, last)...)
	}
	for shard := range project.Shards {
		var lines []string
		for i := shard; i < len(inputs); i += project.Shards {
			lines = append(lines, inputs[i])
		}
		if err := run("shard", fmt.Sprint("shard", shard), lines...); err != nil {
			return err
		}
		last += fmt.Sprintf("archive=shard%d\n", shard)
	}
	return run("link", name, last)
}

// inputsOf returns the params for each file that the folders hold or that is built.
func inputsOf(project layout.Project, folders []string) []string {
	var inputs []string
	for _, file := range slices.Sorted(maps.Keys(project.Files)) {
		if slices.ContainsFunc(folders, func(folder string) bool { return folder == "." || strings.HasPrefix(file, folder+"/") }) {
			inputs = append(inputs, "group=//game:P\nsource="+path.Join("game", file)+"\n")
		}
	}
	for i, dir := range project.BuiltDirs() {
		for _, file := range slices.Sorted(maps.Keys(project.Built[dir])) {
			inputs = append(inputs, fmt.Sprintf("group=//built:%[1]d\nstrip=built/%[1]d\ndir=%[2]s\ngenerated=built/%[1]d/%[3]s\n", i, dir, file))
		}
	}
	return inputs
}
