package main

import (
	stdzip "archive/zip"
	"context"
	"fmt"
	stdfnv "hash/fnv"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/formats/zip"
	"github.com/rules-pak/rules_pak/internal/fnv"
)

// probes time library calls, in a process of their own and so with a fresh heap.
var probes = map[string]func() (time.Duration, error){
	"open-fores":  func() (time.Duration, error) { return timeArchive("a.fores", openFores, 0) },
	"open-std":    func() (time.Duration, error) { return timeArchive("a.zip", openStd, 0) },
	"seek-zip":    func() (time.Duration, error) { return timeArchive("a.zip", openZip, seeks) },
	"seek-fores":  func() (time.Duration, error) { return timeArchive("a.fores", openFores, seeks) },
	"seek-stored": func() (time.Duration, error) { return timeArchive("stored.fores", openFores, seeks) },
	"publish":     timePublish,
	"update":      timeUpdate,
	"fnv-ours":    func() (time.Duration, error) { return timeHash(func(b []byte) { fnv.Sum(b) }) },
	"fnv-std":     func() (time.Duration, error) { return timeHash(func(b []byte) { _, _ = stdHash.Write(b) }) },
}

// stdHash is global, so that the compiler cannot drop the work.
var stdHash = stdfnv.New64a()

func runProbe(name string) error {
	measure, known := probes[name]
	if !known {
		return fmt.Errorf("there is no probe %q", name)
	}
	took, err := measure()
	fmt.Print(took.Seconds())
	return err
}

func openFores(r io.ReaderAt, size int64) (fs.FS, error) { return fores.NewReader(r, size) }
func openZip(r io.ReaderAt, size int64) (fs.FS, error) {
	return zip.NewReader(r, size, zip.ReadOptions{})
}
func openStd(r io.ReaderAt, size int64) (fs.FS, error) { return stdzip.NewReader(r, size) }

// seeks is how many a probe makes.
const seeks = 100

// firstFile is in every generated input.
var firstFile = generated[tenFiles].path(0)

// timeArchive times opening an archive and its first file, and then reading
// 4 KiB at so many random places in that.
func timeArchive(name string, open func(io.ReaderAt, int64) (fs.FS, error), places int) (time.Duration, error) {
	data, err := os.Open(name)
	if err != nil {
		return 0, err
	}
	defer data.Close()
	size, err := data.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	start := time.Now()
	archive, err := open(data, size)
	if err != nil {
		return 0, err
	}
	file, err := archive.Open(firstFile)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	random, piece := rand.New(rand.NewPCG(1, 1)), make([]byte, 4<<10)
	for ; places > 0 && err == nil; places-- {
		if _, err = file.(io.Seeker).Seek(random.Int64N(info.Size()-int64(len(piece))), io.SeekStart); err == nil {
			_, err = io.ReadFull(file, piece)
		}
	}
	return time.Since(start), err
}

func timeHash(hash func([]byte)) (time.Duration, error) {
	data, err := os.ReadFile(filepath.Join("in", firstFile))
	start := time.Now()
	hash(data)
	return time.Since(start), err
}

func timePublish() (time.Duration, error) {
	start := time.Now()
	files, err := install.FilesIn("2")
	if err == nil {
		_, err = install.Publish(context.Background(), "out", install.Publication{Files: files, Previous: []string{"sites/1"}}, formats.Work{})
	}
	return time.Since(start), err
}

func timeUpdate() (time.Duration, error) {
	start := time.Now()
	_, err := install.UpdateWith(context.Background(), install.Dirs{Install: "out", Release: "http://" + os.Getenv("ADDRESS") + "/2"}, install.DefaultOptions())
	return time.Since(start), err
}
