package mount

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/treefs"
)

// A looseFolder holds files that win over packed ones. If case is ignored, the
// disk can have several spellings of one name. Such folders are merged, and of
// such files the first in byte order wins.
type looseFolder struct {
	path string
	fold func(name string) string // maps the spellings of a name to one key

	mu       sync.Mutex
	listings map[string]listing // by path below the folder
}

// A listing caches the names in a folder, so that a lookup need not read it again.
type listing struct {
	spellings map[string][]string // by folded name
	modTime   time.Time
}

// timeResolution is the coarsest that file systems have, FAT's. A folder that
// changed more recently can change again without getting a new time.
const timeResolution = 2 * time.Second

func newLooseFolder(path string, fold func(string) string) *looseFolder {
	return &looseFolder{path: path, fold: fold, listings: map[string]listing{}}
}

// folderBeside returns the path of the folder that is named as an archive is, in
// any case, or "" if there can be none.
func folderBeside(archive string) string {
	parent, name := filepath.Split(archive)
	name = strings.TrimSuffix(name, filepath.Ext(name))
	// A name such as ".vfs" must not make the parent the loose folder.
	if !filepath.IsLocal(name) || name == "." {
		return ""
	}
	if _, err := os.Stat(parent + name); err != nil {
		siblings, _ := os.ReadDir(parent) // inside an APK there are none
		if i := slices.IndexFunc(siblings, func(e fs.DirEntry) bool { return foldCase(e.Name()) == foldCase(name) }); i >= 0 {
			name = siblings[i].Name()
		}
	}
	return parent + name
}

func keepCase(name string) string { return name }

func foldCase(name string) string {
	b := []byte(name)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] = c + 'a' - 'A'
		}
	}
	return string(b)
}

func dirInfo(name string) treefs.Info { return treefs.DirInfo(name, time.Time{}) }

// A match is what the disk has under one name.
type match struct {
	file *formats.File
	dirs []string
}

// lookup returns the file at path, or nil.
func (l *looseFolder) lookup(path string) (*formats.File, error) {
	if !treefs.ValidPath(path) {
		return nil, nil
	}
	found, err := l.find(path)
	return found.file, err
}

func (l *looseFolder) find(name string) (match, error) {
	if info, err := os.Stat(l.path); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && !info.IsDir() {
		return match{}, nil
	}
	root, err := os.OpenRoot(l.path)
	if err != nil {
		return match{}, err
	}
	defer root.Close()
	found := match{dirs: []string{"."}}
	if name == "." {
		return found, nil
	}
	for part := range strings.SplitSeq(l.fold(name), "/") {
		parents := found.dirs
		found = match{}
		for _, parent := range parents {
			spellings, err := l.spellings(root, parent)
			if err != nil {
				return match{}, err
			}
			for _, spelling := range spellings[part] {
				child := path.Join(parent, spelling)
				if info, usable := describe(root, child); usable && info.IsDir() {
					found.dirs = append(found.dirs, child)
				} else if usable && found.file == nil {
					found.file = &formats.File{Path: child, Size: info.Size(), ModTime: info.ModTime(), Source: looseSource{l, child}}
				}
			}
		}
	}
	return found, nil
}

// describe returns false for special files, and for links that dangle or lead
// out of root.
func describe(root *os.Root, name string) (treefs.Info, bool) {
	info, err := root.Stat(name)
	switch {
	case err != nil:
		return treefs.Info{}, false
	case info.IsDir():
		return dirInfo(name), true
	}
	return treefs.FileInfo(name, info.Size(), info.ModTime()), info.Mode().IsRegular()
}

func (l *looseFolder) spellings(root *os.Root, dir string) (map[string][]string, error) {
	info, err := root.Stat(dir)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if known, ok := l.listings[dir]; ok && known.modTime.Equal(info.ModTime()) {
		return known.spellings, nil
	}
	settled := time.Since(info.ModTime()).Abs() > timeResolution
	folder, err := root.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	spellings := make(map[string][]string, len(names))
	for _, name := range names {
		if key := l.fold(name); !strings.Contains(name, `\`) { // no valid path has a backslash
			spellings[key] = append(spellings[key], name)
		}
	}
	if settled {
		l.listings[dir] = listing{spellings, info.ModTime()}
	}
	return spellings, nil
}

// list returns the contents of dirs, with a name's spellings in find's order.
func (l *looseFolder) list(dirs []string) ([]fs.DirEntry, error) {
	root, err := os.OpenRoot(l.path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var entries []fs.DirEntry
	for _, dir := range dirs {
		spellings, err := l.spellings(root, dir)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Concat(slices.Collect(maps.Values(spellings))...) {
			if info, usable := describe(root, path.Join(dir, name)); usable {
				entries = append(entries, info)
			}
		}
	}
	return entries, nil
}

func (l *looseFolder) open(name string) (fs.File, error) {
	file, err := os.OpenInRoot(l.path, name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return looseFile{io.NewSectionReader(file, 0, info.Size()), file, treefs.FileInfo(name, info.Size(), info.ModTime())}, nil
}

// A looseFile has the methods of a file of the archive.
type looseFile struct {
	*io.SectionReader
	io.Closer
	info treefs.Info
}

func (f looseFile) Stat() (fs.FileInfo, error) { return f.info, nil }

type looseSource struct {
	folder *looseFolder
	name   string
}

func (s looseSource) Open() (io.ReadCloser, error) { return s.folder.open(s.name) }
func (s looseSource) String() string               { return filepath.Join(s.folder.path, s.name) }
