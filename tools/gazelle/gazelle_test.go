package gazelle_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rules-pak/rules_pak/internal/golden"
)

func TestScripts(t *testing.T) {
	binary := gazelleBinary(t)
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: golden.Updating(),
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// gazelle ARG...: runs Gazelle, and checks that a second run would change nothing.
			"gazelle": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(ts.Exec(binary, args...))
				diff := exec.Command(binary, append([]string{"-mode=diff"}, args...)...)
				diff.Dir = ts.MkAbs(".")
				if changes, err := diff.Output(); err != nil {
					ts.Fatalf("the second run: %v\n%s", err, changes)
				}
			},
		},
	})
}

// gazelleBinary returns Gazelle with the Go language and ours. Bazel supplies
// it; under "go test" it is put together as gazelle_binary would.
func gazelleBinary(t *testing.T) string {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	if supplied := os.Getenv("GAZELLE"); supplied != "" {
		binary, err := filepath.Abs(supplied)
		check(err)
		return binary
	}
	goCommand := func(dir string, args ...string) string {
		t.Helper()
		cmd := exec.Command("go", args...)
		cmd.Dir = dir
		out, err := cmd.Output()
		if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
			t.Log(string(exit.Stderr))
		}
		check(err)
		return strings.TrimSpace(string(out))
	}
	const module = "github.com/bazelbuild/bazel-gazelle"
	dir, source := t.TempDir(), goCommand(".", "list", "-m", "-f", "{{.Dir}}", module)
	check(os.CopyFS(dir, os.DirFS(filepath.Join(source, "cmd", "gazelle"))))
	check(os.WriteFile(filepath.Join(dir, "langs.go"), []byte(`package main

import (
	"github.com/bazelbuild/bazel-gazelle/language"
	golang "github.com/bazelbuild/bazel-gazelle/language/go"
	"github.com/bazelbuild/bazel-gazelle/language/proto"
	pak "github.com/rules-pak/rules_pak/tools/gazelle"
)

var languages = []language.Language{proto.NewLanguage(), golang.NewLanguage(), pak.NewLanguage()}
`), 0o666))
	// A path below Gazelle's own lets the copy import Gazelle's internal packages.
	requirements, err := os.ReadFile(filepath.Join(source, "go.mod"))
	check(err)
	check(os.WriteFile(filepath.Join(dir, "go.mod"), requirements, 0o666))
	goCommand(dir, "mod", "edit", "-module", module+"/pak")
	goCommand(dir, "work", "init", ".", goCommand(".", "list", "-m", "-f", "{{.Dir}}"))
	goCommand(dir, "build", "-trimpath", "-o", "gazelle.exe")
	return filepath.Join(dir, "gazelle.exe")
}
