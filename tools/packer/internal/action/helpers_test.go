package action

import (
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

func parseManifest(t testing.TB, text string) *manifest.Manifest {
	t.Helper()
	m, err := manifest.Parse("pak.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// wantError checks that err mentions want, or is nil if want is empty.
func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}
