package extract

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
)

func TestHostilePathsWriteNothing(t *testing.T) {
	cases := map[string][]string{
		"not safe to write": {"../up", "a/../../up", "/absolute", "C:/drive", `..\up`, `\\host\share`, "", ".", "a//b", "nul\x00", strings.Repeat("a/", 1_000_000) + "a"},
		// What a file system that ignores case makes of "Fine" beside "fine".
		"one name to this file system": {"fine"},
		"both a file and a folder":     {"fine/below"},
	}
	if runtime.GOOS == "windows" {
		cases["not safe to write"] = append(cases["not safe to write"], "CON", "a/nul", "COM1", "C:relative", "a:stream")
		cases["one name to this file system"] = append(cases["one name to this file system"], "FINE")
	}
	for want, paths := range cases {
		for _, path := range paths {
			parent := t.TempDir()
			entries := []archive.Entry{{File: formats.FromBytes("fine", nil)}, {File: formats.FromBytes(path, []byte("x"))}}
			err := To(t.Context(), filepath.Join(parent, "out"), entries, Options{Overwrite: true})
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.40q: got %.300v, want %q", path, err, want)
			}
			if left, _ := os.ReadDir(parent); len(left) > 0 {
				t.Errorf("%.40q left %v behind", path, left)
			}
		}
	}
}
