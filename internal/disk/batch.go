package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/internal/content"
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

// IsTempName recognises what [TempName] returns.
func IsTempName(name string) bool {
	return strings.HasPrefix(name, tempPrefix) && strings.HasSuffix(name, tempSuffix)
}

// A Batch writes files of one folder under temporary names, and puts them in
// place only once all are whole. Its user defers Discard.
type Batch struct {
	Dir Dir
	// KeepEqual leaves a file alone if it has the new bytes already. Its time
	// then stays, and whatever watches it is not woken.
	KeepEqual bool
	// TempFolder, if set, is a folder below Dir that takes the temporary files.
	TempFolder string

	renames []struct{ temp, name string }
}

// A Staged file is complete, and waits for the commit.
type Staged struct {
	// Path is where its bytes can be read until then.
	Path string
	Size int64
	// Unchanged is set if KeepEqual has kept the old file.
	Unchanged bool
}

// Stage has write fill what will be the file name. It creates folders as
// needed, and keeps the permissions of a file that it replaces.
func (b *Batch) Stage(name string, write func(File) error) (Staged, error) {
	final, temp := b.Dir.Join(name), filepath.Join(b.TempFolder, TempName())
	old, _ := os.Stat(final) // if that fails for more than absence, so will writing
	if old != nil && !old.Mode().IsRegular() {
		return Staged{}, fmt.Errorf("%s exists and is not a regular file; move it away or choose another name", final)
	}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(final), 0o777), os.MkdirAll(b.Dir.Join(b.TempFolder), 0o777)); err != nil {
		return Staged{}, err
	}
	staged := Staged{Path: b.Dir.Join(temp)}
	var err error
	if staged.Size, err = b.fill(temp, old, write); err != nil {
		_ = b.Dir.Remove(temp)
		// The user knows only of the final name.
		if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) && pathErr.Path == staged.Path {
			pathErr.Path = final
		}
		return Staged{}, err
	}
	if b.KeepEqual && old != nil && old.Size() == staged.Size && haveEqualBytes(final, staged.Path) {
		return Staged{final, staged.Size, true}, b.Dir.Remove(temp)
	}
	b.renames = append(b.renames, struct{ temp, name string }{temp, name})
	return staged, nil
}

func (b *Batch) fill(temp string, old fs.FileInfo, write func(File) error) (size int64, err error) {
	file, err := b.Dir.Create(temp)
	if err != nil {
		return 0, err
	}
	if old != nil {
		_ = os.Chmod(b.Dir.Join(temp), old.Mode().Perm()) // FAT and some shares have no permissions
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err = cmp.Or(err, file.Close()); err != nil {
		return 0, err
	}
	info, err := os.Stat(b.Dir.Join(temp))
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// haveEqualBytes is false for a file that cannot be read, which is then replaced.
func haveEqualBytes(a, b string) bool {
	equal, _ := content.EqualSources(content.Path(a), content.Path(b))
	return equal
}

// Commit puts the staged files in place, in the order of their staging.
func (b *Batch) Commit() error {
	for ; len(b.renames) > 0; b.renames = b.renames[1:] {
		if err := b.Dir.Rename(b.renames[0].temp, b.renames[0].name); err != nil {
			return err
		}
	}
	return b.Dir.Sync()
}

// Discard removes the files that are not committed.
func (b *Batch) Discard() {
	for _, file := range b.renames {
		_ = b.Dir.Remove(file.temp)
	}
	b.renames = nil
}

// Write is a [Batch] of the one file at path, with no lock and no sync.
func Write(path string, write func(File) error) error {
	_, err := Batch{Dir: Unlocked(filepath.Dir(path))}.Replace(filepath.Base(path), write)
	return err
}

// Replace stages and commits the one file name, and returns its size.
func (b Batch) Replace(name string, write func(File) error) (int64, error) {
	defer b.Discard()
	staged, err := b.Stage(name, write)
	if err != nil {
		return 0, err
	}
	return staged.Size, b.Commit()
}

// Writing returns a function that writes data to a file.
func Writing(data []byte) func(File) error {
	return func(out File) error {
		_, err := out.Write(data)
		return err
	}
}
