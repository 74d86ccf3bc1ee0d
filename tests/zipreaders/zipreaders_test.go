//go:build tools

package zipreaders

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/zip"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

// A reader has shell scripts that read the archive $1.
type reader struct {
	tool    string
	extract string // checks every CRC, and writes to the folder $2
	list    string // prints a line for each member, with its name and size
	cat     string // prints the member $2
}

const java = "java -XX:TieredStopAtLevel=1 testdata/Stream.java"

var readers = []reader{
	{"unzip", `unzip -q "$1" -d "$2"`, `unzip -l "$1"`, `unzip -p "$1" "$2"`},
	{"7zz", `7zz x -o"$2" "$1"`, `7zz l "$1"`, `7zz e -so "$1" "$2"`},
	{
		"python3", `python3 -m zipfile -e "$1" "$2"`, `python3 -m zipfile -l "$1"`,
		`python3 -c 'import sys, zipfile; sys.stdout.buffer.write(zipfile.ZipFile(sys.argv[1]).read(sys.argv[2]))' "$1" "$2"`,
	},
	{tool: "java", extract: java + ` "$1" "$2"`},
}

// run returns what a script prints. It must not fail or warn.
func run(t *testing.T, script string, args ...string) string {
	t.Helper()
	tool, _, _ := strings.Cut(script, " ")
	if _, err := exec.LookPath(tool); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "LC_ALL=C.UTF-8"), &complaints
	out, err := cmd.Output()
	if err != nil || bytes.Contains(bytes.ToLower(append(complaints.Bytes(), out...)), []byte("warning")) {
		t.Fatalf("%s: %v\n%.2000s%.2000s", script, err, out, &complaints)
	}
	return string(out)
}

// A sparseFile leaves holes for zeros, so that gigabytes of them take no disk.
type sparseFile struct{ formats.Output }

func (f sparseFile) WriteAt(b []byte, offset int64) (int, error) {
	if len(b) == codec.PieceSize && bytes.Count(b, []byte{0}) == len(b) {
		return len(b), nil
	}
	return f.Output.WriteAt(b, offset)
}

func write(t *testing.T, level int, files ...formats.File) (path string) {
	t.Helper()
	out, err := os.Create(filepath.Join(t.TempDir(), "a.zip"))
	game.Must(t, err)
	options := zip.DefaultOptions()
	options.Level = level
	_, err = zip.Write(t.Context(), sparseFile{out}, files, options)
	game.Must(t, err)
	game.Must(t, out.Close())
	return out.Name()
}

func TestEveryReaderExtractsEveryFile(t *testing.T) {
	const piece = codec.PieceSize
	tree := fixture.Tree{
		"tür.txt":         []byte("knock\n"),
		"звук/дверь.ogg":  fixture.Noise(1, 70_000),
		"地図/島 🏝.map":      fixture.Prose(1, 70_000),
		"empty":           nil,
		"maps/empty too":  nil,
		"maps/twin.map":   fixture.Prose(1, 70_000),
		"pieces/stored":   fixture.Noise(2, 2*piece+1),
		"pieces/deflated": slices.Concat(fixture.Prose(2, piece/4), fixture.Noise(3, 2*piece), bytes.Repeat(fixture.Noise(4, 9000), 100), fixture.Prose(3, piece/8)),
	}
	for _, level := range []int{0, 6, 9} {
		archive := write(t, level, append(tree.Files(), formats.File{Path: "saves", IsDir: true})...)
		for _, r := range readers {
			t.Run(fmt.Sprint(r.tool, ", level ", level), func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				run(t, r.extract, archive, dir)
				tree.Check(t, os.DirFS(dir))
				if entries, err := os.ReadDir(filepath.Join(dir, "saves")); err != nil || len(entries) > 0 {
					t.Errorf("the empty folder holds %v, %v", entries, err)
				}
			})
		}
	}
}

func TestZIP64(t *testing.T) {
	const huge, count = 1<<32 + 3, 1<<16 + 1
	last := formats.FromBytes("z", []byte("the last member"))
	many := []formats.File{last}
	for i := range count {
		many = append(many, formats.FromBytes(fmt.Sprint("member", i), nil))
	}
	large, long := write(t, 0, fixture.Zeros("huge", huge), last), write(t, 0, many...)
	for _, r := range readers {
		t.Run(r.tool, func(t *testing.T) {
			t.Parallel()
			if r.list == "" {
				if got := run(t, java+` "$1"`, large); got != strconv.Itoa(huge) {
					t.Errorf("the header gives the size %s", got)
				}
				return
			}
			if got := run(t, r.list, large); !strings.Contains(got, strconv.Itoa(huge)) {
				t.Errorf("the size is missing from:\n%s", got)
			}
			if got := strings.Count(run(t, r.list, long), "member"); got != count {
				t.Errorf("%d of %d members are listed", got, count)
			}
			for _, archive := range []string{large, long} {
				if got := run(t, r.cat, archive, last.Path); got != "the last member" {
					t.Errorf("the last member holds %q", got)
				}
			}
		})
	}
}
