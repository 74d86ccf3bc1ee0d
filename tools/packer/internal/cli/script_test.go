package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rules-pak/rules_pak/internal/golden"
	"github.com/rules-pak/rules_pak/internal/scan"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"packer": func() { os.Exit(Main()) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: golden.Updating(),
		Setup: func(env *testscript.Env) error {
			released, err := filepath.Abs("testdata/released")
			env.Setenv("RELEASED", released)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   cmdExits,
			"write":   cmdWrite,
			"damage":  cmdDamage,
			"settime": cmdSetTime,
			"hastime": cmdHasTime,
			"holds":   cmdHolds,
		},
	})
}

// exits CODE COMMAND...: runs a command, which must end with that code.
func cmdExits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// write NAME CONTENT: makes a file; both may have Go's escapes.
func cmdWrite(ts *testscript.TestScript, _ bool, args []string) {
	for i := range args {
		var err error
		args[i], err = strconv.Unquote(`"` + args[i] + `"`)
		ts.Check(err)
	}
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o777))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(args[1]), 0o666))
}

// damage FILE OFFSET: flips the bits of one byte.
func cmdDamage(ts *testscript.TestScript, _ bool, args []string) {
	offset, err := strconv.Atoi(args[1])
	ts.Check(err)
	data := []byte(ts.ReadFile(args[0]))
	data[offset] ^= 0xff
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o666))
}

// settime FILE TIME: sets a modification time, in RFC 3339.
func cmdSetTime(ts *testscript.TestScript, _ bool, args []string) {
	when, err := time.Parse(time.RFC3339, args[1])
	ts.Check(err)
	ts.Check(os.Chtimes(ts.MkAbs(args[0]), when, when))
}

// [!] hastime FILE TIME: checks a modification time.
func cmdHasTime(ts *testscript.TestScript, negated bool, args []string) {
	info, err := os.Stat(ts.MkAbs(args[0]))
	ts.Check(err)
	if got := info.ModTime().UTC().Format(time.RFC3339); (got == args[1]) == negated {
		ts.Fatalf("%s has the time %s", args[0], got)
	}
}

// holds DIR NAME...: checks that a folder has exactly these entries, in order,
// besides a build's records.
func cmdHolds(ts *testscript.TestScript, _ bool, args []string) {
	entries, err := os.ReadDir(ts.MkAbs(args[0]))
	ts.Check(err)
	var names []string
	for _, entry := range entries {
		if entry.Name() != scan.RecordFolder {
			names = append(names, entry.Name())
		}
	}
	if !slices.Equal(names, args[1:]) {
		ts.Fatalf("%s holds %q", args[0], names)
	}
}
