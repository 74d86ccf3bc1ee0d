package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/atomicfile"
	"github.com/rules-pak/rules_pak/internal/locked"
	"github.com/rules-pak/rules_pak/internal/packfile"
)

// A folder is a writable folder whose lock is held. Its changes are durable.
type folder struct {
	locked.Dir
	path string
}

func lockFolder(path string) (folder, error) {
	if packfile.InAPK(path) {
		return folder{}, fmt.Errorf("%s lies inside an APK, which cannot be written to; name a writable folder", path)
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return folder{}, err
	}
	dir, err := locked.Open(path)
	return folder{dir, path}, err
}

func (f folder) join(name string) string { return filepath.Join(f.path, name) }

func (f folder) has(name string) bool {
	_, err := os.Lstat(f.join(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// replace gives name either its old bytes or all that write makes.
func (f folder) replace(name string, write func(locked.File) error) error {
	temp := atomicfile.TempName()
	file, err := f.Create(temp)
	if err != nil {
		return fmt.Errorf("writing %s: %w", f.join(name), err)
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = f.Rename(temp, name)
	}
	if err != nil {
		_ = f.Remove(temp) // or the next run will
		return fmt.Errorf("writing %s: %w", f.join(name), err)
	}
	return f.Sync()
}

// drop removes name if it exists.
func (f folder) drop(name string) error {
	if !f.has(name) {
		return nil
	}
	// What made the file needless may be a rename that an earlier run did not
	// get to sync, and that must reach the disk first.
	if err := f.Sync(); err != nil {
		return err
	}
	if err := f.Remove(name); err != nil {
		return err
	}
	return f.Sync()
}

// appendTo applies plan to the patch name. It was made for the base at path,
// which had the given stamp.
func (f folder) appendTo(ctx context.Context, name string, plan *fores.PatchPlan, bound bool, base string, planned stamp) error {
	if err := confirmBase(base, planned); err != nil {
		return err
	}
	open := f.Edit
	if !bound {
		// Truncating it would harm a reader of an older base.
		if err := f.drop(name); err != nil {
			return err
		}
		open = f.Create
	}
	file, err := open(name)
	if err != nil {
		return err
	}
	if err := errors.Join(plan.Apply(ctx, file), file.Close()); err != nil {
		return fmt.Errorf("%s: %w", f.join(name), err)
	}
	return f.Sync()
}

// confirmBase catches a writer that ignores the lock, such as a file manager.
func confirmBase(path string, planned stamp) error {
	file, err := packfile.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if stampOf(file, planned.Hash) != planned {
		return fmt.Errorf("%s: %w", path, fores.ErrChanged)
	}
	return nil
}
