package build

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rules-pak/rules_pak/tools/packer/internal/scan"
)

// WroteInto reports whether dir holds an output as a build left it. A copy of
// such a folder does not.
func WroteInto(dir string) bool {
	records, _ := os.ReadDir(filepath.Join(dir, scan.RecordFolder)) // most folders have none
	return slices.ContainsFunc(records, func(entry fs.DirEntry) bool {
		_, intact := readRecord(filepath.Join(dir, entry.Name()))
		return intact
	})
}
