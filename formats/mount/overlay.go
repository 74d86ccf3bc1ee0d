package mount

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/treefs"
)

// openOver is [fs.FS.Open] for the folder laid over packed. A loose file wins
// over all else, and a packed file over a loose folder.
func (l *looseFolder) openOver(packed fs.FS, name string) (fs.File, error) {
	if !treefs.ValidPath(name) || strings.Contains(name, `\`) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	found, err := l.find(name)
	switch {
	case err != nil:
		return nil, err
	case found.file != nil:
		return l.open(found.file.Path)
	case len(found.dirs) == 0:
		return packed.Open(name)
	}
	info, err := fs.Stat(packed, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return l.mergeDirs(found.dirs[0], found.dirs, nil)
	case err != nil || !info.IsDir():
		return packed.Open(name)
	}
	entries, err := fs.ReadDir(packed, name)
	if err != nil {
		return nil, err
	}
	return l.mergeDirs(info.Name(), found.dirs, entries)
}

func (l *looseFolder) mergeDirs(name string, looseDirs []string, packed []fs.DirEntry) (fs.File, error) {
	loose, err := l.list(looseDirs)
	if err != nil {
		return nil, err
	}
	// Of entries with one name, the listing shows the one that openOver would open.
	var entries []fs.DirEntry
	seen := map[string]bool{}
	take := func(from []fs.DirEntry, dirs bool) {
		for _, entry := range from {
			if key := l.fold(entry.Name()); entry.IsDir() == dirs && !seen[key] {
				seen[key], entries = true, append(entries, entry)
			}
		}
	}
	take(loose, false)
	take(packed, false)
	take(packed, true)
	take(loose, true)
	return treefs.OpenDir(dirInfo(name), entries), nil
}

// resource finds a loose file. If the folder cannot be searched, it returns a
// resource whose reads fail, so that a packed file is not served in its place.
func (l *looseFolder) resource(path string) (Resource, bool) {
	file, err := l.lookup(path)
	if err != nil {
		file = &formats.File{Path: path, Source: looseSource{l, path}}
	}
	if file == nil {
		return Resource{}, false
	}
	return Resource{fores.Entry{Path: path, Size: file.Size, StoredSize: file.Size}, looseOrigin{l, *file}}, true
}

// resources yields the loose files in path order. It passes over folders that
// cannot be listed.
func (l *looseFolder) resources(yield func(Resource) bool) {
	var paths []string
	_ = fs.WalkDir(&FS{packs: newStack(), loose: l}, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	slices.Sort(paths)
	for _, path := range paths {
		if resource, found := l.resource(path); found && !yield(resource) {
			return
		}
	}
}

type looseOrigin struct {
	folder *looseFolder
	file   formats.File
}

func (o looseOrigin) File() formats.File           { return o.file }
func (o looseOrigin) Open() (io.ReadCloser, error) { return o.folder.open(o.file.Path) }

func (o looseOrigin) ReadAll(buf []byte) ([]byte, error) {
	file, err := o.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := bytes.NewBuffer(buf[:0])
	_, err = data.ReadFrom(file)
	return data.Bytes(), err
}
