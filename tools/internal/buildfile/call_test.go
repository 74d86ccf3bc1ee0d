package buildfile

import (
	"math/rand/v2"
	"path"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/google/go-cmp/cmp"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

func TestExclude(t *testing.T) {
	for settings, want := range map[string][]string{
		`dir: art, exclude: "*.psd"`:                              {"art/**/*.psd"},
		`dir: ., exclude: [raw, /notes.txt, .cache]`:              {"**/.cache/**", "**/raw/**", "notes.txt"},
		`dir: art, exclude: [raw/, "old/**", "a/**/*.tmp"]`:       {"art/a/**/*.tmp", "art/old/**", "art/raw/*/**"},
		`dir: art, exclude: "*.{a,b{c,d}}"`:                       {"art/**/*.a", "art/**/*.bc", "art/**/*.bd"},
		`dir: art, exclude: ["?.a", "[ab].c", "a**b", "*(1).*"]`:  nil,
		`dir: ../art, exclude: "*.psd"`:                           {"../art/**/*.psd"},
		`dir: .., exclude: "*.psd"`:                               nil,
		`dir: art, generated: true, exclude: "*.psd"`:             {"art/**/*.psd"},
		`sources: [{dir: art, exclude: raw}, art/raw]`:            nil,
		`sources: [art, art/raw], exclude: [raw, "*.psd"]`:        {"art/**/*.psd", "art/raw/**/*.psd", "art/raw/**/raw/**"},
		`sources: [{dir: art, exclude: "*.psd"}, {dir: artwork}]`: {"art/**/*.psd"},
	} {
		m, err := manifest.Parse("pak.yaml", []byte("packs: {P: {format: vfs, "+settings+"}}"))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, For(m).Exclude["P.vfs"]); diff != "" {
			t.Errorf("%s:\n%s", settings, diff)
		}
	}
}

func TestGlobsNeverExcludeWhatASourceKeeps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	excluded := 0
	for range 3000 {
		sources := make([]manifest.Source, 1+random.IntN(3))
		var shared []string
		for i := range sources {
			pattern, err := manifest.CleanPattern(pick("a", "b", "/a", "a/", "a/b", "a/**", "**/b", "*.x", "*", "*/a", "{a,b}", "{a/b,c.x}", "{,a}b", "*{,a}*/b"))
			if err != nil {
				t.Fatal(err)
			}
			if i == 0 {
				shared = []string{pattern}
			}
			sources[i] = manifest.Source{Dir: pick(".", "a", "b", "a/a", "a/b", "a/c.x"), Exclude: append(shared, pattern)}
		}
		globs := excludeGlobs(sources)
		for range 20 {
			file := path.Join(pick("", "a", "b"), pick("", "a", "b", "c.x"), pick("", "a", "b"), pick("a", "b", "c.x"))
			for _, glob := range globs {
				if !doublestar.MatchUnvalidated(glob, file) {
					continue
				}
				excluded++
				for _, source := range sources {
					if below, ok := manifest.Below(source.Dir, file); ok && source.Filter().Keeps(below) {
						t.Fatalf("%q excludes %q, which %+v of %+v keeps", glob, file, source, sources)
					}
				}
			}
		}
	}
	if excluded < 1000 {
		t.Errorf("only %d files were excluded, which shows little", excluded)
	}
}

func TestName(t *testing.T) {
	call := Call{Packs: map[string][]string{"assets.vfs": nil}}
	if got := call.Name([]string{"assets_packs"}); got != "assets_packs_packs" {
		t.Errorf("got %q", got)
	}
}
