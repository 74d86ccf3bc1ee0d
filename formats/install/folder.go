package install

import (
	"fmt"
	"os"

	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// A folder is a writable folder whose lock is held. Its changes are durable.
type folder struct {
	disk.Dir
	path string
}

// tempFolder has the temporary files of whoever holds the lock. A build, which takes
// none, keeps its own outside it.
const tempFolder = gamedir.OwnPrefix + "temp"

func lockFolder(path string) (folder, error) {
	if gamedir.InAPK(path) {
		return folder{}, fmt.Errorf("%s lies inside an APK, which cannot be written to; name a writable folder", path)
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return folder{}, err
	}
	dir, err := disk.Lock(path)
	if err != nil {
		return folder{}, err
	}
	f := folder{dir, path}
	f.clearTemp()
	return f, nil
}

func (f folder) clearTemp() { (&disk.Staging{Dir: f.Dir, Folder: tempFolder}).Clear() }

func (f folder) unlock() {
	f.clearTemp()
	_ = f.Close() // the lock ends with the process at the latest
}

func (f folder) has(name string) bool { return disk.Exists(f.Join(name)) }

// replace gives name either its old bytes or all that write makes, and returns their number.
func (f folder) replace(name string, write func(disk.File) error) (int64, error) {
	return disk.Batch{Dir: f.Dir, TempFolder: tempFolder}.Replace(name, write)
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
