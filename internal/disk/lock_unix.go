//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// A flock belongs to the open file, not to the process: it also keeps out this
// process's other writers, and the kernel drops it when the holder dies.
type flocked struct{ *os.File }

func lockDir(path string) (dirLock, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	held, err := lockFile(file)
	return flockedDir{held}, err
}

// lockFile closes file if it fails.
func lockFile(file *os.File) (File, error) {
	err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if err == nil {
		return flocked{file}, nil
	}
	_ = file.Close()
	if errors.Is(err, unix.EWOULDBLOCK) {
		return nil, ErrBusy
	}
	return nil, &fs.PathError{Op: "lock", Path: file.Name(), Err: err}
}

func (f flocked) Close() error {
	// A child between fork and exec shares the descriptor, and would keep the lock.
	_ = unix.Flock(int(f.Fd()), unix.LOCK_UN)
	return f.File.Close()
}

type flockedDir struct{ File }

func (d flockedDir) Sync() error { return unlessUnsupported(d.File.Sync()) }

// Some network and FUSE file systems cannot sync a folder at all.
func unlessUnsupported(err error) error {
	if errors.Is(err, unix.EINVAL) {
		return nil
	}
	return err
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return unlessUnsupported(file.Sync())
}

// rename spares the look at the target that [os.Rename] takes first, which counts with thousands of files.
func rename(from, to string) error {
	if _, err := retry(func() (int, error) { return 0, unix.Rename(from, to) }); err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}
