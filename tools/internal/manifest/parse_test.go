package manifest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rules-pak/rules_pak/internal/archive"
	"golang.org/x/text/encoding/unicode"
)

func mustParse(t *testing.T, text string) *Manifest {
	t.Helper()
	m, err := Parse("pak.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return m
}

var ignorePositions = cmp.Options{cmpopts.IgnoreTypes(Position{}), cmpopts.IgnoreUnexported(Manifest{})}

func TestEveryKeyAndWhatIsInherited(t *testing.T) {
	got := mustParse(t, `
defaults: {format: fores, exclude: "*.bak", include: "*.a", level: 9, timestamp: 2005-06-09T14:00:00+02:00, max_size: 1.5 KiB}
packs:
  Plain: {dir: plain, max_size: none}
  Video: {format: vfs, dir: video, prefix: v, names: force, allow_empty: true}
  Mixed:
    level: 0
    min_gain: 50
    dedup: false
    on_conflict: last
    prefix: p
    include: "*.b"
    exclude: "*.psd"
    sources:
      - dir: one
      - {dir: two, prefix: bin, include: "*.c", exclude: tmp, generated: true}
index: [Mixed, plain]
`)
	standard := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	want := &Manifest{Path: "pak.yaml", Index: []string{"Mixed", "Plain"}, Packs: []Pack{
		{Name: "Plain", Format: archive.Fores, Settings: archive.Settings{Level: 9, MinGain: 5, Dedup: true, Timestamp: standard}, Sources: []Source{
			{Dir: "plain", Include: []string{"*.a"}, IncludeFrom: InDefaults, Exclude: []string{"*.bak"}},
		}},
		{Name: "Video", Format: archive.VFS, Settings: archive.Settings{Level: 6, MinGain: 5, Dedup: true, Timestamp: time.Date(2005, 6, 9, 12, 0, 0, 0, time.UTC), ForceNames: true}, MaxSize: 1536, Sources: []Source{
			{AllowEmpty: true, Dir: "video", Prefix: "v", Include: []string{"*.a"}, IncludeFrom: InDefaults, Exclude: []string{"*.bak"}},
		}},
		{Name: "Mixed", Format: archive.Fores, Settings: archive.Settings{MinGain: 50, Timestamp: standard}, MaxSize: 1536, LastWins: true, Sources: []Source{
			{Dir: "one", Prefix: "p", Include: []string{"*.b"}, IncludeFrom: InPack, Exclude: []string{"*.bak", "*.psd"}},
			{Dir: "two", Prefix: "bin", Include: []string{"*.c"}, IncludeFrom: InSource, Exclude: []string{"*.bak", "*.psd", "tmp"}, Generated: true},
		}},
	}}
	if diff := cmp.Diff(want, got, ignorePositions); diff != "" {
		t.Error(diff)
	}
	for _, pack := range got.Packs {
		var decoded Pack
		if encoded, err := json.Marshal(pack); err != nil || json.Unmarshal(encoded, &decoded) != nil || !cmp.Equal(pack, decoded, ignorePositions) {
			t.Errorf("%s does not survive JSON: %v", pack.Name, err)
		}
	}
}

const clean = `defaults:
  format: vfs
packs:
  "2024":
    dir: Текстуры/ui
    exclude: ["*.psd"]
  "No":
    format: fores
    dir: b
    exclude: ["*.psd"]
    dedup: false
    min_gain: 9
    max_size: 500 MiB
`

func TestAsPeopleSaveAndTypeIt(t *testing.T) {
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	edit := func(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(clean) }
	want := mustParse(t, clean)
	for name, text := range map[string]string{
		"byte-order mark":        "\ufeff" + clean,
		"mark before a comment":  "\ufeff# packs\r\n" + crlf,
		"CRLF":                   crlf,
		"CR":                     edit("\n", "\r"),
		"UTF-16":                 utf16(unicode.LittleEndian),
		"UTF-16, big-endian":     utf16(unicode.BigEndian),
		"no last line end":       strings.TrimSpace(clean),
		"trailing space":         edit("\n", " \t\n"),
		"tabs on empty lines":    edit("packs:\n", "\t\npacks:\n  \t\n\t# comment\n"),
		"document marks":         "---\n" + clean + "...\n",
		"empty second document":  clean + "---\n# nothing\n",
		"bare names":             edit(`"2024"`, "2024", `"No"`, "No"),
		"Windows path":           edit("Текстуры/ui", `.\Текстуры\ui\`),
		"doubled separators":     edit("Текстуры/ui", `"./Текстуры\\ui//"`),
		"upper case":             edit("vfs", "VFS", "fores", "Fores", "false", "False"),
		"format with its dot":    edit("vfs", ".vfs"),
		"one pattern":            edit(`["*.psd"]`, `'*.psd'`),
		"block list":             edit(` ["*.psd"]`, "\n    - \"*.psd\"\n    -"),
		"list commented out":     edit("format: vfs", "format: vfs\n  exclude:\n  # - tmp"),
		"other spellings":        edit("false", "no", ": 9", ": 09 %", "500 MiB", "500mib"),
		"quoted values":          edit("false", `"false"`, ": 9", `: "9"`, "500 MiB", `"524288000"`),
		"anchor":                 edit("ui\n    exclude: ", "ui\n    exclude: &junk ", "b\n    exclude: [\"*.psd\"]", "b\n    exclude: [*junk]"),
		"merge key":              edit(`"2024":`, `"2024": &first`, "b\n    exclude: [\"*.psd\"]", "b\n    <<: *first"),
		"anchors set aside":      "x-a: &a {dedup: false}\nx-b: &b {dedup: true, min_gain: 9}\n" + edit("dedup: false\n    min_gain: 9", "<<: [*a, *b]"),
		"defaults last":          edit("defaults:\n  format: vfs\n", "") + "defaults: {format: vfs}",
		"sources without a list": edit("dir: b", "sources: {dir: b}"),
		"bare source":            edit("dir: b", "sources: [b]"),
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, mustParse(t, text), ignorePositions); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFaultsNameTheirPlaceAndCure(t *testing.T) {
	const head = "packs:\n  Art:\n    format: fores\n    dir: art\n" // the next line is the fifth
	named := func(name string) string { return strings.Replace(head, "Art", name, 1) }
	for _, c := range []struct{ text, place, cure string }{
		{"", "1:1", "packer init"},
		{"just text", "1:1", "expected keys"},
		{"defaults: {}", "1:1", "no packs"},
		{"pack:\n  Art: {}", "1:1", `did you mean "packs"`},
		{"format: vfs\n" + head, "1:1", "indent it"},
		{"packs:\n  - Art", "2:3", "expected keys"},
		{"packs:\n  Art: art", "2:8", "dir: textures"},
		{"packs:\n  Art: {dir: art}", "2:3", "format: vfs"},
		{"packs:\n  Art: {format: love, dir: art}", "2:17", `"format: zip" and "extension: love"`},
		{"packs:\n  Art: {format: vfs}", "2:3", "dir: FOLDER"},
		{"packs:\n  Art: {format:vfs}", "2:9", "space after the colon"},
		{"defaults: {dir: a}\n" + head, "1:12", "move it to a pack"},
		{"packs:\n\tArt: {}", "2:1", "indent with spaces"},
		{head + "\tlevel: 1", "5:1", "indent with spaces"},
		{head + "    \tlevel: 1", "5:5", "indent with spaces"},
		{head + "\u00a0\u00a0level: 1", "5:1", "type a space"},
		{head + "    level:\u00a01\n    dedup: no", "5:11", "type a space"},
		{"defaults:\n  format:\u00a0vfs\n  names: force\n" + head, "2:10", "type a space"},
		{"defaults:\n  format:\u00a0vfs\n" + head, "2:3", "type a space"},
		{head + "    exclude: tmp\u00a0", "5:14", "type a space"},
		{"```yaml\n" + head + "```", "1:1", "Markdown"},
		{head + "   level: 1", "5:4", "indentation"},
		{head + "     level: 1", "5:11", "indentation"},
		{head + "  level: 1", "5:3", "indent it under its pack"},
		{head + "    level:1\n    dedup: no", "5:5", "space after"},
		{head + "    exclude: *.psd", "5:14", "needs quotes"},
		{head + "    exclude: [a, **/b]", "5:18", "needs quotes"},
		{head + "    exclude: *psd", "5:17", "in quotes"},
		{head + "    exclude: @a", "5:14", "in quotes"},
		{head + "    exclude: !keep.psd", "5:14", "negates nothing"},
		{head + `    exclude: "!keep.psd"`, "5:14", "cannot be negated"},
		{head + "    exclude: “*.psd”", "5:14", "write plain ones"},
		{head + `    exclude: "*.psd, *.xcf"`, "5:14", "write a list"},
		{head + `    exclude: "*.psd;*.xcf"`, "5:14", "write a list"},
		{head + "    exclude:\n      a.psd\n      b.psd", "6:7", `start each item`},
		{head + "    exclude: |\n      a.psd\n      b.psd", "5:14", `start each item`},
		{head + "    exclude:\n      -\"*.psd\"", "6:7", "needs a space"},
		{head + `    exclude: "[a"`, "5:14", "unclosed"},
		{head + "    exclude: ../a", "5:14", "below it"},
		{head + "    exclude: {a,b}", "5:14", "in quotes"},
		{head + "    exclude: \"*.psd\n    level: 1", "5:14", "close the quote"},
		{head + "    include: []", "5:5", "for every file"},
		{head + `    prefix: "art\textures"`, "5:13", "write / in its place"},
		{head + `    prefix: ".\Textures"`, "5:15", "write / in place"},
		{head + "    prefix: ../up", "5:13", "inside it"},
		{head + "    excldue: a", "5:5", `did you mean "exclude"`},
		{head + "    Min-Gain: 1", "5:5", `did you mean "min_gain"`},
		{head + "    compression: 1", "5:5", "use one of format, extension, dir"},
		{head + "    dir: again", "5:5", "already set on line 4"},
		{head + "  Art: {}", "5:3", "already set on line 2"},
		{head + "  ART: {format: vfs, dir: a}", "5:3", "differ only in case"},
		{head + "---\n" + head, "5:1", "merge the two"},
		{head + "    level: 10", "5:12", "0 to 9"},
		{head + "    level:", "5:5", "has no value"},
		{head + "    dedup: maybe", "5:12", "neither false nor true"},
		{head + "    max_size: 500 M", "5:15", "500 MiB"},
		{head + "    max_size: 1,5 GB", "5:15", "1.5 GB"},
		{head + "    timestamp: 2005-06-09T12:00:00Z", "5:5", "only to .vfs"},
		{"defaults: {timestamp: 2005-06-09 12:00:00}\n" + head, "1:23", "with its zone"},
		{head + "    sources: [b]", "5:5", "move the dir"},
		{"packs:\n  A:\n    format: vfs\n    sources:\n      - dir: a\n      - prefix: b", "6:9", "only the first"},
		{strings.Replace(head, "art", `C:\game\art`, 1), "4:10", "relative to the manifest"},
		{strings.Replace(head, "art", "art/*.png", 1), "4:10", "under include"},
		{head + "# \xcf\xe0\xea", "5:4", "as UTF-8"},
		{head + "<<<<<<< HEAD\n    level: 1\n=======\n", "5:1", "merge"},
		{head + "index: [Atr]", "5:9", `did you mean "Art"`},
		{head + "index: [Art, Art]", "5:14", "twice"},
		{head + "  V: {format: vfs, dir: v}\nindex: V", "6:8", "only .fores"},
		{head + "    base:", "5:5", "no value"},
		{head + "    base: Atr", "5:11", `did you mean "Art"`},
		{head + "    base: ../game/", "5:11", "the path of an archive"},
		{head + "    base: Art.fores", "5:11", `as in "shipped/Art.fores"`},
		{head + "    base: B\n  B: {format: vfs, dir: b, base: art}", "6:34", "a base of itself"},
		{head + `    base: C:\Games\Art.vfs`, "5:11", "relative to the manifest"},
		{head + "    base: data/*.vfs", "5:11", "list the archives"},
		{head + `    base: [a.zip, .\a.zip]`, "5:19", "twice"},
		{head + "    base: a.zip, b.zip", "5:11", "write a list"},
		{head + "    converted: {obj: []}", "5:17", "no result"},
		{head + "    converted: {obj: gltf, bin}", "5:28", "{obj: [gltf, bin]}"},
		{head + "    converted: {tga: png, png: dds}", "5:16", "both sides"},
		{head + "    complete: true", "5:5", "top level"},
		{head + "  complete: true", "5:3", "top level"},
		{head + "complete: all", "5:11", "neither false nor true"},
		{named("Art/Tiles"), "2:3", "has a folder"},
		{named("../x"), "2:3", "rename the pack"},
		{named("con .a"), "2:3", "device on Windows"},
		{named("a?b"), "2:3", "Windows cannot store"},
		{named("._a"), "2:3", "taken for litter"},
		{named("Art.patch"), "2:3", "the patch of another pack; rename"},
		{named("Art.fores"), "2:3", "drop the .fores"},
		{head + "    exclude: &a [*a]", "5:18", "without end"},
	} {
		_, err := Parse("pak.yaml", []byte(c.text))
		if err == nil || !strings.HasPrefix(err.Error(), "pak.yaml:"+c.place+": ") || !strings.Contains(err.Error(), c.cure) {
			t.Errorf("%q:\n got %v\nwant %s ... %s", c.text, err, c.place, c.cure)
		}
	}
}

func TestAllFaultsAreToldOnce(t *testing.T) {
	_, err := Parse("pak.yaml", []byte("packs:\n  A: &a {fromat: vfs, dir: a}\n  B: *a\n  C: {format: rar, dir: c}"))
	if err == nil || !strings.HasPrefix(err.Error(), "2 problems:") {
		t.Error(err)
	}
}

func TestBombsAreRefused(t *testing.T) {
	lists, merges := "x-0: &a0 [a]\n", "x-0: &a0 {level: 1}\n"
	for i := range 30 {
		lists += fmt.Sprintf("x-%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
		merges += fmt.Sprintf("x-%d: &a%[1]d {<<: [*a%d, *a%[2]d, *a%[2]d]}\n", i+1, i)
	}
	packs := "defaults: {format: vfs}\npacks:\n"
	for i := range maxPacks + 1 {
		packs += fmt.Sprintf("  p%d: {dir: a}\n", i)
	}
	for text, want := range map[string]string{
		packs:                               "split the manifest",
		lists + "defaults: {exclude: *a30}": "expands",
		merges + "defaults: *a30":           "expands",
		strings.Repeat("[", 100_000):        "depth",
		strings.Repeat("#", maxFileSize+1):  "is this the manifest",
		"defaults: {exclude: '" + strings.Repeat("{a,b}", 100) + "'}":                                                                                    "too long",
		"packs: {A: {format: vfs, exclude: [" + strings.Repeat("a,", 20_000) + "], sources: [" + strings.Repeat("{dir: a, exclude: b},", 20_000) + "]}}": "patterns in all",
	} {
		if _, err := Parse("pak.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %.200v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(clean))
	f.Add([]byte("x-a: &a {format: vfs}\npacks: {A: {<<: *a, sources: [b, {dir: c, include: ['**/d']}], timestamp: 2001-01-01}}\nindex: []"))
	placed := regexp.MustCompile(`^(\d+ problems:\s+)?pak\.yaml:\d+:\d+: `)
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse("pak.yaml", data)
		if err != nil {
			if !placed.MatchString(err.Error()) {
				t.Fatalf("no place in %q", err)
			}
			return
		}
		for _, pack := range m.Packs {
			if pack.Format == "" || len(pack.Sources) == 0 || pack.Sources[0].Dir == "" {
				t.Fatalf("incomplete: %+v", pack)
			}
			pack.Sources[0].Filter().Keeps("a/b.c")
		}
	})
}
