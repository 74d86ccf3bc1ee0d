package action

import (
	"fmt"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
)

func TestAssign(t *testing.T) {
	settings := parseManifest(t, `
packs:
  Art:
    format: fores
    sources: [{dir: art, exclude: "*.psd"}, {dir: art/baked, generated: true}, {dir: ../shared/ui}]`).Packs[0]
	listed := &group{label: "//x"}
	for _, test := range []struct {
		in         input
		goes, cure string
	}{
		{input{group: listed, shortPath: "game/art/a.png"}, "0:a.png", ""},
		{input{group: listed, shortPath: "game/art/a.psd"}, "", ""},
		{input{group: listed, shortPath: "game/art/baked/a"}, "0:baked/a1:a", ""},
		{input{group: listed, shortPath: "game/art/baked/a", generated: true}, "1:a", ""},
		{input{group: listed, shortPath: "game/art/a", generated: true}, "", `"art" "converted"`},
		{input{group: listed, shortPath: "game/artist/a"}, "", "asset_files"},
		{input{group: listed, shortPath: "../repo/game/art/a"}, "", "asset_files"},
		{input{group: &group{moved: true, dir: "art/baked"}, shortPath: "../repo/icons/a"}, "1:icons/a", ""},
		{input{group: &group{moved: true, dir: "art/baked/x", strip: "icons/"}, shortPath: "../repo/icons/a"}, "1:x/a", ""},
		{input{group: &group{moved: true, dir: "art/baked", strip: "icon"}, shortPath: "icons/a"}, "", "strip_prefix"},
		{input{group: listed, shortPath: "shared/ui/a"}, "2:a", ""},
		{input{group: &group{moved: true, dir: "art/baked/title", strip: "raw/a"}, shortPath: "raw/a"}, "1:title", ""},
		{input{group: &group{moved: true, dir: "art"}, shortPath: "a"}, "", "generated: true"},
	} {
		t.Run(test.in.shortPath, func(t *testing.T) {
			d := newAssigner(settings, "game")
			wantError(t, d.assign(test.in, formats.File{}), test.cure)
			goes := ""
			for source, files := range d.found {
				for _, file := range files {
					goes += fmt.Sprintf("%d:%s", source, file.Path)
				}
			}
			if goes != test.goes {
				t.Errorf("goes to %q, want %q", goes, test.goes)
			}
		})
	}
}

func TestRootFolderHoldsNoOtherRepository(t *testing.T) {
	if rest, ok := below(".", "../repo/a"); ok {
		t.Errorf("it holds %q", rest)
	}
}
