package gamedir

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/rules-pak/rules_pak/internal/disk"
)

// A handle reads a file on disk.
type handle interface {
	io.ReaderAt
	io.Closer
}

// held counts the descriptors that handles keep open.
var held atomic.Int64

var maxHeld = sync.OnceValue(func() int64 { return int64(disk.MaxOpen() / 2) })

// newHandle takes over an open file, which info describes. A game can have more
// packs than a process has descriptors, so the later ones are opened for each read.
func newHandle(file *os.File, info fs.FileInfo) (handle, error) {
	if held.Add(1) <= maxHeld() {
		return &heldFile{file}, nil
	}
	held.Add(-1)
	return &reopenedFile{file.Name(), info}, file.Close()
}

type heldFile struct{ *os.File }

func (f *heldFile) Close() error {
	err := f.File.Close()
	if err == nil {
		held.Add(-1)
	}
	return err
}

type reopenedFile struct {
	path string
	info fs.FileInfo
}

func (f *reopenedFile) ReadAt(b []byte, offset int64) (int, error) {
	file, err := os.Open(f.path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !os.SameFile(info, f.info) {
		return 0, fmt.Errorf("%s was replaced while it was being read; try again, or raise the limit on open files", f.path)
	}
	return file.ReadAt(b, offset)
}

func (*reopenedFile) Close() error { return nil }
