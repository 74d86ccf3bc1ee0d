package disk

import (
	"errors"
	"fmt"
)

// ErrRewritten marks a file that was saved again at the same size.
var ErrRewritten = errors.New("changed while it was being packed")

// A Regular is a regular file as a scan found it. A reader of it fails at the
// end if it was rewritten; a change of size is left for the caller to see.
//
// The time of the last status change would also show a rewrite that puts the
// old time back. But Bazel changes it whenever it links a file into a sandbox.
type Regular struct {
	Path    string
	Size    int64
	ModTime int64 // in nanoseconds since 1970
}

func (r Regular) String() string { return r.Path }

// checkUnchanged is given the size and the time that the file has after it was read.
func (r Regular) checkUnchanged(size, modTime int64) error {
	if size == r.Size && modTime != r.ModTime {
		return fmt.Errorf("%q %w; stop whatever writes to it and try again", r.Path, ErrRewritten)
	}
	return nil
}
