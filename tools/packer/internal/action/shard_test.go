package action

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

func writeFile(t *testing.T, name, content string) {
	t.Helper()
	if err := os.MkdirAll(path.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

// stepParams returns the params of a step, for a pack whose settings are in settings.json.
func stepParams(step, output string, lines []string) string {
	return fmt.Sprintf("step=%s\noutput=%s\nsettings=settings.json\nbase=.\ngroup=//:pack\n%s", step, output, strings.Join(lines, ""))
}

// buildPack packs the files in one action, or else deals them out to shards at random.
func buildPack(t *testing.T, files []string, shards int) ([]byte, error) {
	ctx, work := t.Context(), formats.Work{}
	random := rand.New(rand.NewPCG(1, uint64(shards)))
	dealt := make([][]string, max(shards, 1))
	for _, file := range files {
		shard := random.IntN(len(dealt))
		dealt[shard] = append(dealt[shard], "source="+file+"\n", "source="+file+"\n")
	}
	last := stepParams("pack", "out.fores", dealt[0])
	if shards > 0 {
		var archives []string
		for i, lines := range dealt {
			if err := runStep(ctx, stepParams("shard", fmt.Sprint("shard", i), lines), work); err != nil {
				return nil, err
			}
			archives = append(archives, fmt.Sprintf("archive=shard%d\n", i))
		}
		last = stepParams("link", "out.fores", archives)
	}
	if err := runStep(ctx, last, work); err != nil {
		return nil, err
	}
	return os.ReadFile("out.fores")
}

func TestShardsChangeNeitherBytesNorErrors(t *testing.T) {
	t.Chdir(t.TempDir())
	files := []string{"a/same", "b/same", "c/SAME", "a/меч +%41.png", "a/large", "b/large twin"}
	for i := range 40 {
		files = append(files, fmt.Sprintf("a/%d/%d.txt", i%3, i))
	}
	for i, file := range files {
		content := strings.Repeat("text ", i%10*7)
		if strings.Contains(file, "large") {
			content = strings.Repeat("a large file ", 200_000)
		}
		writeFile(t, file, content)
	}
	for keys, wantErr := range map[string]string{
		`on_conflict: last, names: force`:               "",
		`on_conflict: last, names: force, dedup: false`: "",
		`on_conflict: last, names: force, level: 0`:     "",
		`names: force`:      `both "a/same" and "b/same"`,
		`on_conflict: last`: "differs only in case",
		`on_conflict: last, names: force, max_size: 99 B`: "max_size",
		`on_conflict: last, include: ["*", "*.ogg"]`:      `"*.ogg" matches no file`,
	} {
		m := parseManifest(t, "packs: {Art: {format: fores, sources: [{dir: a}, {dir: b}, {dir: c}], "+keys+"}}")
		if err := writeSettings("settings.json", m.Packs[0]); err != nil {
			t.Fatal(err)
		}
		want, err := buildPack(t, files, 0)
		wantError(t, err, wantErr)
		for _, shards := range []int{1, 2, 9} {
			if got, shardedErr := buildPack(t, files, shards); !bytes.Equal(got, want) || fmt.Sprint(shardedErr) != fmt.Sprint(err) {
				t.Errorf("%s: %d shards give %d bytes and %v, want %d bytes and %v", keys, shards, len(got), shardedErr, len(want), err)
			}
		}
	}
}

// FuzzReadShard uses its input as an entry's name, and as a path to escape.
func FuzzReadShard(f *testing.F) {
	f.Add("1/a%2Fb/origin")
	f.Add("-1/a:\\b\xff/%")
	f.Fuzz(func(t *testing.T, text string) {
		read := func(name string) ([]formats.File, error) {
			part, err := readShard([]archive.Entry{{File: formats.FromBytes(name, nil)}}, manifest.Pack{Sources: make([]manifest.Source, 2)})
			if err != nil {
				return nil, err
			}
			return append(part.found[0], part.found[1]...), nil
		}
		if files, err := read(text); err == nil && len(files) > 1 {
			t.Errorf("one entry gives %d files", len(files))
		}
		name := "file " + text
		files, err := read(shardEntryName(1, formats.FromBytes(name, nil)))
		if err != nil || files[0].Path != name || files[0].Origin() != name {
			t.Errorf("%q comes back as %v, %v", name, files, err)
		}
	})
}
