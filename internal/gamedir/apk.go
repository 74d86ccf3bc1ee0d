package gamedir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/zip"
)

// splitAPK cuts path at the first "!/" that follows a file. A folder's name can
// end in "!" too.
func splitAPK(path string) (onDisk, entry string, inAPK bool) {
	slashed := filepath.ToSlash(path)
	for i := range len(slashed) {
		if !strings.HasPrefix(slashed[i:], "!/") {
			continue
		}
		if info, err := os.Stat(path[:i]); err == nil && info.Mode().IsRegular() {
			return path[:i], slashed[i+2:], true
		}
	}
	return path, "", false
}

// InAPK reports whether dir is a folder of an APK.
func InAPK(dir string) bool {
	_, _, inAPK := splitAPK(dir + "/")
	return inAPK
}

func readAPK(apk io.ReaderAt, size int64) (*zip.Reader, error) {
	reader, err := zip.NewReader(apk, size, zip.ReadOptions{})
	if err != nil {
		return nil, fmt.Errorf("the APK: %w", err)
	}
	return reader, nil
}

// findEntry returns where the bytes of an entry lie.
func findEntry(apk io.ReaderAt, apkSize int64, name string) (offset, size int64, err error) {
	reader, err := readAPK(apk, apkSize)
	if err != nil {
		return 0, 0, err
	}
	entry, found := reader.Lookup(name)
	switch {
	case !found:
		return 0, 0, fs.ErrNotExist
	case reader.IsRepeated(name):
		return 0, 0, formats.Corruptf("the APK has several entries of this name")
	case entry.Method != zip.Stored:
		return 0, 0, fmt.Errorf("%w: the APK's entry is compressed; have it stored, as Gradle's noCompress does", errors.ErrUnsupported)
	case entry.StoredSize != entry.Size:
		return 0, 0, formats.Corruptf("the APK's entry has sizes that cannot be right")
	}
	// Opening refuses an entry that is encrypted or a link.
	opened, err := entry.Open()
	if err != nil {
		return 0, 0, err
	}
	defer opened.Close()
	offset, err = entry.DataOffset()
	return offset, entry.Size, err
}

func findFolder(apk io.ReaderAt, size int64, prefix string) error {
	reader, err := readAPK(apk, size)
	if err != nil {
		return err
	}
	for entry := range reader.All() {
		if strings.HasPrefix(entry.Path, prefix) || entry.IsDir && entry.Path+"/" == prefix {
			return nil
		}
	}
	return fs.ErrNotExist
}
