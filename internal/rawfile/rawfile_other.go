//go:build !unix

package rawfile

import (
	"io"
	"math"
	"os"
)

// Open opens a regular file that is expected to hold size bytes.
func Open(path string, _ int64) (io.ReadCloser, error) { return os.Open(path) }

// MaxOpen returns how many files the process may have open.
func MaxOpen() int { return math.MaxInt32 }

// Create creates a file that must not exist yet.
func Create(path string) (io.WriteCloser, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}
