// Package golden holds tests to bytes that are checked in. To accept new bytes
// everywhere, run:
//
//	UPDATE_GOLDEN=1 go test ./...
package golden

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// Updating reports whether golden files are to be rewritten.
func Updating() bool { return os.Getenv("UPDATE_GOLDEN") != "" }

// Check fails the test unless got equals the file testdata/name.
func Check(t *testing.T, name string, got []byte) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if Updating() {
		if err := os.WriteFile(path, got, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if bytes.Equal(got, want) {
		return
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	from := max(at-40, 0)
	t.Errorf("%s differs from byte %d on:\n got %.120q\nwant %.120q\nIf users' archives are meant to change, run UPDATE_GOLDEN=1 go test ./...", path, at, got[from:], want[from:])
}
