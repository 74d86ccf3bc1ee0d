package manifest

import (
	"slices"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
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
		{"*.{png, tga }", "a.png a.tga", "a.gif"},
		{"{ ui , fx }/*{.png, .tga}", "ui/a.png fx/a.tga", "a.png"},
		{" *.psd ", "a.psd", "a.png"},
		{"caf\u00e9", "cafe\u0301/a CAF\u00c9/a", "cafe"},
		{"cafe\u0301*", "caf\u00e9s", "cafe"},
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
		".idea/a .vscode/a a.txt~ .a.txt.SWP .#a.txt ~$a.doc .~lock.a.odt# __MACOSX/a out/.packer-build/A.fores":                      false,
		"a.swp ~a #a#": true,
		"build Build.bazel BUILD/a.png .github/a .hidden _a.png thumbs.db.png bazel-art/a": true,
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := (Source{}).Filter().Keeps(path); got != want {
				t.Errorf("Keeps(%q) = %v", path, got)
			}
		}
	}
}

func TestPatternsOfOtherSyntaxesAreRefused(t *testing.T) {
	for cure, patterns := range map[string][]string{
		`"*.{psd,xcf}"`: {"*.psd,xcf", "*.psd, .xcf", "*.(psd|xcf)", "*.[psd,xcf]", "*.{psd|xcf}", "*.{psd;xcf}", "*.{psd xcf}", "*.{.psd,.xcf}"},
		"regular":       {`.*\.psd`, `\.psd$`, `^.+\.(psd|xcf)$`},
		`"[ ]"`:         {"lod{1, 2}.obj", "a{, copy}.png"},
		"absolute":      {`C:\game\art\a.psd`},
	} {
		for _, pattern := range patterns {
			if _, err := CleanPattern(pattern); err == nil || !strings.Contains(err.Error(), cure) {
				t.Errorf("%q gives %v, want the cure %s", pattern, err, cure)
			}
		}
	}
}

func TestUnmatched(t *testing.T) {
	files := []formats.File{{Path: "ui/A.png"}, {Path: "b"}}
	got := NewPatterns([]string{"ui", "/ui", "*.gif", "/a.png", "a.png", "ui/*", "ui/a.png", "c", "ui"}).Unmatched(files)
	if want := []int{2, 3, 7}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestReview(t *testing.T) {
	for _, c := range []struct{ keys, files, want string }{
		// What is wanted is the files that stay or, after "!", part of the error.
		{`exclude: art/x.psd`, "x.psd a", `! "art/x.psd" does not match "x.psd", which would ship; write "/x.psd", or "{art}/x.psd"`},
		{`exclude: /game/Art/wip/`, "wip/a a", `! write "wip/*"`},
		{`exclude: ui/x.psd, prefix: ui`, "x.psd", `! write "/x.psd"`},
		{`exclude: [art/, "art/**"]`, "a ui/b", "a ui/b"},
		{`exclude: "{art}/x.psd"`, "x.psd", "x.psd"},
		{`exclude: art/x.psd`, "x.psd art/x.psd art/y", "x.psd art/y"},
		{`exclude: [art/x.psd, .psd, psd, "a, b", "a[1]"]`, "y.png", "y.png"},
		{`exclude: .psd`, "ui/x.PSD", `! write "*.psd", or "**/.psd"`},
		{`exclude: "**/.psd"`, "x.psd .psd", "x.psd"},
		{`exclude: psd`, "x.psd", `! write "*.psd"`},
		{`exclude: raw`, "height.raw raw/a", "height.raw"},
		{`exclude: "wip, raw"`, "raw/a", `! write "raw", or "wip[,] raw"`},
		{`exclude: ".psd;.xcf"`, "a.xcf", `! write "*.xcf"`},
		{`exclude: "a[1].png"`, "a[1].png", `! write "a[[]1].png"`},
		{`include: [.png, "*.tga"]`, "a.png a.tga", `! the include pattern ".png" does not match "a.png", which would be left out`},
		{`include: "*.*"`, "a.png credits", `! write "*", or "**/*.*"`},
		{`include: "art/*.png"`, "a.png art/b.png", "art/b.png"},

		{``, "a sub/.ENV", `! "sub/.ENV" may hold a secret; add ".ENV" to exclude`},
		{`include: "*"`, "id_rsa", "! secret"},
		{`include: ["*", "id_*"]`, "id_rsa", "! secret"},
		{`include: ["*", /id_rsa]`, "id_rsa sub/id_rsa", `! "sub/id_rsa"`},
		{``, ".ssh/config", `! add ".ssh"`},
		{`include: ["*", ID_RSA, "keys/a.jks"]`, "a id_rsa keys/a.jks", "a id_rsa keys/a.jks"},
		{`exclude: .env`, "a .env id_rsa.pub", "a id_rsa.pub"},

		{`converted: {tga: dds}, exclude: "*.{tga,psd}"`, "a.TGA a.dds a.psd", "a.TGA a.dds"},
		{`converted: {tga: dds}, include: "*.dds"`, "a.tga a.dds b", "a.tga a.dds"},
		{`converted: {tga: dds}, include: "*.tga"`, "a.tga a.dds b", "a.tga a.dds"},
		{`converted: {tga: dds}, exclude: wip`, "wip/a.tga wip/a.dds b", "b"},
		{`converted: {tga: dds}, exclude: boss.tga`, "boss.tga boss.dds", `! "boss.dds" would ship though "boss.tga"`},
	} {
		m, err := Parse("pak.yaml", []byte("packs: {P: {format: fores, dir: game/art, "+c.keys+"}}"))
		if err != nil {
			t.Fatal(err)
		}
		filter := m.Packs[0].Sources[0].Filter()
		var files []formats.File
		for path := range strings.FieldsSeq(c.files) {
			if filter.Keeps(path) {
				files = append(files, formats.File{Path: path})
			}
		}
		files, problems := filter.Review(files, func(formats.File) bool { return false })
		var got []string
		for _, file := range files {
			got = append(got, file.Path)
		}
		if cure, mustFail := strings.CutPrefix(c.want, "! "); mustFail && (len(problems) != 1 || !strings.Contains(problems.Error(), cure)) ||
			!mustFail && (len(problems) > 0 || strings.Join(got, " ") != c.want) {
			t.Errorf("%s on %s gives %q and %v, want %s", c.keys, c.files, got, problems.Err(), c.want)
		}
	}
}
