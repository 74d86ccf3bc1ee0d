// Package atomicfile writes a file under a temporary name and renames it into
// place, so that its path holds either the old bytes or all of the new ones.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

const (
	tempPrefix = ".packer-"
	tempSuffix = ".tmp"
)

// TempName returns a fresh name for a temporary file or folder. It leaves out
// the final name, which may already be as long as the file system allows.
func TempName() string {
	return fmt.Sprintf("%s%016x%s", tempPrefix, rand.Uint64(), tempSuffix)
}

// IsTempName recognises what [TempName] returns. Only a killed process leaves
// such a name behind.
func IsTempName(name string) bool {
	return strings.HasPrefix(name, tempPrefix) && strings.HasSuffix(name, tempSuffix)
}

// A Staged file is complete, and waits beside its final path.
type Staged struct {
	Temp, Path string
}

// Stage has write fill a temporary file beside path, and creates the folder if
// need be. If it succeeds, the caller must Commit or Discard the result.
func Stage(path string, write func(*os.File) error) (Staged, error) {
	staged := Staged{filepath.Join(filepath.Dir(path), TempName()), path}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return Staged{}, fmt.Errorf("%s exists and is not a regular file; move it away or choose another name", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return Staged{}, err
	}
	file, err := os.OpenFile(staged.Temp, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return Staged{}, staged.blameFinalPath(err)
	}
	err = write(file)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		staged.Discard()
		return Staged{}, staged.blameFinalPath(err)
	}
	return staged, nil
}

// blameFinalPath makes err name the file that the user knows of.
func (s Staged) blameFinalPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == s.Temp {
		pathErr.Path = s.Path
	}
	return err
}

// Commit puts the file in place. It does not sync: a caller that must outlive
// a power cut syncs the file while writing it, and the folder afterwards.
func (s Staged) Commit() error {
	err := os.Rename(s.Temp, s.Path)
	if err != nil {
		s.Discard()
	}
	return err
}

// Discard removes the temporary file. After Commit it does nothing.
func (s Staged) Discard() { _ = os.Remove(s.Temp) }

// Write is [Stage] followed by [Staged.Commit].
func Write(path string, write func(*os.File) error) error {
	staged, err := Stage(path, write)
	if err != nil {
		return err
	}
	return staged.Commit()
}
