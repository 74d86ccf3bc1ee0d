// Package locked changes the files of a folder under the lock that the FOnline
// engine takes, with the steps that outlive a power cut.
package locked

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats"
)

// ErrBusy marks a lock that someone else holds.
var ErrBusy = errors.New("another program is updating it; wait for that to finish and try again")

// A Dir is a folder whose lock is held until Close. It is an interface so that
// tests can make every step fail.
type Dir interface {
	// Create makes a file that must not exist yet, and locks it.
	Create(name string) (File, error)
	// Edit opens and locks a file.
	Edit(name string) (File, error)
	// Rename replaces the file to, if there is one.
	Rename(from, to string) error
	Remove(name string) error
	// Sync makes the changes to the folder's names durable.
	Sync() error
	io.Closer
}

// A File is open for reading and writing.
type File interface {
	formats.Output
	Sync() error
	io.Closer
}

// Open locks the folder at path. It never waits.
func Open(path string) (Dir, error) {
	lock, err := lockDir(path)
	if err != nil {
		return nil, blame(path, err)
	}
	return dir{lock, path}, nil
}

// A dirLock is what each system has to supply, with lockFile and rename.
type dirLock interface {
	Sync() error
	io.Closer
}

type dir struct {
	dirLock
	path string
}

func (d dir) join(name string) string { return filepath.Join(d.path, name) }

func (d dir) Create(name string) (File, error) { return d.open(name, os.O_CREATE|os.O_EXCL) }
func (d dir) Edit(name string) (File, error)   { return d.open(name, 0) }
func (d dir) Rename(from, to string) error     { return rename(d.join(from), d.join(to)) }
func (d dir) Remove(name string) error         { return os.Remove(d.join(name)) }

func (d dir) open(name string, flags int) (File, error) {
	file, err := os.OpenFile(d.join(name), os.O_RDWR|flags, 0o666)
	if err != nil {
		return nil, err
	}
	held, err := lockFile(file)
	return held, blame(file.Name(), err)
}

func blame(path string, err error) error {
	if errors.Is(err, ErrBusy) {
		return fmt.Errorf("%s is locked: %w", path, err)
	}
	return err
}
