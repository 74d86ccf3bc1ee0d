package compare

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/scan"
)

// A Side is an archive or a folder, as one of the two things compared.
type Side struct {
	Archive archive.Archive // nil for a folder
	// Size adds up the sizes of the files.
	Size int64

	files fileList
}

// A fileList has the files of a side in path order. That of a .fores makes each
// on demand, so that a large pack costs little more than its catalog.
type fileList struct {
	len int
	at  func(i int) formats.File
}

// Open lists what is at path. Of a folder, it leaves out the files that ignore names.
func Open(ctx context.Context, path string, options archive.Options, ignore []string, threads int) (Side, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		files, err := scan.Tree(ctx, filepath.Clean(path), scan.Options{Ignore: ignore, Threads: threads})
		return Side{Size: formats.TotalSize(files), files: listOf(files)}, err
	}
	a, err := archive.Open(path, options)
	if err != nil {
		return Side{}, err
	}
	count, size := archive.Totals(a)
	if pair := archive.PairOf(a); pair != nil {
		return Side{a, size, fileList{count, func(i int) formats.File { return pair.At(i).File() }}}, nil
	}
	files := make([]formats.File, 0, count)
	for entry := range a.All() {
		if !entry.IsDir {
			files = append(files, entry.File)
		}
	}
	return Side{a, size, listOf(files)}, nil
}

func listOf(files []formats.File) fileList {
	slices.SortFunc(files, func(a, b formats.File) int { return strings.Compare(a.Path, b.Path) })
	return fileList{len(files), func(i int) formats.File { return files[i] }}
}

// Close closes the archive, if it is one.
func (s Side) Close() error {
	if s.Archive == nil {
		return nil
	}
	return s.Archive.Close()
}
