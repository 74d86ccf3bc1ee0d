//go:build bazel

package bazel

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// runScripts runs the scripts of one folder of testdata. In them, $BIN is the
// output folder of the script's package, and the packer is on PATH.
func (w *workspace) runScripts(folder string, env ...string) {
	bin := w.bazel("info", "bazel-bin")
	testscript.RunT(serial{w.t}, testscript.Params{
		Dir:         filepath.Join("testdata", folder),
		WorkdirRoot: w.dir,
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, env...)
			e.Setenv("BIN", filepath.Join(bin, filepath.Base(e.WorkDir)))
			e.Setenv("PATH", filepath.Dir(packer)+string(os.PathListSeparator)+e.Getenv("PATH"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"bazel":    w.cmdBazel,
			"packed":   w.cmdPacked,
			"replace":  cmdReplace,
			"write":    cmdWrite,
			"populate": cmdPopulate,
		},
	})
}

// serial makes scripts take turns, as they share a server and its log.
type serial struct{ *testing.T }

func (serial) Parallel()     {}
func (serial) Verbose() bool { return false }

func (s serial) Run(name string, f func(testscript.T)) {
	s.T.Run(name, func(t *testing.T) { f(serial{t}) })
}

// [!] bazel ARG...
func (w *workspace) cmdBazel(ts *testscript.TestScript, mustFail bool, args []string) {
	cmd := w.command(ts.MkAbs("."), args...)
	cmd.Stdout, cmd.Stderr = ts.Stdout(), ts.Stderr()
	if err := cmd.Run(); (err != nil) != mustFail {
		ts.Fatalf("bazel ended with the error %v", err)
	}
}

// packed [-by=RUNNER] NAME... checks that the last build with --config=log
// executed the actions for exactly these archives, shards and conversions.
func (w *workspace) cmdPacked(ts *testscript.TestScript, _ bool, want []string) {
	counts := executed
	if len(want) > 0 && strings.HasPrefix(want[0], "-by=") {
		counts, want = runBy(strings.TrimPrefix(want[0], "-by=")), want[1:]
	}
	slices.Sort(want)
	if got := w.packed(counts); !slices.Equal(got, want) {
		ts.Fatalf("packed %q, want %q; the log has %+v", got, want, w.spawns())
	}
}

// replace FILE OLD NEW
func cmdReplace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not contain %q", args[0], args[1])
	}
	ts.Check(writeFile(ts.MkAbs(args[0]), strings.ReplaceAll(text, args[1], args[2])))
}

// write FILE CONTENT
func cmdWrite(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(writeFile(ts.MkAbs(args[0]), args[1]))
}

// populate DIR COUNT writes that many files, of which some are too short to
// compress and many are equal.
func cmdPopulate(ts *testscript.TestScript, _ bool, args []string) {
	count, err := strconv.Atoi(args[1])
	ts.Check(err)
	for i := range count {
		name := fmt.Sprintf("%s/d%d/f%d.txt", args[0], i/100, i)
		ts.Check(writeFile(ts.MkAbs(name), strings.Repeat(fmt.Sprintln("line", i%7), i%40)))
	}
}
