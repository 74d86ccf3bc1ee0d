package formats

import (
	"bytes"
	"io"
	"io/fs"

	"github.com/rules-pak/rules_pak/internal/disk"
)

// FromBytes returns a file at path that holds data.
func FromBytes(path string, data []byte) File {
	return File{Path: path, Size: int64(len(data)), Source: memorySource{path, data}}
}

type memorySource struct {
	name string
	data []byte
}

func (s memorySource) Open() (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(s.data)), nil
}

func (s memorySource) String() string { return s.name }

// FromDisk returns the regular file or the folder at diskPath, which info
// describes, as path. For small files it is much faster than [FromFS]. Reading
// a file that is being saved fails with [ErrRewritten].
func FromDisk(path, diskPath string, info fs.FileInfo) File {
	if info.IsDir() {
		return File{Path: path, IsDir: true, Source: disk.Regular{Path: diskPath}}
	}
	size, modTime := info.Size(), info.ModTime()
	return File{Path: path, Size: size, ModTime: modTime, Source: disk.Regular{Path: diskPath, Size: size, ModTime: modTime.UnixNano()}}
}

// WithOrigin returns source under another name in messages. A writer that can
// copy the payload of source as it is still does.
func WithOrigin(source Source, origin string) Source { return renamedSource{source, origin} }

type renamedSource struct {
	Source
	origin string
}

func (s renamedSource) String() string { return s.origin }
func (s renamedSource) Unwrap() Source { return s.Source }

// FromFS lists every file and folder of fsys, which must hold nothing else.
func FromFS(fsys fs.FS) ([]File, error) {
	var files []File
	err := fs.WalkDir(fsys, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		if entry.IsDir() {
			files = append(files, File{Path: path, IsDir: true})
			return nil
		}
		info, err := fs.Stat(fsys, path)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return &fs.PathError{Op: "pack", Path: path, Err: fs.ErrInvalid}
		}
		files = append(files, File{Path: path, Size: info.Size(), ModTime: info.ModTime(), Source: fsSource{fsys, path}})
		return nil
	})
	return files, err
}

type fsSource struct {
	fsys fs.FS
	path string
}

func (s fsSource) Open() (io.ReadCloser, error) { return s.fsys.Open(s.path) }
func (s fsSource) String() string               { return s.path }
