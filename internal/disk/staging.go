package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// ErrInUse marks a file that cannot be replaced while some program has it open.
var ErrInUse = errors.New("a running program has it open; close the game and try again")

// A Staging is a flat folder in which files are gathered before they go to their
// places in a [Dir]. They have names of the caller's choice, so that a later run
// finds them. It is safe for concurrent use.
type Staging struct {
	Dir Dir
	// Folder is its path from Dir, on the same file system. It is made when it is first needed.
	Folder string

	made sync.Once
}

// Name returns the path of a staged file from Dir.
func (s *Staging) Name(staged string) string { return filepath.Join(s.Folder, staged) }

// Path returns the path of a staged file.
func (s *Staging) Path(staged string) string { return s.Dir.Join(s.Name(staged)) }

func (s *Staging) make() {
	s.made.Do(func() {
		if info, err := os.Lstat(s.Path("")); err == nil && !info.IsDir() {
			_ = os.Remove(s.Path("")) // a link would lead our files out of the folder
		}
		_ = os.MkdirAll(s.Path(""), 0o777) // creating the first file fails with a better message
	})
}

// Sizes lists the staged files.
func (s *Staging) Sizes() map[string]int64 {
	sizes := map[string]int64{}
	if info, err := os.Lstat(s.Path("")); err != nil || !info.IsDir() {
		return sizes
	}
	entries, _ := os.ReadDir(s.Path("")) // what cannot be listed is made again
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			sizes[entry.Name()] = info.Size()
		}
	}
	return sizes
}

// Create starts a staged file afresh.
func (s *Staging) Create(staged string) (File, error) {
	s.make()
	file, err := s.Dir.Create(s.Name(staged))
	if errors.Is(err, fs.ErrExist) {
		if err = s.Remove(staged); err == nil {
			return s.Dir.Create(s.Name(staged))
		}
	}
	return file, err
}

// Resume opens a staged file with the bytes that it has, or else creates it.
func (s *Staging) Resume(staged string) (file File, size int64, err error) {
	s.make()
	if info, err := os.Lstat(s.Path(staged)); err == nil && info.Mode().IsRegular() {
		file, err = s.Dir.Edit(s.Name(staged))
		return file, info.Size(), err
	}
	file, err = s.Create(staged)
	return file, 0, err
}

// Write has write fill a staged file.
func (s *Staging) Write(staged string, write func(File) error) error {
	file, err := s.Create(staged)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// Rename gives a staged file another name.
func (s *Staging) Rename(from, to string) error { return s.Dir.Rename(s.Name(from), s.Name(to)) }

// Remove removes a staged file if it exists.
func (s *Staging) Remove(staged string) error { return RemoveIfExists(s.Dir, s.Name(staged)) }

// RemoveIfExists takes a file that is not there for removed.
func RemoveIfExists(dir Dir, name string) error {
	if err := dir.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Sync makes staged files durable.
func (s *Staging) Sync(staged []string) error {
	if len(staged) == 0 {
		return nil
	}
	names := make([]string, len(staged), len(staged)+1)
	for i := range staged {
		names[i] = s.Name(staged[i])
	}
	return s.Dir.Sync(append(names, s.Folder)...)
}

// Place moves a staged file to a name of Dir, whose folder exists.
func (s *Staging) Place(staged, name string) error { return s.Dir.Rename(s.Name(staged), name) }

// Discard takes a file out of Dir. It goes by way of the staging folder, since
// Windows lets a running program be moved but not deleted.
func (s *Staging) Discard(name string) error {
	s.make()
	temp := TempName()
	if err := s.Dir.Rename(name, s.Name(temp)); err != nil {
		return err
	}
	_ = os.Remove(s.Path(temp)) // or Clear does, in a later run
	return nil
}

// Clear removes the folder, as far as it can.
func (s *Staging) Clear() {
	_ = os.RemoveAll(s.Path("")) // the next run tries again
	s.made = sync.Once{}
}
