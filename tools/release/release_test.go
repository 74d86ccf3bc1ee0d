package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

const index = "100644 a1 0\tMODULE.bazel\x00100755 b2 0\tbazelw\x00100644 c3 0\trules/меч.bzl\x00"

func checkout(mode fs.FileMode, modified time.Time) fstest.MapFS {
	files := fstest.MapFS{}
	for _, name := range []string{"MODULE.bazel", "bazelw", "rules/меч.bzl", "untracked"} {
		files[name] = &fstest.MapFile{Data: []byte("in " + name), Mode: mode, ModTime: modified}
	}
	return files
}

func TestModuleIgnoresTimesAndModesOnDisk(t *testing.T) {
	replaced := map[string][]byte{"bazelw": []byte("replaced")}
	first, errFirst := archiveModule(checkout(0o600, time.Unix(1, 0)), index, replaced)
	second, errSecond := archiveModule(checkout(0o777, time.Now()), index, replaced)
	if err := errors.Join(errFirst, errSecond); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(first, second) {
		t.Error("two checkouts of the same files gave different archives")
	}

	unzipped, err := gzip.NewReader(bytes.NewReader(first))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	files := tar.NewReader(unzipped)
	for header, err := files.Next(); !errors.Is(err, io.EOF); header, err = files.Next() {
		data, readErr := io.ReadAll(files)
		if err := errors.Join(err, readErr); err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprintf("%s %o %d %s", header.Name, header.Mode, header.ModTime.Unix(), data))
	}
	want := []string{
		moduleName + "/MODULE.bazel 644 946684800 in MODULE.bazel",
		moduleName + "/bazelw 755 946684800 replaced",
		moduleName + "/rules/меч.bzl 644 946684800 in rules/меч.bzl",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the archive holds\n%q, want\n%q", got, want)
	}
}

func TestModuleRefusesLinksAndMissingFiles(t *testing.T) {
	for line, culprit := range map[string]string{"120000 a1 0\tbazelw\x00": "bazelw", "100644 a1 0\tgone\x00": "gone"} {
		if _, err := archiveModule(checkout(0o644, time.Time{}), line, nil); err == nil || !strings.Contains(err.Error(), culprit) {
			t.Errorf("%q: got %v, want an error about %s", line, err, culprit)
		}
	}
}

func TestSums(t *testing.T) {
	const want = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  a\n" +
		"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855  b\n"
	if got := sums(map[string][]byte{"b": nil, "a": []byte("abc")}); string(got) != want {
		t.Errorf("got\n%s", got)
	}
}

func TestMistakesWriteNothing(t *testing.T) {
	const host, both = "https://example.com/v1", "module linux/amd64"
	for _, test := range []struct{ host, targets, want string }{
		{"", "plan9/386", "linux/amd64"},
		{"", "module -url " + host, "put flags first"},
		{host, "module", "name both"},
		{host, "linux/amd64", "name both"},
		{"example.com/v1", both, "https://"},
		{"https:/example.com", both, "https://"},
		{host + " ", both, "https://"},
		{host + "?token=secret", both, "every user"},
		{"https://me:secret@example.com", both, "every user"},
		{host + "/" + archiveName, both, "folder"},
	} {
		out := filepath.Join(t.TempDir(), "dist")
		err := release(out, test.host, strings.Fields(test.targets))
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q, %s: got %v, want an error with %q and no secret", test.host, test.targets, err, test.want)
		}
		if _, err := os.Stat(out); err == nil {
			t.Errorf("%q, %s: the output folder was made", test.host, test.targets)
		}
	}
}

func TestPrebuiltList(t *testing.T) {
	linux, windows := platform{"linux", "arm64"}, platform{"windows", "amd64"}
	want := fmt.Sprintf(`[
  {
    "os": "linux",
    "arch": "arm64",
    "url": "https://example.com/v1/%[1]slinux-arm64",
    "sha256": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
  },
  {
    "os": "windows",
    "arch": "amd64",
    "url": "https://example.com/v1/%[1]swindows-amd64.exe",
    "sha256": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
  }
]`, packerPrefix)
	// Neither the order of the arguments nor a last slash changes the module's bytes.
	platforms := platformsAmong([]string{"windows/amd64", "module", "linux/arm64", "windows/amd64"})
	for _, host := range []string{"https://example.com/v1", "https://example.com/v1/"} {
		got, err := listPrebuilt(host, platforms, map[string][]byte{linux.packerName(): []byte("abc"), windows.packerName(): nil})
		if err != nil || string(got) != want {
			t.Errorf("%s: got %v and\n%s", host, err, got)
		}
	}
}
