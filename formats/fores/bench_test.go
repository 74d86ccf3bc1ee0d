package fores_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/fixture"
)

const manyFiles = 100_000

func manyPath(i int) string {
	return fmt.Sprintf("art/set%03d/group%02d/tile_%06d.cfg", i/1000, i/50%20, i)
}

// manyArchives holds the same files of up to 4 KB as a pack and as a zip.
var manyArchives = sync.OnceValue(func() map[string][]byte {
	text, tree := fixture.Prose(1, 1<<20), fixture.Tree{}
	var zipped bytes.Buffer
	writer := zip.NewWriter(&zipped)
	for i := range manyFiles {
		content := text[i*10:][:100+i*7919%4000]
		tree[manyPath(i)] = content
		member, _ := writer.Create(manyPath(i))
		_, _ = member.Write(content)
	}
	_ = writer.Close()
	return map[string][]byte{"fores": mustWrite(new(testing.B), tree, fores.DefaultOptions()), "zip": zipped.Bytes()}
})

func onDisk(b *testing.B, format string) (*os.File, int64) {
	path, data := filepath.Join(b.TempDir(), format), manyArchives()[format]
	check(b, os.WriteFile(path, data, 0o666))
	file, err := os.Open(path)
	check(b, err)
	b.Cleanup(func() { _ = file.Close() })
	return file, int64(len(data))
}

func check(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

func BenchmarkOpenAndFindFirst(b *testing.B) {
	b.Run("fores", func(b *testing.B) {
		file, size := onDisk(b, "fores")
		for b.Loop() {
			pack, err := fores.NewReader(file, size)
			check(b, err)
			_, err = pack.Open(manyPath(0))
			check(b, err)
		}
	})
	b.Run("zip", func(b *testing.B) {
		file, size := onDisk(b, "zip")
		for b.Loop() {
			archive, err := zip.NewReader(file, size)
			check(b, err)
			_, err = archive.Open(manyPath(0))
			check(b, err)
		}
	})
	// This leaves zip without a way to find the next path.
	b.Run("zip without lookup", func(b *testing.B) {
		file, size := onDisk(b, "zip")
		for b.Loop() {
			_, err := zip.NewReader(file, size)
			check(b, err)
		}
	})
}

func BenchmarkRandomRead(b *testing.B) {
	var paths []string
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(manyFiles) {
		paths = append(paths, manyPath(i))
	}
	b.Run("fores", func(b *testing.B) {
		pack, err := fores.NewReader(onDisk(b, "fores"))
		check(b, err)
		for i := 0; b.Loop(); i++ {
			_, err := pack.ReadFile(paths[i%manyFiles])
			check(b, err)
		}
	})
	b.Run("zip", func(b *testing.B) {
		archive, err := zip.NewReader(onDisk(b, "zip"))
		check(b, err)
		members := map[string]*zip.File{} // faster than its own lookup
		for _, member := range archive.File {
			members[member.Name] = member
		}
		for i := 0; b.Loop(); i++ {
			member := members[paths[i%manyFiles]]
			file, err := member.Open()
			check(b, err)
			_, err = io.ReadFull(file, make([]byte, member.UncompressedSize64))
			check(b, err)
			check(b, file.Close())
		}
	})
}
