package disk

import (
	"io"

	"golang.org/x/sys/unix"
)

// Reserve allocates disk for a range of out, if that is a file, which makes
// writing it cheaper. It is only a hint: a real lack of space fails a write.
func Reserve(out io.WriterAt, offset, size int64) {
	if file, ok := out.(interface{ Fd() uintptr }); ok {
		_ = unix.Fallocate(int(file.Fd()), 0, offset, size)
	}
}
