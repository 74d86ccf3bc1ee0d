//go:build !unix

package disk

import (
	"cmp"
	"errors"
	"io"
	"math"
	"os"
)

// Open opens the file for reading.
func (r Regular) Open() (io.ReadCloser, error) {
	file, err := os.Open(r.Path)
	if err != nil {
		return nil, err
	}
	// A listing on Windows can give a stale time, so the scan's cannot be trusted.
	if info, err := file.Stat(); err == nil {
		r.ModTime = info.ModTime().UnixNano()
	}
	return reader{file, r}, nil
}

type reader struct {
	file    *os.File
	scanned Regular
}

func (r reader) Read(p []byte) (int, error) {
	n, err := r.file.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	info, err := r.file.Stat()
	if err != nil {
		return n, err
	}
	return n, cmp.Or(r.scanned.checkUnchanged(info.Size(), info.ModTime().UnixNano()), io.EOF)
}

func (r reader) Close() error { return r.file.Close() }

// MaxOpen returns how many files the process may have open.
func MaxOpen() int { return math.MaxInt32 }

// CreateNew creates a file that must not exist yet.
func CreateNew(path string) (io.WriteCloser, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}
