package gamedir

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

func read(path string) (string, error) {
	file, err := Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	return string(content), err
}

func TestPathsAreSplitOnlyAfterAFile(t *testing.T) {
	apk := game.APK(t, fixture.Tree{"assets/a": []byte("in the APK"), "wow!/a": []byte("in its folder")})
	dir := game.Lay(t, t.TempDir(), fixture.Tree{"game.apk": apk, "wow!/a": []byte("on disk"), "wow!/game.apk": apk})
	for path, want := range map[string]string{
		"game.apk!/assets/a":      "in the APK",
		"wow!/a":                  "on disk",
		"wow!/game.apk!/assets/a": "in the APK",
		"game.apk!/wow!/a":        "in its folder",
	} {
		if got, err := read(filepath.Join(dir, path)); got != want {
			t.Errorf("%s: %q, %v", path, got, err)
		}
	}
	for _, path := range []string{"game.apk!/assets/b", "game.apk!/Assets/a", "other.apk!/assets/a"} {
		if _, err := read(filepath.Join(dir, path)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", path, err)
		}
	}
	for path, isDir := range map[string]bool{"game.apk!/assets": true, "game.apk!": true, "wow!": true, "game.apk!/asset": false, "game.apk": false, "none": false} {
		if err := CheckDir(filepath.Join(dir, path)); (err == nil) != isDir {
			t.Errorf("CheckDir(%s) = %v", path, err)
		}
	}
}

func rawAPK(t fixture.Failer, headers ...zip.FileHeader) []byte {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, header := range headers {
		entry, err := writer.CreateRaw(&header)
		game.Must(t, err)
		_, _ = entry.Write([]byte("data"))
	}
	game.Must(t, writer.Close())
	return out.Bytes()
}

func TestEntriesThatCannotBeReadInPlaceAreRefused(t *testing.T) {
	sized := func(stored, size uint64) zip.FileHeader {
		return zip.FileHeader{Name: "a", CompressedSize64: stored, UncompressedSize64: size}
	}
	deflated, encrypted := sized(4, 4), sized(4, 4)
	deflated.Method, encrypted.Flags = zip.Deflate, 1
	for name, test := range map[string]struct {
		apk  []byte
		want error
	}{
		"stored":         {rawAPK(t, sized(4, 4)), nil},
		"deflated":       {rawAPK(t, deflated), errors.ErrUnsupported},
		"encrypted":      {rawAPK(t, encrypted), errors.ErrUnsupported},
		"twice":          {rawAPK(t, sized(4, 4), sized(4, 4)), formats.ErrCorrupt},
		"past the end":   {rawAPK(t, sized(1<<63, 1<<63)), formats.ErrCorrupt},
		"of two sizes":   {rawAPK(t, sized(4, 5)), formats.ErrCorrupt},
		"without header": {game.Damaged(rawAPK(t, sized(4, 4)), 0), formats.ErrCorrupt},
		"not in a zip":   {fixture.Noise(1, 100), formats.ErrCorrupt},
	} {
		if _, _, err := findEntry(bytes.NewReader(test.apk), int64(len(test.apk)), "a"); !errors.Is(err, test.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestEntryPast4GiB(t *testing.T) {
	const far = 5 << 30
	var apk fixture.Sparse
	out := io.NewOffsetWriter(&apk, 0)
	_, _ = out.Seek(far, io.SeekStart)
	writer := zip.NewWriter(out)
	writer.SetOffset(far)
	entry, _ := writer.CreateHeader(&zip.FileHeader{Name: "assets/a"})
	_, _ = entry.Write([]byte("far away"))
	game.Must(t, writer.Close())
	end, _ := out.Seek(0, io.SeekCurrent)

	offset, size, err := findEntry(&apk, end, "assets/a")
	game.Must(t, err)
	if got, _ := io.ReadAll(io.NewSectionReader(&apk, offset, size)); string(got) != "far away" || offset < far {
		t.Errorf("%q at %d", got, offset)
	}
}

// FuzzAPKPath needs no repairs, as an entry is found without any checksum.
func FuzzAPKPath(f *testing.F) {
	f.Add(game.APK(f, fixture.Tree{"assets/a": []byte("content"), "b!/c": nil}), "game.apk!/assets/a")
	f.Add(rawAPK(f, zip.FileHeader{Name: "a", CompressedSize64: 1 << 40, UncompressedSize64: 1 << 40}), "x!/../game.apk!/a")
	dir := game.Lay(f, f.TempDir(), fixture.Tree{"game.apk": nil, "x!/y": nil})
	f.Fuzz(func(t *testing.T, apk []byte, path string) {
		if !filepath.IsLocal(path) {
			return
		}
		path = dir + "/" + path
		onDisk, entry, inAPK := splitAPK(path)
		if rejoined := onDisk + "!/" + entry; inAPK && filepath.ToSlash(rejoined) != filepath.ToSlash(path) || !inAPK && onDisk != path || strings.HasSuffix(onDisk, "/x") && inAPK {
			t.Fatalf("split into %q and %q", onDisk, entry)
		}
		offset, size, err := findEntry(bytes.NewReader(apk), int64(len(apk)), entry)
		if err == nil && (offset < 0 || size < 0 || size > int64(len(apk))-offset) {
			t.Fatalf("%d bytes at %d, in an APK of %d", size, offset, len(apk))
		}
	})
}
