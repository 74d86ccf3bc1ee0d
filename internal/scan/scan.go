// Package scan lists the files below a folder, on several threads. It follows
// symbolic links, and refuses whatever cannot be packed.
package scan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// Options choose what is listed. The zero value lists every file.
type Options struct {
	// Prune leaves out a file, folder or link before it is followed.
	Prune func(slashPath string, entry fs.FileInfo) bool
	// Keep is asked about everything that is not a folder.
	Keep func(slashPath string) bool
	// Ignore names files and folders to leave out, by whatever path they are met.
	Ignore []string
	// SkipOutputs leaves out the files that "packer build" wrote: see [IsOutput].
	SkipOutputs bool
	// CheckLink, if set, can refuse a link that would be followed.
	CheckLink func(diskPath string) error
	// Prefix goes before every path.
	Prefix string
	// Stamps lets [StampOf] be asked about the files.
	Stamps bool
	// Modes lets [ModeOf] be asked about the files.
	Modes bool
	// Dirs lists the folders too.
	Dirs    bool
	Threads int
}

// A folder is one step of the walk.
type folder struct {
	diskPath, prefix string
	info             fs.FileInfo
	parent           *folder

	files    []formats.File
	children []*folder
	problems formats.Problems
}

type walker struct {
	Options
	ignored []fs.FileInfo
}

// Tree lists the files below root, with paths relative to it, in path order.
// It reports everything that it cannot list together, as [formats.Problems].
func Tree(ctx context.Context, root string, options Options) ([]formats.File, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%q is not a folder; name the folder that holds it", root)
	}
	w := walker{Options: options}
	for _, path := range options.Ignore {
		if info, err := os.Stat(path); err == nil {
			w.ignored = append(w.ignored, info)
		}
	}
	top, count := &folder{diskPath: root, prefix: options.Prefix, info: info}, 0
	var problems formats.Problems
	for level := []*folder{top}; len(level) > 0; {
		if err := parallel.For(ctx, w.Threads, len(level), func(i int) error { w.list(level[i]); return nil }); err != nil {
			return nil, err
		}
		var next []*folder
		for _, dir := range level {
			count, problems, next = count+len(dir.files), append(problems, dir.problems...), append(next, dir.children...)
		}
		level = next
	}
	if len(problems) > 0 {
		slices.SortFunc(problems, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
		return nil, problems
	}
	return top.appendFiles(make([]formats.File, 0, count)), nil
}

// appendFiles appends the files of a folder and of those below it, in path order.
// Sorting each folder on its own thread spares the callers one large sort.
func (f *folder) appendFiles(all []formats.File) []formats.File {
	for _, child := range f.children {
		before, _ := slices.BinarySearchFunc(f.files, child.prefix, func(file formats.File, prefix string) int { return strings.Compare(file.Path, prefix) })
		all, f.files = child.appendFiles(append(all, f.files[:before]...)), f.files[before:]
	}
	all, f.files = append(all, f.files...), nil
	return all
}

func (w *walker) list(dir *folder) {
	entries, err := readDir(dir.diskPath)
	if err == nil && w.SkipOutputs && slices.ContainsFunc(entries, func(entry fs.FileInfo) bool { return entry.Name() == RecordFolder }) {
		entries = slices.DeleteFunc(entries, func(entry fs.FileInfo) bool {
			return entry.Mode().IsRegular() && IsOutput(filepath.Join(dir.diskPath, entry.Name()))
		})
	}
	if err != nil {
		dir.problems.Addf("%w; make it readable, or exclude it", err)
		return
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	diskPrefix := strings.TrimSuffix(dir.diskPath, string(filepath.Separator)) + string(filepath.Separator)
	dir.files = make([]formats.File, 0, len(entries))
	for _, entry := range entries {
		diskPath := diskPrefix + entry.Name()
		// Most paths end their path on disk, and need no memory of their own.
		path := diskPath[max(len(diskPrefix)-len(dir.prefix), 0):]
		if !strings.HasSuffix(diskPrefix, dir.prefix) {
			path = dir.prefix + entry.Name()
		}
		if err := w.visit(dir, path, diskPath, entry); err != nil {
			dir.problems = append(dir.problems, err)
		}
	}
	// The slash sorts "a.b/" before "a/".
	slices.SortFunc(dir.children, func(a, b *folder) int { return strings.Compare(a.prefix, b.prefix) })
}

// readDir stats each entry relative to the open folder, which is cheaper than
// by its full path.
func readDir(path string) ([]fs.FileInfo, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdir(-1)
}

func (w *walker) visit(dir *folder, path, diskPath string, info fs.FileInfo) (err error) {
	if w.Prune != nil && w.Prune(path, info) {
		return nil
	}
	isLink := IsLink(info)
	if isLink {
		info, err = os.Stat(diskPath)
	}
	if err == nil && w.isIgnored(info) {
		return nil
	}
	isDir := err == nil && info.IsDir()
	if !isDir {
		if w.Keep != nil && !w.Keep(path) {
			return nil
		}
		if err := checkFile(diskPath, info, err); err != nil {
			return err
		}
	}
	if isLink && w.CheckLink != nil {
		if err := w.CheckLink(diskPath); err != nil {
			return err
		}
	}
	if isDir {
		return w.enter(dir, &folder{diskPath: diskPath, prefix: path + "/", info: info, parent: dir}, isLink)
	}
	file := formats.FromDisk(path, diskPath, info)
	if w.Stamps || w.Modes {
		listed := listedSource{Source: file.Source, mode: info.Mode()}
		if w.Stamps {
			listed.stamp = NewStamp(diskPath, info)
		}
		file.Source = listed
	}
	dir.files = append(dir.files, file)
	return nil
}

// A listedSource keeps what the walk learned of a file.
type listedSource struct {
	formats.Source
	stamp Stamp
	mode  fs.FileMode
}

// ModeOf returns the mode on disk of a file that was listed with [Options.Modes].
// For a link it is that of the file that the link leads to.
func ModeOf(file formats.File) fs.FileMode {
	if guard, isGuarded := file.Source.(pointerGuard); isGuarded {
		file.Source = guard.Source
	}
	source, _ := file.Source.(listedSource)
	return source.mode
}

func (w *walker) enter(dir, child *folder, isLink bool) error {
	for ancestor := dir; isLink && ancestor != nil; ancestor = ancestor.parent {
		if os.SameFile(ancestor.info, child.info) {
			return fmt.Errorf("%q is a link back to %q, which makes a loop; remove or exclude it", child.diskPath, ancestor.diskPath)
		}
	}
	dir.children = append(dir.children, child)
	if w.Dirs {
		dir.files = append(dir.files, formats.FromDisk(strings.TrimSuffix(child.prefix, "/"), child.diskPath, child.info))
	}
	return nil
}

func (w *walker) isIgnored(info fs.FileInfo) bool {
	return slices.ContainsFunc(w.ignored, func(ignored fs.FileInfo) bool {
		// On Windows, SameFile opens both files.
		return (info.IsDir() || info.Size() == ignored.Size()) && os.SameFile(info, ignored)
	})
}

// IsLink reports whether info is a symbolic link or a Windows junction.
func IsLink(info fs.FileInfo) bool { return info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 }

// IsBazelLink reports whether info is one of the links that Bazel makes to its outputs.
func IsBazelLink(info fs.FileInfo) bool {
	return IsLink(info) && strings.HasPrefix(info.Name(), "bazel-")
}

// File returns the regular file at diskPath, following links, as path.
func File(path, diskPath string) (formats.File, error) {
	info, err := os.Stat(diskPath)
	if err := checkFile(diskPath, info, err); err != nil {
		return formats.File{}, err
	}
	return formats.FromDisk(path, diskPath, info), nil
}

func checkFile(diskPath string, info fs.FileInfo, statErr error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(statErr, &pathErr) {
		return fmt.Errorf("%q leads to no file (%w); mend, remove or exclude the link", diskPath, pathErr.Err)
	}
	// Windows calls files irregular that a cloud drive keeps, yet they read well.
	if info.Mode().Type()&^fs.ModeIrregular != 0 {
		return fmt.Errorf("%q is not a regular file (%v); remove or exclude it", diskPath, info.Mode())
	}
	return nil
}
