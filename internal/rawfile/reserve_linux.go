package rawfile

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// Reserve allocates size bytes of disk for out, if it is a file, which makes
// writing them cheaper. It is only a hint: a real lack of space fails a write.
func Reserve(out io.WriterAt, size int64) {
	if file, ok := out.(*os.File); ok {
		_ = unix.Fallocate(int(file.Fd()), 0, 0, size)
	}
}
