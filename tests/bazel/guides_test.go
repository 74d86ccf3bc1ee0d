//go:build bazel

package bazel

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/internal/fixture"
)

var codeBlock = regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```$")

// TestGuides follows each guide in an empty folder. It runs the sh blocks, looks
// for the lines of a text block in the output before it, and saves any other
// block under the name that follows its language.
func TestGuides(t *testing.T) {
	guides, err := filepath.Glob(filepath.Join(checkout, "docs/guides/*.md"))
	if err != nil || len(guides) == 0 {
		t.Fatalf("no guides: %v", err)
	}
	for _, path := range guides {
		t.Run(filepath.Base(path), func(t *testing.T) {
			guide, err := os.ReadFile(path)
			check(t, err)
			dir, prelude := t.TempDir(), "set -euo pipefail; exec 2>&1\n"
			if strings.Contains(string(guide), "\nbazel ") {
				w := emptySourceWorkspace(t)
				dir, prelude = w.dir, prelude+w.defineBazel()
			}
			if filepath.Base(path) == "studio.md" {
				addGame(t, dir)
				prelude += addHost(t, dir)
			}
			var printed string
			for _, block := range codeBlock.FindAllStringSubmatch(string(guide), -1) {
				switch language, name, body := block[1], block[2], block[3]; {
				case name == "not-run":
				case language == "sh":
					cmd := command(dir, "bash", "-c", prelude+body)
					cmd.Env = append(cmd.Environ(), "RULES_PAK="+checkout, "PATH="+filepath.Dir(packer)+":"+os.Getenv("PATH"))
					printed = output(t, cmd)
				case language == "text":
					for line := range strings.Lines(body) {
						if !strings.Contains(printed, strings.TrimSpace(line)) {
							t.Fatalf("the guide shows %q, and the output is:\n%s", line, printed)
						}
					}
				default:
					check(t, writeFile(filepath.Join(dir, name), body))
				}
			}
		})
	}
}

// defineBazel returns the shell's definition of bazel.
func (w *workspace) defineBazel() string {
	w.configure("build --symlink_prefix=bazel-")
	return fmt.Sprintf("bazel() { %q --bazelrc=%q \"$@\"; }\n", filepath.Join(checkout, "bazelw"), w.rc())
}

// addGame stands in for the download, with the folder RULES_PAK_WESNOTH or else two files.
func addGame(t *testing.T, dir string) {
	if game := os.Getenv("RULES_PAK_WESNOTH"); game != "" {
		output(t, command(dir, "cp", "-R", game, "assets"))
		return
	}
	check(t, writeFile(filepath.Join(dir, "assets/data/game_config.cfg"), "[game_config]\n    base_income=2\n"))
	check(t, writeFile(filepath.Join(dir, "assets/data/core/music.ogg"), string(fixture.Noise(1, 10_000))))
}

// addHost has nginx serve the folder www, and returns the shell's definition of $URL.
func addHost(t *testing.T, dir string) string {
	host := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "www"), 0o777))
	check(t, os.Symlink(filepath.Join(dir, "www"), filepath.Join(host, "root")))
	return "URL=" + startNginx(t, host) + "\n"
}
