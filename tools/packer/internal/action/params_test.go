package action

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const sampleParams = `base=assets
archive=a=b.fores
archive=
group=//assets:Art
source=assets/ меч "'\ .png
group=//assets:icons
strip=icons
dir=
source=../art+/icons/a.png
path=external/art+/icons/a.png
generated=icons/b.png
path=bazel-out/cfg/bin/icons/b.png
`

func TestParseParams(t *testing.T) {
	got, err := parseParams(sampleParams)
	if err != nil {
		t.Fatal(err)
	}
	icons := &group{label: "//assets:icons", moved: true, strip: "icons"}
	want := &params{base: "assets", archives: []string{"a=b.fores", ""}, inputs: []input{
		{&group{label: "//assets:Art"}, `assets/ меч "'\ .png`, `assets/ меч "'\ .png`, false},
		{icons, "../art+/icons/a.png", "external/art+/icons/a.png", false},
		{icons, "icons/b.png", "bazel-out/cfg/bin/icons/b.png", true},
	}}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(params{}, input{}, group{})); diff != "" {
		t.Error(diff)
	}
}

func TestParseParamsRefuses(t *testing.T) {
	for name, text := range map[string]string{
		"a line break in a name":   "group=x\ngenerated=a\nb.txt\n",
		"a key that has no value":  "group\n",
		"an unknown key":           "colour=red\n",
		"a file outside any group": "source=a\n",
		"a path of no file":        "group=x\npath=a\n",
	} {
		if _, err := parseParams(text); err == nil {
			t.Errorf("%s is accepted", name)
		}
	}
}

// FuzzParseParams checks that no file is lost, and that any can be placed or refused.
func FuzzParseParams(f *testing.F) {
	f.Add(sampleParams)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := parseParams(text)
		if err != nil {
			return
		}
		if want := strings.Count("\n"+text, "\nsource=") + strings.Count("\n"+text, "\ngenerated="); len(p.inputs) != want {
			t.Errorf("%d inputs, want %d", len(p.inputs), want)
		}
		for _, in := range p.inputs {
			if place, err := in.place(p.base); err == nil && !in.moved && place != in.shortPath {
				t.Errorf("%q has moved to %q", in.shortPath, place)
			}
		}
	})
}
