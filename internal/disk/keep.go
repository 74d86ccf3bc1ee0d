package disk

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
)

// KeptFolder holds the files that were in the way and are not ours to destroy.
const KeptFolder = ".packer-kept"

// Keep moves a file or folder of dir to the same path below [KeptFolder], and
// returns its new name. It replaces nothing that was kept before. With linger, a
// file may stay under its old name too, so that there is no moment without one
// before the caller replaces it.
func Keep(dir Dir, name string, linger bool) (string, error) {
	kept := path.Join(KeptFolder, name)
	for n := 2; !isVacant(dir, kept); n++ {
		if linger && SameFile(dir.Join(name), dir.Join(kept)) { // by a run that was stopped
			return kept, nil
		}
		if info, err := os.Lstat(dir.Join(KeptFolder)); err != nil || !info.IsDir() {
			return "", fmt.Errorf("%s must be a folder, to keep %s in; move it away", dir.Join(KeptFolder), name)
		}
		kept = path.Join(KeptFolder, fmt.Sprint(n), name)
	}
	if err := os.MkdirAll(filepath.Dir(dir.Join(kept)), 0o777); err != nil {
		return "", err
	}
	if !linger || os.Link(dir.Join(name), dir.Join(kept)) != nil { // FAT has no links
		if err := dir.Rename(name, kept); err != nil {
			return "", err
		}
	}
	return kept, dir.Sync(path.Dir(kept))
}

func isVacant(dir Dir, name string) bool {
	return FirstNonFolder(dir, path.Dir(name)) == "" && !Exists(dir.Join(name))
}

// FirstNonFolder returns the first of the folders on the way to folder, itself
// included, in whose place lies a file or a link. It returns "" if there is none.
func FirstNonFolder(dir Dir, folder string) string {
	if folder == "." {
		return ""
	}
	if above := FirstNonFolder(dir, path.Dir(folder)); above != "" {
		return above
	}
	if info, err := os.Lstat(dir.Join(folder)); err == nil && !info.IsDir() {
		return folder
	}
	return ""
}
