package vfs_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/vfs"
	"github.com/rules-pak/rules_pak/internal/fixture"
)

// The parts of an archive made by hand. Every name gets a two-byte length,
// which the game accepts for short ones too.

func counts(dirs, files uint32) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, dirs), files)
}

func name(text string) []byte {
	return append([]byte{0x80 | byte(len(text)), byte(len(text) >> 7)}, text...)
}

func file(text string, size, offset uint32) []byte {
	return slices.Concat(name(text), counts(size, offset), make([]byte, 8))
}

// handMade puts "0123456789" at offset 1000, unless the header is longer.
func handMade(parts ...[]byte) []byte {
	header := append([]byte(vfs.Magic), slices.Concat(parts...)...)
	return slices.Concat(header, make([]byte, max(1000-len(header), 0)), []byte("0123456789"))
}

func TestReaderIsAnFS(t *testing.T) {
	reader := mustRead(t, mustWrite(t, sampleFiles(), vfs.Options{}))
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			if err := fstest.TestFS(reader, "C.txt", "Sea/deep/@fish", "_void/below"); err != nil {
				t.Error(err)
			}
		})
	}
	readers.Wait()
	if got, err := fs.ReadFile(reader, "sea/DEEP/@Fish"); string(got) != "fish" {
		t.Errorf("in another case of letters: %q, %v", got, err)
	}
}

func TestReadsWhatTheGameDoes(t *testing.T) {
	reader := mustRead(t, handMade(
		counts(4, 6),
		file("z", 3, 1000), file("odd \xff", 1, 1003), file("Z", 1, 1004), file("", 0, 0), file("was_a_file", 1, 1005), file("overlaps", 2, 1003),
		name("d"), counts(0, 1), file("hidden", 1, 1006),
		name("D"), counts(0, 1), file("shown", 1, 1007),
		name("WAS_a_file"), counts(0, 0),
		name(".."), counts(0, 1), file("up", 1, 1008),
	))
	fixture.Tree{"Z": []byte("4"), "odd \xff": []byte("3"), "overlaps": []byte("34"), "D/shown": []byte("7")}.Check(t, reader)
	err := reader.Verify()
	for _, want := range []string{`"Z": the name is repeated`, `"D": the name is repeated`, `"WAS_a_file": the name is repeated`, "is empty", `"..": the name is reserved`, "shares bytes"} {
		if !errors.Is(err, formats.ErrCorrupt) || !strings.Contains(err.Error(), want) {
			t.Errorf("Verify lacks %s: %v", want, err)
		}
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	archive := mustWrite(t, sampleFiles(), vfs.Options{})
	for i := range archive {
		if _, err := vfs.NewReader(bytes.NewReader(archive[:i]), int64(i)); !errors.Is(err, formats.ErrCorrupt) {
			t.Fatalf("cut at %d: %v", i, err)
		}
	}
}

func TestCutAfterOpeningIsNoShortFile(t *testing.T) {
	archive := formats.NewBuffer(mustWrite(t, sampleFiles(), vfs.Options{}))
	reader, err := vfs.NewReader(archive, archive.Size())
	if err := errors.Join(err, archive.Truncate(archive.Size()-1)); err != nil {
		t.Fatal(err)
	}
	if got, err := fs.ReadFile(reader, "Sea/deep/@fish"); !errors.Is(err, formats.ErrCorrupt) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestHostileHeadersAreRefused(t *testing.T) {
	longPaths := bytes.Repeat(slices.Concat(counts(1, 0), name(strings.Repeat("n", vfs.MaxNameLength))), 20)
	for title, c := range map[string]struct {
		archive []byte
		want    string
	}{
		"other magic":       {[]byte("RIFF and more"), `"RIFF"`},
		"billions of files": {handMade(counts(math.MaxUint32, math.MaxUint32)), "do not fit"},
		"past the end":      {handMade(counts(0, 1), file("a", math.MaxUint32, math.MaxUint32)), "past the end"},
		"a million deep":    {handMade(bytes.Repeat(slices.Concat(counts(1, 0), name("d")), 1_000_000)), "nested over"},
		"gigabytes of path": {handMade(longPaths, counts(0, 50_000), bytes.Repeat(file("a", 0, 0), 50_000)), "paths take over"},
		"counts at all depths": {
			handMade(bytes.Repeat(slices.Concat(counts(1_000_000, 0), name("d")), 200), make([]byte, 10<<20)), "paths take over",
		},
	} {
		var err error
		allocated := fixture.Allocated(func() { _, err = vfs.NewReader(bytes.NewReader(c.archive), int64(len(c.archive))) })
		if err == nil || !strings.Contains(err.Error(), c.want) || allocated > 2*vfs.MaxPathBytes {
			t.Errorf("%s: got %.200v after allocating %d bytes, want %q", title, err, allocated, c.want)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add(mustWrite(f, sampleFiles(), vfs.Options{})[len(vfs.Magic):])
	f.Add(slices.Concat(counts(1, 2), file("a", 1, 0), file("A", 0, 0), name(".."), counts(0, 0)))
	f.Fuzz(func(t *testing.T, afterMagic []byte) {
		archive := append([]byte(vfs.Magic), afterMagic...)
		reader, err := vfs.NewReader(bytes.NewReader(archive), int64(len(archive)))
		if err != nil {
			if !errors.Is(err, formats.ErrCorrupt) {
				t.Fatal(err)
			}
			return
		}
		// What is listed can be read, and can be written again if it is sound.
		files, err := formats.FromFS(reader)
		if err != nil {
			t.Fatal(err)
		}
		tree := fixture.Tree{}
		for _, file := range files {
			if !file.IsDir {
				if tree[file.Path], err = fs.ReadFile(reader, file.Path); err != nil {
					t.Fatal(err)
				}
			}
		}
		if reader.Verify() == nil {
			tree.Check(t, mustRead(t, mustWrite(t, reader.Files(), vfs.Options{ForceNames: true})))
		}
	})
}
