//go:build !unix

package disk

import (
	"io"
	"math"
	"os"
)

// OpenRegular opens a regular file that is expected to hold size bytes.
func OpenRegular(path string, _ int64) (io.ReadCloser, error) { return os.Open(path) }

// MaxOpen returns how many files the process may have open.
func MaxOpen() int { return math.MaxInt32 }

// CreateNew creates a file that must not exist yet.
func CreateNew(path string) (io.WriteCloser, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}
