package action

import (
	"os"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
)

// Bazel lists the files of a root folder named "external", and gives an action none of them.
func TestFolderNamedExternal(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a.txt", nil, 0o666); err != nil {
		t.Fatal(err)
	}
	for pack, want := range map[string]string{
		"{format: zip, dir: .}":                    `external/b.txt cannot be read, as Bazel keeps the name "external"`,
		"{format: zip, dir: ., exclude: external}": "",
	} {
		if err := writeSettings("settings", parseManifest(t, "packs: {P: "+pack+"}").Packs[0]); err != nil {
			t.Fatal(err)
		}
		const params = "step=pack\noutput=P.zip\nbase=.\nsettings=settings\ngroup=//:P\nsource=a.txt\nsource=external/b.txt\n"
		wantError(t, runStep(t.Context(), params, formats.Work{}), want)
	}
}
