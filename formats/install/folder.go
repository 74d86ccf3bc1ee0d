package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// A folder is a writable folder whose lock is held. Its changes are durable.
type folder struct {
	disk.Dir
	path string
}

func lockFolder(path string) (folder, error) {
	if gamedir.InAPK(path) {
		return folder{}, fmt.Errorf("%s lies inside an APK, which cannot be written to; name a writable folder", path)
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return folder{}, err
	}
	dir, err := disk.Lock(path)
	return folder{dir, path}, err
}

func (f folder) has(name string) bool {
	_, err := os.Lstat(f.Join(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// replace gives name either its old bytes or all that write makes, and returns their number.
func (f folder) replace(name string, write func(disk.File) error) (int64, error) {
	size, err := disk.Replace(f.Dir, name, write)
	if err != nil {
		return 0, fmt.Errorf("writing %s: %w", f.Join(name), err)
	}
	return size, nil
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
		return fmt.Errorf("%s: %w", f.Join(name), err)
	}
	return f.Sync()
}

// confirmBase catches a writer that ignores the lock, such as a file manager.
func confirmBase(path string, planned stamp) error {
	file, err := gamedir.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if stampOf(file, planned.Hash) != planned {
		return fmt.Errorf("%s: %w", path, fores.ErrChanged)
	}
	return nil
}
