package vfs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/filetime"
)

// An item is a file or folder of the archive to be written.
type item struct {
	name string
	file *formats.File // for a folder, the first file that needed it
}

type folder struct {
	item
	files []item
	dirs  []*folder
}

// A layout is the checked and sorted tree of an archive.
type layout struct {
	root       folder
	dirs       map[string]*folder // by path, with a slash at the end
	headerSize int64
	dataSize   int64
	fileCount  int
	pathBytes  int64
	problems   formats.Problems
	forced     []error
	options    Options
}

func newLayout(files []formats.File, options Options) (*layout, error) {
	l := &layout{headerSize: int64(len(Magic)) + countsSize, options: options}
	l.dirs = map[string]*folder{"": &l.root}
	for i := range files {
		if l.add(&files[i]); l.pathBytes > MaxPathBytes {
			return nil, fmt.Errorf("%w: the paths of %d files take over %d bytes; split the pack", formats.ErrTooLarge, len(files), MaxPathBytes)
		}
	}
	l.sort(&l.root)
	if len(l.problems) > 0 {
		return nil, l.problems
	}
	if l.size() > MaxSize {
		return nil, fmt.Errorf("%w: the files hold %d bytes, and a .vfs ends at %d; split the pack or use .fores",
			formats.ErrTooLarge, formats.TotalSize(files), uint32(MaxSize))
	}
	return l, nil
}

func (l *layout) add(file *formats.File) {
	path := file.Path
	if file.IsDir {
		path += "/"
	}
	switch err := file.Check(); {
	case err != nil:
		l.problems = append(l.problems, err)
	case strings.Count(path, "/") > formats.MaxDepth:
		l.problems.Addf("%.200q: %w: folders are nested over %d deep; flatten them", file.Origin(), formats.ErrTooLarge, formats.MaxDepth)
	case file.IsDir:
		l.dir(path, file)
	default:
		parent, child := l.newItem(path, file)
		parent.files = append(parent.files, child)
		l.fileCount++
		l.headerSize += fileFieldsSize
		l.dataSize += min(file.Size, MaxSize+1) // so that the sum cannot overflow
	}
}

func (l *layout) size() int64 { return l.headerSize + l.dataSize }

// dir returns the folder at pathAndSlash, which it makes if need be.
func (l *layout) dir(pathAndSlash string, neededBy *formats.File) *folder {
	if dir, exists := l.dirs[pathAndSlash]; exists {
		return dir
	}
	parent, named := l.newItem(pathAndSlash[:len(pathAndSlash)-1], neededBy)
	dir := &folder{item: named}
	parent.dirs = append(parent.dirs, dir)
	l.dirs[pathAndSlash] = dir
	l.headerSize += countsSize
	return dir
}

func (l *layout) newItem(path string, file *formats.File) (parent *folder, child item) {
	split := strings.LastIndexByte(path, '/') + 1
	parent = l.dir(path[:split], file)
	child = item{path[split:], file}
	l.headerSize += int64(len(appendLength(make([]byte, 0, 2), len(child.name))) + len(child.name))
	l.pathBytes += entryCost + int64(len(path))
	return parent, child
}

// sort puts the tree below dir in the format's order, and checks its names.
func (l *layout) sort(dir *folder) {
	all := append(make([]item, 0, len(dir.files)+len(dir.dirs)), dir.files...)
	for _, child := range dir.dirs {
		all = append(all, child.item)
	}
	slices.SortFunc(all, byName)
	for i, child := range all {
		l.check(child)
		if i > 0 && compareNames(all[i-1].name, child.name) == 0 {
			l.problems.Addf("%q (from %q) and %q (from %q) are one name to the game, which ignores case and does not tell files from folders; rename one",
				all[i-1].name, all[i-1].file.Origin(), child.name, child.file.Origin())
		}
	}
	slices.SortFunc(dir.files, func(a, b item) int {
		if a.file.Size != b.file.Size {
			return cmp.Compare(a.file.Size, b.file.Size)
		}
		return byName(a, b)
	})
	slices.SortFunc(dir.dirs, func(a, b *folder) int { return byName(a.item, b.item) })
	for _, child := range dir.dirs {
		l.sort(child)
	}
}

func byName(a, b item) int {
	if order := compareNames(a.name, b.name); order != 0 {
		return order
	}
	return strings.Compare(a.name, b.name)
}

func (l *layout) check(n item) {
	if err := checkName(n.name); err != nil {
		l.problems.Addf("%q: the name %.200q %w, which a .vfs cannot hold; rename it", n.file.Origin(), n.name, err)
	} else if at := firstOutsideSet(n.name); at >= 0 {
		err := &strictNameError{n.file.Origin(), n.name, at}
		if l.options.ForceNames {
			l.forced = append(l.forced, err)
		} else {
			l.problems = append(l.problems, err)
		}
	}
}

// header returns the encoded header, and the files in the order of their payloads.
func (l *layout) header() ([]byte, []*formats.File) {
	b := append(make([]byte, 0, l.headerSize), Magic...)
	files := make([]*formats.File, 0, l.fileCount)
	offset := l.headerSize
	var encode func(dir *folder)
	encode = func(dir *folder) {
		b = le.AppendUint32(b, uint32(len(dir.dirs)))
		b = le.AppendUint32(b, uint32(len(dir.files)))
		for _, child := range dir.files {
			b = append(appendLength(b, len(child.name)), child.name...)
			b = le.AppendUint32(b, uint32(child.file.Size))
			b = le.AppendUint32(b, uint32(offset))
			b = le.AppendUint64(b, filetime.Ticks(l.options.timeOf(child.file)))
			offset += child.file.Size
			files = append(files, child.file)
		}
		for _, child := range dir.dirs {
			b = append(appendLength(b, len(child.name)), child.name...)
			encode(child)
		}
	}
	encode(&l.root)
	return b, files
}

func appendLength(b []byte, length int) []byte {
	if length < 0x80 {
		return append(b, byte(length))
	}
	return append(b, 0x80|byte(length), byte(length>>7))
}
