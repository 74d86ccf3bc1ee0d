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

func TestAgreedPack(t *testing.T) {
	m := parseManifest(t, `
packs:
  Art: {format: fores, exclude: "*.psd", sources: [{dir: art, exclude: raw}, {dir: ui}, {dir: baked, generated: true}]}
  Video: {format: vfs, dir: video}
index: [Art]`)
	for name, test := range map[string]struct {
		change func(*params)
		cure   string
	}{
		"agreement":        {func(*params) {}, ""},
		"other spellings":  {func(p *params) { p.plain = []string{"ui/", "./art", "ui"} }, ""},
		"a missing pack":   {func(p *params) { p.declared = p.declared[:2] }, `add "Video.vfs": ["video"] to packs`},
		"an extra pack":    {func(p *params) { p.declared = append(p.declared, "Art.vfs") }, `remove "Art.vfs" from packs`},
		"a missing index":  {func(p *params) { p.declared = p.declared[1:] }, "write index = True"},
		"another format":   {func(p *params) { p.declared[2] = "Video.fores" }, `write "Video.vfs" in place of "Video.fores"`},
		"another case":     {func(p *params) { p.declared[2] = "video.vfs" }, `write "Video.vfs" in place of "video.vfs"`},
		"a missing folder": {func(p *params) { p.plain = p.plain[:1] }, `write "Art.fores": ["art", "ui"] in packs`},
		"a generated one":  {func(p *params) { p.plain = append(p.plain, "baked") }, `write "Art.fores": ["art", "ui"] in packs`},
		"shared excludes":  {func(p *params) { p.exclude = []string{"**/*.psd", "art/**/raw/**"} }, ""},
		"too wide for ui":  {func(p *params) { p.exclude = []string{"**/raw/**"} }, `files of "ui" that the manifest does not; remove "**/raw/**"`},
		"a way round":      {func(p *params) { p.exclude = []string{"../**/*.png"} }, `remove "../**/*.png"`},
	} {
		t.Run(name, func(t *testing.T) {
			p := &params{base: "assets", pack: "Art.fores", plain: []string{"art", "ui"}, declared: []string{"Resources.foindex", "Art.fores", "Video.vfs"}}
			test.change(p)
			_, err := agreedPack(m, p)
			wantError(t, err, test.cure)
		})
	}
}

func TestExcludesAll(t *testing.T) {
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
		{"game/art/raw/**", "raw/*", true},
		{"game/art/raw/**", "raw/*.psd", false},
		{"g*/art/a.png", "b.png", false},
		{"**/art/**", "art", false},
		{"game/ui/**", "none", true},
		{"**/Thumbs.db", "none", true},
	} {
		source := manifest.Source{Include: []string{"*.mot"}, Exclude: []string{test.manifest}}
		if got := excludesAll(source, "game/art", test.glob); got != test.want {
			t.Errorf("does %q cover the glob %q? Got %v", test.manifest, test.glob, got)
		}
	}
}
