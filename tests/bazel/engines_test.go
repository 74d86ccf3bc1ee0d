//go:build bazel

package bazel

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/internal/fixture"
)

func engineScript(t *testing.T, name string) []byte {
	script, err := os.ReadFile(filepath.Join("testdata/engines", name))
	check(t, err)
	return script
}

// engine prepares to run an engine in a folder that is also its home.
func engine(dir, program string, args ...string) *exec.Cmd {
	cmd := command(dir, program, args...)
	cmd.Env = append(cmd.Environ(), "HOME="+dir, "XDG_DATA_HOME="+dir, "XDG_RUNTIME_DIR="+dir)
	return cmd
}

// TestEngines has LÖVE and Godot read back the ZIPs that Bazel built from a manifest.
func TestEngines(t *testing.T) {
	t.Parallel()
	files := map[string][]byte{
		"conf.lua":             engineScript(t, "headless.lua"),
		"main.lua":             engineScript(t, "dump.lua"),
		"empty":                nil,
		"art/empty.png":        nil,
		"art/noise.png":        fixture.Noise(1, 70_000),
		"art/deep/a b#1.txt":   fixture.Prose(2, 3000),
		"maps/many pieces.map": slices.Concat(fixture.Prose(3, 5<<20), fixture.Noise(4, 2<<20), fixture.Prose(5, 3<<20+1)),
		"music/stored.ogg":     fixture.Noise(6, 3<<20),
		"foreign/tür.txt":      fixture.Prose(7, 2000),
		"foreign/тексты/дверь 扉.txt": []byte("short"),
	}
	// Godot 3 garbles every name outside ASCII, whoever wrote the ZIP, so dump.gd skips them.
	forGodot := maps.Clone(files)
	maps.DeleteFunc(forGodot, func(path string, _ []byte) bool { return strings.HasPrefix(path, "foreign/") })

	w := newPrebuiltWorkspace(t, defaultVersion(t))
	for path, data := range files {
		w.write("game/files/"+path, string(data))
	}
	levels, manifest := []int{0, 6, 9}, "defaults: {format: zip}\npacks:\n"
	for _, level := range levels {
		manifest += fmt.Sprintf("  Love%[1]d: {dir: files, level: %[1]d, extension: love}\n  Godot%[1]d: {dir: files, level: %[1]d}\n", level)
	}
	// The layer has all of the game's files, of which two differ and one is new.
	winter := maps.Clone(files)
	winter["art/noise.png"], winter["empty"], winter["art/snow.txt"] = fixture.Noise(8, 70_000), []byte("full"), []byte("snow")
	for path, data := range winter {
		w.write("game/winter/"+path, string(data))
	}
	w.write("game/pak.yaml", manifest+"  Winter: {dir: winter, base: Love6}\n")
	output(t, command(w.dir, packer, "init", "game"))
	w.bazel("build", "//game:assets")
	built := filepath.Join(w.bazel("info", "bazel-bin"), "game")

	t.Run("LÖVE with a layer", func(t *testing.T) {
		layer := filepath.Join(built, "Winter.zip")
		if got := output(t, command(w.dir, packer, "list", layer)); got != "art/noise.png\nart/snow.txt\nempty" {
			t.Errorf("the layer holds %q", got)
		}
		love := engine(t.TempDir(), "love", filepath.Join(built, "Love6.love"))
		love.Env = append(love.Env, "LAYER="+layer)
		checkDump(t, love, winter)
	})
	for _, level := range levels {
		t.Run(fmt.Sprint("LÖVE at level ", level), func(t *testing.T) {
			checkDump(t, engine(t.TempDir(), "love", fmt.Sprintf("%s/Love%d.love", built, level)), files)
		})
		t.Run(fmt.Sprint("Godot at level ", level), func(t *testing.T) {
			project := t.TempDir()
			check(t, writeFile(filepath.Join(project, "project.godot"), ""))
			check(t, writeFile(filepath.Join(project, "dump.gd"), string(engineScript(t, "dump.gd"))))
			godot := engine(project, "godot3-server", "-s", "dump.gd")
			godot.Env = append(godot.Env, fmt.Sprintf("PACK=%s/Godot%d.zip", built, level))
			checkDump(t, godot, forGodot)
		})
	}
}

// checkDump runs dump.lua or dump.gd, and compares what it read with the files.
func checkDump(t *testing.T, dump *exec.Cmd, want map[string][]byte) {
	var paths []string
	for line := range strings.SplitSeq(output(t, dump), "\n") {
		if path, isFile := strings.CutPrefix(line, "file "); isFile {
			paths = append(paths, path)
			got, err := os.ReadFile(filepath.Join(dump.Dir, strconv.Itoa(len(paths))))
			check(t, err)
			if !bytes.Equal(got, want[path]) {
				t.Errorf("%q reads as %d bytes that are not the file's %d", path, len(got), len(want[path]))
			}
		}
	}
	if slices.Sort(paths); !slices.Equal(paths, slices.Sorted(maps.Keys(want))) {
		t.Errorf("the engine finds %q, want %q", paths, slices.Sorted(maps.Keys(want)))
	}
}

// checkLoveGame plays the example to its end.
func checkLoveGame(t *testing.T, w *workspace) {
	player := t.TempDir()
	check(t, writeFile(filepath.Join(player, "conf.lua"), string(engineScript(t, "headless.lua"))))
	check(t, writeFile(filepath.Join(player, "main.lua"), string(engineScript(t, "play.lua"))))
	love := engine(player, "love", player)
	love.Env = append(love.Env, "GAME="+filepath.Join(w.bazel("info", "bazel-bin"), "Crates.love"), "KEYS=right right right right down up right down")
	if got := slices.Compact(strings.Split(output(t, love), "\n")); !slices.Equal(got, []string{"Level 1", "Level 2", "All solved!"}) {
		t.Errorf("the game shows %q", got)
	}
}
