package buildfile

import (
	"cmp"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

func TestAgree(t *testing.T) {
	m, err := manifest.Parse("pak.yaml", []byte(`
packs:
  Art: {format: fores, exclude: "*.psd", sources: [{dir: art, exclude: raw}, {dir: ui, allow_empty: true}, {dir: baked, generated: true}]}
  Video: {format: vfs, dir: video}
index: [Art]`))
	if err != nil {
		t.Fatal(err)
	}
	type call struct {
		Written
		Declared []string
	}
	for name, test := range map[string]struct {
		change func(*call)
		cure   string
	}{
		"agreement":        {func(*call) {}, ""},
		"other spellings":  {func(p *call) { p.Folders = []string{"ui/", "./art", "ui", "baked"} }, ""},
		"a missing pack":   {func(p *call) { p.Declared = p.Declared[:2] }, `add "Video.vfs": ["video"] to packs`},
		"an extra pack":    {func(p *call) { p.Declared = append(p.Declared, "Art.vfs") }, `remove "Art.vfs" from packs`},
		"a missing index":  {func(p *call) { p.Declared = p.Declared[1:] }, "write index = True"},
		"another format":   {func(p *call) { p.Declared[2] = "Video.fores" }, `write "Video.vfs" in place of "Video.fores"`},
		"another case":     {func(p *call) { p.Declared[2] = "video.vfs" }, `write "Video.vfs" in place of "video.vfs"`},
		"a missing folder": {func(p *call) { p.Folders = p.Folders[:1] }, `write "Art.fores": ["art", "baked", "ui"] in packs`},
		"no generated one": {func(p *call) { p.Folders = p.Folders[:2] }, `write "Art.fores": ["art", "baked", "ui"] in packs`},
		"a chosen folder":  {func(p *call) { p.Folders, p.Selected = []string{"art", "baked"}, []string{"packs"} }, ""},
		"not chosen":       {func(p *call) { p.Folders = []string{"art", "baked"} }, "other folders"},
		"a needed folder":  {func(p *call) { p.Folders, p.Selected = []string{"ui", "baked"}, []string{"packs"} }, "only a source that has"},
		"shared excludes":  {func(p *call) { p.Exclude = []string{"**/*.psd", "art/**/raw/**"} }, ""},
		"too wide for ui":  {func(p *call) { p.Exclude = []string{"**/raw/**"} }, `files of "ui" that the manifest does not; remove "**/raw/**"`},
		"a way round":      {func(p *call) { p.Exclude = []string{"../**/*.png"} }, `remove "../**/*.png"`},
	} {
		t.Run(name, func(t *testing.T) {
			p := &call{Written{Base: "assets", Folders: []string{"art", "ui", "baked"}}, []string{"Resources.foindex", "Art.fores", "Video.vfs"}}
			test.change(p)
			err := cmp.Or(AgreeOnPacks(m, p.Declared, p.Selected), Agree(m.Packs[0], p.Written))
			if (err == nil) != (test.cure == "") || err != nil && !strings.Contains(err.Error(), test.cure) {
				t.Errorf("got the error %v, want %q", err, test.cure)
			}
		})
	}
}

func TestCovers(t *testing.T) {
	for _, test := range []struct {
		glob, manifest string
		want           bool
	}{
		{"**/*.psd", "*.PSD", true},
		{"**/*.psd", "*.{psd,xcf}", true},
		{"**/*.psd", "/*.psd", false},
		{"**/*.psd", "*/*.psd", false},
		{"**/*.psd", "?*.psd", false},
		{"**/*.psd", "???.psd", false},
		{"**/*.psd", "[!a]*", false},
		{"**/*.ps*", "*.psd", false},
		{"game/art/*.psd", "/*.psd", true},
		{"game/art/raw/**", "raw", true},
		{"game/art/raw/*/**", "raw/*", true},
		{"game/art/raw/**", "raw/*", false},
		{"game/art/raw/**", "raw/*.psd", false},
		{"g*/art/a.png", "b.png", false},
		{"**/art/**", "art", false},
		{"game/ui/**", "none", true},
		{"**/Thumbs.db", "none", true},
	} {
		source := manifest.Source{Include: []string{"*.mot"}, Exclude: []string{test.manifest}}
		if got := covers(source, "game/art", test.glob); got != test.want {
			t.Errorf("does %q cover the glob %q? Got %v", test.manifest, test.glob, got)
		}
	}
}
