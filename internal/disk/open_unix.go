//go:build unix

package disk

import (
	"io"
	"io/fs"
	"math"
	"syscall"
)

// OpenRegular opens a regular file that is expected to hold size bytes.
//
// It makes as few system calls as it can. [os.Open] also probes the descriptor
// for the poller, which for a file of a few kilobytes costs as much as reading it.
func OpenRegular(path string, size int64) (io.ReadCloser, error) {
	// O_NONBLOCK does nothing to a regular file, but keeps us from hanging if
	// a FIFO has taken its place since the scan.
	return open(path, syscall.O_RDONLY|syscall.O_NONBLOCK, size)
}

// CreateNew creates a file that must not exist yet.
func CreateNew(path string) (io.WriteCloser, error) {
	return open(path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL, 0)
}

// MaxOpen returns how many files the process may have open.
func MaxOpen() int {
	limit := syscall.Rlimit{Cur: math.MaxInt32}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // cannot fail for this resource
	return int(min(limit.Cur, math.MaxInt32))
}

type file struct {
	fd     int
	path   string
	unread int64
}

func open(path string, flags int, size int64) (io.ReadWriteCloser, error) {
	fd, err := retry(func() (int, error) { return syscall.Open(path, flags|syscall.O_CLOEXEC, 0o666) })
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return &file{fd, path, size}, nil
}

func (f *file) Read(p []byte) (int, error) {
	n, err := retry(func() (int, error) { return syscall.Read(f.fd, p) })
	if err != nil {
		return 0, &fs.PathError{Op: "read", Path: f.path, Err: err}
	}
	f.unread -= int64(n)
	// A short read that stops at the expected size saves asking again.
	if n < len(p) && (n == 0 || f.unread == 0) {
		return n, io.EOF
	}
	return n, nil
}

func (f *file) Write(p []byte) (int, error) {
	written := 0
	for written < len(p) {
		n, err := retry(func() (int, error) { return syscall.Write(f.fd, p[written:]) })
		if err != nil {
			return written, &fs.PathError{Op: "write", Path: f.path, Err: err}
		}
		written += n
	}
	return written, nil
}

func (f *file) Close() error {
	fd := f.fd
	f.fd = -1 // a second Close must not hit a descriptor that was reused
	if err := syscall.Close(fd); err != nil {
		return &fs.PathError{Op: "close", Path: f.path, Err: err}
	}
	return nil
}

func retry(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); err != syscall.EINTR { //nolint:errorlint // a system call's error is never wrapped
			return n, err
		}
	}
}
