package disk

import (
	"math"
	"path/filepath"
)

// Free returns the bytes that can still be written to a folder, which need not
// exist yet. Where the system cannot tell, there is no limit.
func Free(path string) int64 {
	for !Exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	if bytes, err := free(path); err == nil {
		return bytes
	}
	return math.MaxInt64
}

// Footprint returns the room that a file takes on a usual file system.
func Footprint(size int64) int64 {
	const block = 4 << 10
	return (size + block - 1) / block * block
}
