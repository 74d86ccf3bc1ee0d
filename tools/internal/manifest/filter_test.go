package manifest

import (
	"strings"
	"testing"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct{ pattern, matches, misses string }{
		{"*.psd", "a.psd ui/B.PSD old.psd/a.png .psd", "a.psd.png psd"},
		{"WIP", "wip wip/a ui/Wip/a", "wiper a.wip"},
		{"меч*", "МЕЧ.png", "a.меч"},
		{"ui/*.png", "ui/a.png UI/b.png/c", "a.png ui/deep/a.png other/ui/a.png"},
		{`.\ui\icons`, "ui/icons ui/icons/a", "a/ui/icons"},
		{"/a.png", "a.png", "ui/a.png"},
		{"./a.png", "a.png", "ui/a.png"},
		{"tmp/", "tmp/a tmp/b/c", "tmp ui/tmp/a"},
		{"**/tmp/**", "tmp/a ui/tmp/b/c", "tmps/a"},
		{"ui/**/*.{png,jpg}", "ui/a.png ui/b/c.jpg", "a.png ui/a.gif"},
		{"a[[]1].?", "a[1].x", "a1.x"},
	} {
		pattern, err := CleanPattern(c.pattern)
		if again, _ := CleanPattern(pattern); err != nil || again != pattern {
			t.Fatalf("%q is cleaned to %q and then %q: %v", c.pattern, pattern, again, err)
		}
		for paths, want := range map[string]bool{c.matches: true, c.misses: false} {
			for path := range strings.FieldsSeq(paths) {
				if got := NewPatterns([]string{pattern}).Match(path); got != want {
					t.Errorf("%q on %q: %v", c.pattern, path, got)
				}
			}
		}
	}
}

func TestLitter(t *testing.T) {
	for paths, want := range map[string]bool{
		".git/config a/.SVN/b .hg .gitkeep .gitignore .gitattributes a/.ds_store ._a.png THUMBS.DB a/Desktop.ini BUILD a/BUILD.bazel": false,
		"build Build.bazel BUILD/a.png .github/a .hidden _a.png thumbs.db.png bazel-art/a":                                            true,
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := (Source{}).Filter().Keeps(path); got != want {
				t.Errorf("Keeps(%q) = %v", path, got)
			}
		}
	}
}
