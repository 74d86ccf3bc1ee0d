// Package gamedir finds and opens a game's files, on disk or inside an APK.
package gamedir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/internal/treefs"
)

// A File is an open file on disk, or a stored entry of an APK.
type File struct {
	*io.SectionReader
	Path string
	disk handle
	info fs.FileInfo
}

// Open opens the regular file at path, which may lead into an APK:
// game.apk!/assets/Art.fores.
func Open(path string) (*File, error) {
	onDisk, entry, inAPK := splitAPK(path)
	file, err := openOnDisk(onDisk)
	if err != nil || !inAPK {
		return file, err
	}
	offset, size, err := findEntry(file, file.Size(), entry)
	if err != nil {
		_ = file.Close()
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return &File{io.NewSectionReader(file.disk, offset, size), path, file.disk, treefs.FileInfo(entry, size, file.info.ModTime())}, nil
}

func openOnDisk(path string) (*File, error) {
	// Opening a FIFO would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file; name an archive", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	// Stat again: the file may have been replaced since the check above.
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	onDisk, err := newHandle(file, info)
	if err != nil {
		return nil, err
	}
	return &File{io.NewSectionReader(onDisk, 0, info.Size()), path, onDisk, info}, nil
}

// Stat describes the file as it was when it was opened. An entry has the time
// of its APK, since Android's build tools give all entries one fixed time.
func (f *File) Stat() (fs.FileInfo, error) { return f.info, nil }

// Close may be called on a nil file.
func (f *File) Close() error {
	if f == nil {
		return nil
	}
	return f.disk.Close()
}

// OpenLast opens name in the last of dirs that has it.
func OpenLast(dirs []string, name string) (*File, error) {
	for _, dir := range slices.Backward(dirs) {
		if file, err := Open(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
	}
	return nil, notFoundError{dirs, name}
}

// Find returns the path of name in the last of dirs that has it, or "".
func Find(dirs []string, name string) (string, error) {
	file, err := OpenLast(dirs, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	}
	return file.Path, file.Close()
}

type notFoundError struct {
	dirs []string
	name string
}

func (notFoundError) Unwrap() error { return fs.ErrNotExist }

// Error names a file that differs only in case, as one from Windows may.
func (e notFoundError) Error() string {
	text := fmt.Sprintf("%s is in none of %q", e.name, e.dirs)
	for _, dir := range e.dirs {
		parent, name := filepath.Split(filepath.Join(dir, e.name))
		siblings, _ := os.ReadDir(filepath.Clean(parent)) // a folder that cannot be listed gives no hint
		for _, sibling := range siblings {
			if sibling.Name() != name && strings.EqualFold(sibling.Name(), name) {
				return fmt.Sprintf("%s; rename %s, since case matters to the game", text, parent+sibling.Name())
			}
		}
	}
	return text
}

// CheckDir makes sure that path is a folder, on disk or inside an APK.
func CheckDir(path string) error {
	apk, prefix, inAPK := splitAPK(filepath.Clean(path) + "/")
	if !inAPK {
		info, err := os.Stat(path)
		if err == nil && !info.IsDir() {
			return fmt.Errorf("%s is not a folder; for one inside an APK, write %[1]s!/assets", path)
		}
		return err
	}
	file, err := openOnDisk(apk)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := findFolder(file, file.Size(), prefix); err != nil {
		return &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return nil
}
