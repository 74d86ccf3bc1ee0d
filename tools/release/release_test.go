package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
	first, errFirst := archiveModule(checkout(0o600, time.Unix(1, 0)), index)
	second, errSecond := archiveModule(checkout(0o777, time.Now()), index)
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
		moduleName + "/bazelw 755 946684800 in bazelw",
		moduleName + "/rules/меч.bzl 644 946684800 in rules/меч.bzl",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the archive holds\n%q, want\n%q", got, want)
	}
}

func TestModuleRefusesLinksAndMissingFiles(t *testing.T) {
	for line, culprit := range map[string]string{"120000 a1 0\tbazelw\x00": "bazelw", "100644 a1 0\tgone\x00": "gone"} {
		if _, err := archiveModule(checkout(0o644, time.Time{}), line); err == nil || !strings.Contains(err.Error(), culprit) {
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

func TestUnknownTarget(t *testing.T) {
	if err := release(t.TempDir(), []string{"plan9/386"}); err == nil || !strings.Contains(err.Error(), "linux/amd64") {
		t.Errorf("got %v, want the list of targets", err)
	}
}
