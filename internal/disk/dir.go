// Package disk opens and replaces files.
//
// Every change goes through a [Dir]. One from [Lock] holds the lock that the
// FOnline engine takes, and its changes outlive a power cut. One from [Unlocked]
// is for a build's outputs, which can be made again. A [Batch] replaces files
// in either, so that each holds its old bytes or all of the new ones. A [Staging]
// does the same for files that are gathered over more than one run.
package disk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/rules-pak/rules_pak/internal/parallel"
)

// ErrBusy marks a lock that someone else holds.
var ErrBusy = errors.New("another program is updating it; wait for that to finish and try again")

// A Dir is a folder to change. It is an interface so that tests can make every
// step fail.
type Dir interface {
	// Join returns the path of a file of the folder.
	Join(name string) string
	// Create makes a file that must not exist yet.
	Create(name string) (File, error)
	// Edit opens a file that exists.
	Edit(name string) (File, error)
	// Rename replaces the file to, if there is one.
	Rename(from, to string) error
	Remove(name string) error
	// Sync makes the changes to the folder's names durable. With names, it does so
	// for those files and the folders below instead.
	Sync(names ...string) error
	io.Closer
}

// A File is open for reading and writing.
type File interface {
	io.Writer
	io.ReaderAt
	io.WriterAt
	Truncate(size int64) error
	Sync() error
	io.Closer
}

// Unlocked returns the folder at path, which need not exist yet. Neither it nor
// its files sync, and it needs no Close.
func Unlocked(path string) Dir { return unlockedDir(path) }

type unlockedDir string

func (d unlockedDir) Join(name string) string { return filepath.Join(string(d), name) }

func (d unlockedDir) Create(name string) (File, error) { return unsynced(d.open(name, create)) }
func (d unlockedDir) Edit(name string) (File, error)   { return unsynced(d.open(name, 0)) }
func (d unlockedDir) Rename(from, to string) error     { return os.Rename(d.Join(from), d.Join(to)) }
func (d unlockedDir) Remove(name string) error         { return os.Remove(d.Join(name)) }
func (unlockedDir) Sync(...string) error               { return nil }
func (unlockedDir) Close() error                       { return nil }

const create = os.O_CREATE | os.O_EXCL

func (d unlockedDir) open(name string, flags int) (*os.File, error) {
	return os.OpenFile(d.Join(name), os.O_RDWR|flags, 0o666)
}

type unsyncedFile struct{ *os.File }

func (unsyncedFile) Sync() error { return nil }

func unsynced(file *os.File, err error) (File, error) {
	if err != nil {
		return nil, err
	}
	return unsyncedFile{file}, nil
}

// Lock locks the folder at path until Close, and each file that is opened in
// it. It never waits.
func Lock(path string) (Dir, error) {
	lock, err := lockDir(path)
	if err != nil {
		return nil, nameBusy(path, err)
	}
	return lockedDir{unlockedDir(path), lock}, nil
}

// A dirLock is what each system has to supply, with lockFile, rename and syncPath.
type dirLock interface {
	Sync() error
	io.Closer
}

type lockedDir struct {
	unlockedDir
	lock dirLock
}

func (d lockedDir) Create(name string) (File, error) { return locked(d.open(name, create)) }
func (d lockedDir) Edit(name string) (File, error)   { return locked(d.open(name, 0)) }
func (d lockedDir) Rename(from, to string) error     { return rename(d.Join(from), d.Join(to)) }
func (d lockedDir) Close() error                     { return d.lock.Close() }

func (d lockedDir) Sync(names ...string) error {
	if len(names) == 0 {
		return d.lock.Sync()
	}
	// Waiting for the disk once for each of thousands of small files would take minutes.
	const many, waiters = 64, 4
	if len(names) > many && syncFileSystem(d.Join(names[0])) == nil {
		return nil
	}
	return parallel.For(context.Background(), waiters, len(names), func(i int) error { return syncPath(d.Join(names[i])) })
}

func locked(file *os.File, err error) (File, error) {
	if err != nil {
		return nil, err
	}
	held, err := lockFile(file)
	return held, nameBusy(file.Name(), err)
}

func nameBusy(path string, err error) error {
	if errors.Is(err, ErrBusy) {
		return fmt.Errorf("%s is locked: %w", path, err)
	}
	return err
}

// SameFile reports whether two paths lead to one file or folder that exists.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Exists reports whether anything lies at path, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
