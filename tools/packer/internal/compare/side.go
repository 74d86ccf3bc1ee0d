package compare

import (
	"context"
	"os"
	"path/filepath"

	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/scan"
)

// A Side is an archive or a folder, as one of the two things compared.
type Side struct {
	Entries []archive.Entry
	Archive archive.Archive // nil for a folder
}

// Open lists what is at path. Of a folder, it leaves out the files that ignore names.
func Open(ctx context.Context, path string, options archive.Options, ignore []string, threads int) (Side, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		a, err := archive.Open(path, options)
		if err != nil {
			return Side{}, err
		}
		return Side{a.Entries(), a}, nil
	}
	files, err := scan.Tree(ctx, filepath.Clean(path), scan.Options{Ignore: ignore, Threads: threads})
	entries := make([]archive.Entry, len(files))
	for i := range files {
		entries[i].File = files[i]
	}
	return Side{Entries: entries}, err
}

// Close closes the archive, if it is one.
func (s Side) Close() error {
	if s.Archive == nil {
		return nil
	}
	return s.Archive.Close()
}
