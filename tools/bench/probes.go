package main

import (
	"archive/zip"
	"fmt"
	stdfnv "hash/fnv"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/fnv"
)

// probes time library calls, in a process of their own and so with a fresh heap.
var probes = map[string]func() (time.Duration, error){
	"open-fores": func() (time.Duration, error) { return timeArchive("a.fores", openFores, 0) },
	"open-zip":   func() (time.Duration, error) { return timeArchive("a.zip", openZip, 0) },
	"read-fores": func() (time.Duration, error) { return timeArchive("a.fores", openFores, 20_000) },
	"read-zip":   func() (time.Duration, error) { return timeArchive("a.zip", openZip, 20_000) },
	"fnv-ours":   func() (time.Duration, error) { return timeHash(func(b []byte) { fnv.Sum(b) }) },
	"fnv-std":    func() (time.Duration, error) { return timeHash(func(b []byte) { _, _ = stdHash.Write(b) }) },
}

// stdHash is global, so that the compiler cannot drop the work.
var stdHash = stdfnv.New64a()

func runProbe(name string) error {
	measure, known := probes[name]
	if !known {
		return fmt.Errorf("there is no probe %q", name)
	}
	took, err := measure()
	fmt.Print(took)
	return err
}

func openFores(r io.ReaderAt, size int64) (fs.FS, error) { return fores.NewReader(r, size) }
func openZip(r io.ReaderAt, size int64) (fs.FS, error)   { return zip.NewReader(r, size) }

// timeArchive times that many random reads or, for none, opening the archive and its first entry.
func timeArchive(name string, open func(io.ReaderAt, int64) (fs.FS, error), reads int) (time.Duration, error) {
	file, err := os.Open(name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	random := rand.New(rand.NewPCG(1, 1))
	paths := make([]string, reads)
	for i := range paths {
		paths[i] = generatedPath(random.Int64N(generated[manyFiles].files))
	}

	start := time.Now()
	archive, err := open(file, size)
	if err != nil {
		return 0, err
	}
	if _, err := fs.Stat(archive, generatedPath(0)); err != nil || reads == 0 {
		return time.Since(start), err
	}
	start = time.Now()
	for _, path := range paths {
		if _, err := fs.ReadFile(archive, path); err != nil {
			return 0, err
		}
	}
	return time.Since(start), nil
}

func timeHash(hash func([]byte)) (time.Duration, error) {
	data, err := os.ReadFile(filepath.Join("in", generatedPath(0)))
	start := time.Now()
	hash(data)
	return time.Since(start), err
}
