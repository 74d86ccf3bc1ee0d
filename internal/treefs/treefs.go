// Package treefs holds the parts of [fs.FS] that every archive shares.
package treefs

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// ValidPath is [fs.ValidPath] without its demand for UTF-8, which the names in
// a .vfs need not meet.
func ValidPath(name string) bool {
	return fs.ValidPath(strings.ToValidUTF8(name, "?"))
}

// Info describes a read-only file or folder, as both [fs.FileInfo] and
// [fs.DirEntry].
type Info struct {
	name    string
	size    int64
	mode    fs.FileMode
	modTime time.Time
}

// FileInfo describes the file at filePath.
func FileInfo(filePath string, size int64, modTime time.Time) Info {
	return Info{path.Base(filePath), size, 0o444, modTime}
}

// DirInfo describes the folder at dirPath.
func DirInfo(dirPath string, modTime time.Time) Info {
	return Info{path.Base(dirPath), 0, fs.ModeDir | 0o555, modTime}
}

func (i Info) Name() string               { return i.name }
func (i Info) Size() int64                { return i.size }
func (i Info) Mode() fs.FileMode          { return i.mode }
func (i Info) Type() fs.FileMode          { return i.mode.Type() }
func (i Info) ModTime() time.Time         { return i.modTime }
func (i Info) IsDir() bool                { return i.mode.IsDir() }
func (i Info) Sys() any                   { return nil }
func (i Info) Info() (fs.FileInfo, error) { return i, nil }
func (i Info) String() string             { return fs.FormatFileInfo(i) }

// OpenDir returns an open folder that lists entries, which it sorts by name. It
// leaves out the names that no path can reach.
func OpenDir(info Info, entries []fs.DirEntry) fs.ReadDirFile {
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "." || e.Name() == ".." })
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return &dir{info, entries}
}

type dir struct {
	info   Info
	unread []fs.DirEntry
}

func (d *dir) Stat() (fs.FileInfo, error) { return d.info, nil }
func (d *dir) Close() error               { return nil }

func (d *dir) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.info.name, Err: fs.ErrInvalid}
}

func (d *dir) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.unread) {
		n = len(d.unread)
	}
	entries := d.unread[:n:n]
	d.unread = d.unread[n:]
	return entries, nil
}
