package treefs

import (
	"io/fs"
	"iter"
	"sort"
	"strings"
	"time"
)

// Sorted finds files and their implied folders in a list of paths in rising
// byte order. It builds no index, so it costs nothing until it is asked.
type Sorted struct {
	Len  int
	Path func(i int) string
}

func (s Sorted) search(path string) int {
	return sort.Search(s.Len, func(i int) bool { return s.Path(i) >= path })
}

// Find returns the position of the file at path.
func (s Sorted) Find(path string) (int, bool) {
	i := s.search(path)
	return i, i < s.Len && s.Path(i) == path
}

// Clashes yields the pairs of positions that no tree can hold together: a path
// given twice, or a file and the first path that needs it to be a folder.
func (s Sorted) Clashes() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i := range s.Len - 1 {
			path, j := s.Path(i), i+1
			if !strings.HasPrefix(s.Path(j), path) {
				continue
			}
			if s.Path(j) != path {
				if j = s.search(path + "/"); j == s.Len || !strings.HasPrefix(s.Path(j), path+"/") {
					continue
				}
			}
			if !yield(i, j) {
				return
			}
		}
	}
}

// OpenDir opens the folder name, or fails as [fs.FS.Open] must. The info
// function describes a file by its position.
func (s Sorted) OpenDir(name string, modTime time.Time, info func(i int) Info) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	prefix := name + "/"
	if name == "." {
		prefix = ""
	}
	var entries []fs.DirEntry
	for i := s.search(prefix); i < s.Len && strings.HasPrefix(s.Path(i), prefix); {
		child, _, isDir := strings.Cut(s.Path(i)[len(prefix):], "/")
		if !isDir {
			entries = append(entries, info(i))
			i++
			continue
		}
		// Where a name is both, Open gives the file, so that is what is listed.
		if _, isFile := s.Find(prefix + child); !isFile {
			entries = append(entries, DirInfo(child, modTime))
		}
		i = s.search(prefix + child + "0") // '0' follows '/'
	}
	if len(entries) == 0 && name != "." {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return OpenDir(DirInfo(name, modTime), entries), nil
}
