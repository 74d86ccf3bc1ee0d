//go:build unix

package action

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestConvert(t *testing.T) {
	for name, test := range map[string]struct{ script, result, err string }{
		"its input and data":      {script: `cat "$1" art/a.mtl > "$2"`, result: "mesh,material"},
		"an undeclared file":      {script: `cat art/b.mtl > "$2"`, err: "list that in data"},
		"one behind a link":       {script: `cat "$(dirname "$(realpath "$1")")/b.mtl" > "$2"`, err: "list that in data"},
		"its environment":         {script: `printf %s "$GREETING,$PATH" > "$2"`, result: "a\nb," + defaultPath},
		"a change to its input":   {script: `printf new > "$1"; mv "$1" "$2"`, result: "new"},
		"a link for a result":     {script: `ln -s "$PWD/$1" "$2"`, result: "mesh,"},
		"a second result":         {script: `touch "$2" "${2%.gltf}.bin"`, err: `left a.bin, which would be lost; add "bin"`},
		"a file beside its input": {script: `touch "$2" art/a.log`, err: "left art/a.log"},
		"a folder of results":     {script: `mkdir maps; touch "$2" maps/a.png`, err: "left maps/a.png"},
		"another repository":      {script: `cat ../lib/c.mtl > "$2"`, result: "shared"},
		"no result":               {script: `echo`, err: "did not write the file a.gltf"},
	} {
		t.Run(name, func(t *testing.T) {
			main := filepath.Join(t.TempDir(), "main")
			if err := os.Mkdir(main, 0o777); err != nil {
				t.Fatal(err)
			}
			t.Chdir(main)
			temporary := t.TempDir()
			t.Setenv("TMPDIR", temporary)
			job, err := json.Marshal(conversion{
				Tool: "tool", Arguments: []string{"art/a.obj", "bazel-out/a.gltf"}, Env: []string{"GREETING=a\nb"},
				Input: "art/a.obj", Results: []string{"art/a.gltf"},
			})
			if err != nil {
				t.Fatal(err)
			}
			for path, text := range map[string]string{
				"art/a.obj": "mesh,", "art/a.mtl": "material", "art/b.mtl": "undeclared", "../lib/c.mtl": "shared",
				"tool":   "#!/bin/sh\nset -e\n" + test.script,
				"params": strings.Join([]string{"data=art/a.mtl", "data=../lib/c.mtl", "data=tool", "conversion=" + string(job)}, "\n"),
			} {
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o777)); err != nil {
					t.Fatal(err)
				}
			}
			wantError(t, convert([]string{"@params"}), test.err)
			result, _ := os.ReadFile("art/a.gltf") // a failure leaves none
			input, _ := os.ReadFile("art/a.obj")
			if left, _ := os.ReadDir(temporary); string(result) != test.result || string(input) != "mesh," || len(left) > 0 {
				t.Errorf("the result is %q and the input %q, and %v is left", result, input, left)
			}
		})
	}
}
