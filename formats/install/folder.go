package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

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

func (f folder) has(name string) bool { return disk.Exists(f.Join(name)) }

// stage has write fill a scratch file, which is then durable and closed.
func (f folder) stage(write func(disk.File) error) (*part, error) {
	p, err := newScratch(f.Dir)
	if err != nil {
		return nil, err
	}
	if err = write(p); err == nil {
		err = errors.Join(p.Sync(), p.Close())
	}
	if err != nil {
		_ = p.discard() // or the next update does
		return nil, err
	}
	return p, nil
}

// place gives a part its name, and the permissions of the file that had it. The
// caller syncs the folder, once for any number of files.
func (f folder) place(p *part, name string) error {
	if old, err := os.Stat(f.Join(name)); err == nil {
		_ = os.Chmod(p.path(), old.Mode().Perm()) // FAT and some shares have no permissions
	}
	if err := os.MkdirAll(filepath.Dir(f.Join(name)), 0o777); err != nil {
		return err
	}
	return f.Rename(p.name, name)
}

// replace gives name either its old bytes or all that write makes, and returns their number.
func (f folder) replace(name string, write func(disk.File) error) (size int64, err error) {
	p, err := f.stage(write)
	if err == nil {
		size = p.size()
		if err = f.place(p, name); err != nil {
			_ = p.discard()
		} else {
			err = f.Sync()
		}
	}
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
	// What made the file needless may be a rename, and that must reach the disk first.
	if err := f.Sync(); err != nil {
		return err
	}
	if err := f.Remove(name); err != nil {
		return err
	}
	return f.Sync()
}

// appendTo applies plan to the patch name. It was made for the base at path,
// which planned described then.
func (f folder) appendTo(ctx context.Context, name string, plan *fores.PatchPlan, bound bool, base string, planned fs.FileInfo) error {
	if err := confirmBase(base, planned); err != nil {
		return err
	}
	open := f.Edit
	if !bound {
		// Truncating it would harm a reader of an older base.
		if err := errors.Join(f.drop(name), os.MkdirAll(filepath.Dir(f.Join(name)), 0o777)); err != nil {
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
func confirmBase(path string, planned fs.FileInfo) error {
	file, err := gamedir.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if now, _ := file.Stat(); now.Size() != planned.Size() || !now.ModTime().Equal(planned.ModTime()) {
		return fmt.Errorf("%s: %w", path, fores.ErrChanged)
	}
	return nil
}
