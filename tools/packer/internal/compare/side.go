package compare

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/scan"
)

// A Side is an archive or a folder, as one of the two things compared.
type Side struct {
	// Size adds up the sizes of the files.
	Size int64

	archive archive.Archive // nil for a folder
	files   fileList
}

// A fileList has the files of a side in path order. That of a .fores makes each
// on demand, so that a large pack costs little more than its catalog.
type fileList struct {
	len int
	at  func(i int) formats.File
}

// An Opener lists the two sides, and keeps their archives open until Close.
type Opener struct {
	OpenArchive func(path string) (archive.Archive, error)
	Warnf       func(format string, args ...any)
	Threads     int

	opened []archive.Archive
}

// Open lists what is at two paths. If both are folders, the files in their
// archives stand for those, under paths such as "Art.zip:sky.png".
func (o *Opener) Open(ctx context.Context, paths [2]string) (sides [2]Side, err error) {
	for i, path := range paths {
		if !isFolder(path) {
			if sides[i], err = o.openArchive(path); err != nil {
				return sides, err
			}
			continue
		}
		files, err := scan.Tree(ctx, filepath.Clean(path), scan.Options{
			Prune:   func(_ string, entry fs.FileInfo) bool { return strings.HasPrefix(entry.Name(), ".packer-") },
			Ignore:  paths[:], // the other side may lie inside this folder
			Threads: o.Threads,
		})
		if err != nil {
			return sides, err
		}
		if isFolder(paths[1-i]) {
			files = o.lookInside(files)
		}
		sides[i] = sideOf(files)
	}
	return sides, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (o *Opener) openArchive(path string) (Side, error) {
	a, err := o.OpenArchive(path)
	if err != nil {
		return Side{}, err
	}
	o.opened = append(o.opened, a)
	count, size := archive.Totals(a)
	if pair := archive.PairOf(a); pair != nil {
		return Side{size, a, fileList{count, func(i int) formats.File { return pair.At(i).File() }}}, nil
	}
	files := make([]formats.File, 0, count)
	for entry := range a.All() {
		if !entry.IsDir {
			files = append(files, entry.File)
		}
	}
	side := sideOf(files)
	side.archive = a
	return side, nil
}

// lookInside replaces the archives among files with what they hold. It goes by
// names and records, as a change to a program with a ZIP at its end must show too.
func (o *Opener) lookInside(files []formats.File) []formats.File {
	var inside []formats.File
	covered := map[string]bool{} // by the path on disk
	for _, file := range files {
		path := file.Origin()
		if gamedir.IsPatch(path) || archive.ByExtension(path) == nil && !scan.IsOutput(path) {
			continue
		}
		side, err := o.openArchive(path)
		if err != nil && !errors.Is(err, archive.ErrIndex) {
			o.Warnf("comparing the bytes of %v", err)
		}
		for i := range side.files.len {
			member := side.files.at(i)
			member.Path = file.Path + ":" + member.Path
			inside = append(inside, member)
		}
		covered[path] = side.files.len > 0 // an empty one would leave no trace
		if pair := archive.PairOf(side.archive); pair != nil && pair.PatchFile != nil {
			covered[pair.PatchFile.Path] = true
		}
	}
	return append(slices.DeleteFunc(files, func(file formats.File) bool { return covered[file.Origin()] }), inside...)
}

func sideOf(files []formats.File) Side {
	slices.SortFunc(files, func(a, b formats.File) int { return strings.Compare(a.Path, b.Path) })
	return Side{Size: formats.TotalSize(files), files: fileList{len(files), func(i int) formats.File { return files[i] }}}
}

// Close closes the archives, which were only read from.
func (o *Opener) Close() {
	for _, a := range o.opened {
		_ = a.Close()
	}
}
