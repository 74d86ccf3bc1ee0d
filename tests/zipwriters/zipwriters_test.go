//go:build tools

package zipwriters

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

const door = "дверь.txt"

var files = fixture.Tree{
	door:           []byte("door"),
	"empty":        nil,
	"maps/big.txt": fixture.Prose(1, 1200_000),
	"noise":        fixture.Noise(2, 70_000),
}

var packerPath string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "zipwriters")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	packerPath = filepath.Join(dir, "packer")
	if out, err := exec.Command("go", "build", "-o", packerPath, "../../tools/packer").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, out))
	}
	m.Run()
}

// A workspace has the folder "in", which holds the files, and a.zip.
type workspace struct {
	t   *testing.T
	dir string
}

// write runs a shell script in "in", which must write the archive $OUT.
func write(t *testing.T, script string) workspace {
	t.Helper()
	t.Parallel()
	tool, _, _ := strings.Cut(script, " ")
	if _, err := exec.LookPath(tool); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	testdata, err := filepath.Abs("testdata")
	game.Must(t, err)
	w := workspace{t, t.TempDir()}
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = game.Lay(t, filepath.Join(w.dir, "in"), files)
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "OUT=../a.zip", "TESTDATA="+testdata)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return w
}

// packer runs the command, which must exit with code and print want.
func (w workspace) packer(code int, want string, args ...string) {
	w.t.Helper()
	cmd := exec.Command(packerPath, args...)
	cmd.Dir = w.dir
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !bytes.Contains(out, []byte(want)) || !strings.Contains(want, "--encoding") && bytes.Contains(out, []byte("warning")) {
		w.t.Errorf("packer %q: %v, want %d and %q:\n%.2000s", args, cmd.ProcessState, code, want, out)
	}
}

// checkEveryCommand has each command that reads give the files of "in".
func (w workspace) checkEveryCommand(flags ...string) {
	w.t.Helper()
	for want, command := range map[string]string{
		door:        "list a.zip",
		`files": 4`: "info a.zip --json",
		"door":      "cat a.zip " + door,
		"a.zip: ok": "verify a.zip",
		"[]":        "diff a.zip in --json",
		"out: 4":    "extract a.zip out",
		"a.fores":   "convert a.zip a.fores",
		"1 pack":    "report a.zip",
	} {
		w.packer(0, want, append(strings.Fields(command), flags...)...)
	}
	files.Check(w.t, os.DirFS(filepath.Join(w.dir, "out")))
	w.packer(0, "", "diff", "a.fores", "in")
}

func TestArchivesGiveTheirFiles(t *testing.T) {
	const behindProgram = `; cat /bin/sh $OUT > ../fused; mv ../fused $OUT`
	for name, script := range map[string]string{
		"zip":                      `zip -r $OUT .`,
		"zip, stored":              `zip -r -0 $OUT .`,
		"zip, bzip2":               `zip -r -Z bzip2 $OUT .`,
		"zip, to a pipe":           `zip -r - . | cat > $OUT`,
		"zip, ZIP64":               `zip -r -fz $OUT .`,
		"zip, behind a program":    `zip -r $OUT .` + behindProgram,
		"zip, ZIP64 behind one":    `zip -r -fz $OUT .` + behindProgram,
		"zip, self-extracting":     `zip -r $OUT .` + behindProgram + `; zip -A $OUT`,
		"7-Zip":                    `7zz a $OUT .`,
		"7-Zip, bzip2":             `7zz a -mm=BZip2 $OUT .`,
		"7-Zip, with Unicode Path": `7zz a -mcl=on -mcp=866 $OUT .; grep -aqP 'up.\x00\x01' $OUT`,
		"Python":                   `python3 -m zipfile -c $OUT *`,
		"Java":                     `java $TESTDATA/Write.java $OUT UTF-8`,
	} {
		t.Run(name, func(t *testing.T) { write(t, script).checkEveryCommand() })
	}
}

func TestLegacyNamesNeedTheirEncoding(t *testing.T) {
	for name, script := range map[string]string{
		"zip":  `zip -r $OUT . -x дверь.txt; old=$(printf '\244\242\245\340\354.txt'); cp дверь.txt $old; LC_ALL=C zip -m $OUT $old`,
		"Java": `java $TESTDATA/Write.java $OUT IBM866`,
	} {
		t.Run(name, func(t *testing.T) {
			w := write(t, script)
			w.packer(0, "pass --encoding", "list", "a.zip")
			w.packer(1, "pass --encoding", "extract", "a.zip", "out")
			w.packer(1, "pass --encoding", "convert", "a.zip", "a.fores")
			w.checkEveryCommand("--encoding", "cp866")
		})
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for cause, script := range map[string]string{
		"compressed with deflate64": `7zz a -mm=Deflate64 $OUT .`,
		"compressed with lzma":      `7zz a -mm=LZMA $OUT .`,
		"is encrypted":              `7zz a -psecret -mem=AES256 $OUT .`,
		"it is encrypted":           `zip -r -P secret $OUT .`,
		"symbolic link":             `zip -r $OUT .; ln -s noise link; zip -y $OUT link`,
		"last part of a split ZIP":  `zip -r -s 64k $OUT .`,
		"first part of a split ZIP": `zip -r -s 64k $OUT .; mv ../a.z01 $OUT`,
	} {
		t.Run(cause, func(t *testing.T) {
			w := write(t, script)
			w.packer(1, cause, "verify", "a.zip")
			w.packer(1, cause, "extract", "a.zip", "out")
			if _, err := os.Stat(filepath.Join(w.dir, "out")); err == nil {
				t.Error("the folder is left behind")
			}
		})
	}
}
