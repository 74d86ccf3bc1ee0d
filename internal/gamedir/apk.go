package gamedir

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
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

func listAPK(apk io.ReaderAt, size int64) ([]*zip.File, error) {
	reader, err := zip.NewReader(apk, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name becomes a path
		return nil, formats.Corruptf("the APK: %w", err)
	}
	return reader.File, nil
}

// findEntry returns where the bytes of an entry lie.
func findEntry(apk io.ReaderAt, apkSize int64, name string) (offset, size int64, err error) {
	entries, err := listAPK(apk, apkSize)
	if err != nil {
		return 0, 0, err
	}
	entries = slices.DeleteFunc(entries, func(entry *zip.File) bool { return entry.Name != name })
	if len(entries) == 0 {
		return 0, 0, fs.ErrNotExist
	}
	if len(entries) > 1 {
		return 0, 0, formats.Corruptf("the APK has %d entries of this name", len(entries))
	}
	const encrypted = 1
	entry := entries[0]
	if entry.Method != zip.Store || entry.Flags&encrypted != 0 {
		return 0, 0, fmt.Errorf("%w: the APK's entry is compressed or encrypted; have it stored, as Gradle's noCompress does", errors.ErrUnsupported)
	}
	if offset, err = entry.DataOffset(); err != nil {
		return 0, 0, formats.Corruptf("the APK's entry: %w", err)
	}
	if offset < 0 || offset > apkSize || entry.CompressedSize64 > uint64(apkSize-offset) || entry.CompressedSize64 != entry.UncompressedSize64 {
		return 0, 0, formats.Corruptf("the APK's entry has sizes that cannot be right")
	}
	return offset, int64(entry.CompressedSize64), nil
}

func findFolder(apk io.ReaderAt, size int64, prefix string) error {
	entries, err := listAPK(apk, size)
	if err == nil && !slices.ContainsFunc(entries, func(entry *zip.File) bool { return strings.HasPrefix(entry.Name, prefix) }) {
		return fs.ErrNotExist
	}
	return err
}
