//go:build unix

package disk

import (
	"cmp"
	"io"
	"io/fs"
	"math"
	"syscall"

	"golang.org/x/sys/unix"
)

// Open opens the file for reading.
//
// It makes as few system calls as it can. [os.Open] also probes the descriptor
// for the poller, which for a file of a few kilobytes costs as much as reading it.
func (r Regular) Open() (io.ReadCloser, error) {
	// O_NONBLOCK does nothing to a regular file, but keeps us from hanging if
	// a FIFO has taken its place since the scan.
	return open(r, syscall.O_RDONLY|syscall.O_NONBLOCK)
}

// CreateNew creates a file that must not exist yet.
func CreateNew(path string) (io.WriteCloser, error) {
	return open(Regular{Path: path}, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL)
}

// MaxOpen returns how many files the process may have open.
func MaxOpen() int {
	limit := syscall.Rlimit{Cur: math.MaxInt32}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // cannot fail for this resource
	return int(min(limit.Cur, math.MaxInt32))
}

type file struct {
	Regular
	fd     int
	unread int64
}

func open(r Regular, flags int) (io.ReadWriteCloser, error) {
	fd, err := retry(func() (int, error) { return syscall.Open(r.Path, flags|syscall.O_CLOEXEC, 0o666) })
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: r.Path, Err: err}
	}
	return &file{r, fd, r.Size}, nil
}

func (f *file) Read(p []byte) (int, error) {
	n, err := retry(func() (int, error) { return syscall.Read(f.fd, p) })
	if err != nil {
		return 0, &fs.PathError{Op: "read", Path: f.Path, Err: err}
	}
	f.unread -= int64(n)
	// A short read that stops at the expected size saves asking again.
	if n == len(p) || n > 0 && f.unread != 0 {
		return n, nil
	}
	var now unix.Stat_t
	if err := unix.Fstat(f.fd, &now); err != nil {
		return 0, &fs.PathError{Op: "stat", Path: f.Path, Err: err}
	}
	return n, cmp.Or(f.checkUnchanged(now.Size, now.Mtim.Nano()), io.EOF)
}

func (f *file) Write(p []byte) (int, error) {
	written := 0
	for written < len(p) {
		n, err := retry(func() (int, error) { return syscall.Write(f.fd, p[written:]) })
		if err != nil {
			return written, &fs.PathError{Op: "write", Path: f.Path, Err: err}
		}
		written += n
	}
	return written, nil
}

func (f *file) Close() error {
	fd := f.fd
	f.fd = -1 // a second Close must not hit a descriptor that was reused
	if err := syscall.Close(fd); err != nil {
		return &fs.PathError{Op: "close", Path: f.Path, Err: err}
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
