package vfs

import (
	"bufio"
	"cmp"
	"io"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/filetime"
	"github.com/rules-pak/rules_pak/internal/treefs"
	"github.com/rules-pak/rules_pak/internal/unpack"
)

// An Entry is a file or folder of an archive.
type Entry struct {
	Path         string // as it is spelled in the archive
	Size, Offset int64
	filetime     uint64
	children     []Entry // sorted by compareNames
	position     int32   // in the header's listing of its folder
	nameLength   uint16
	IsDir        bool
}

// ModTime returns the time of a file. A folder has none.
func (e Entry) ModTime() time.Time {
	if e.IsDir {
		return time.Time{}
	}
	return filetime.Time(e.filetime)
}

func (e Entry) name() string { return e.Path[len(e.Path)-int(e.nameLength):] }

func (e Entry) info() treefs.Info {
	if e.IsDir {
		return treefs.DirInfo(e.Path, e.ModTime())
	}
	return treefs.FileInfo(e.Path, e.Size, e.ModTime())
}

// A Reader gives access to the files of an archive. It is an [fs.FS] whose
// lookups ignore ASCII case, and it is safe for concurrent use. Its files are
// also an [io.Seeker] and an [io.ReaderAt].
type Reader struct {
	archive    io.ReaderAt
	root       Entry
	headerSize int64
	complaints formats.Problems
}

// NewReader opens the archive that fills the first size bytes of file.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	p := parser{size: size, fieldsSize: fileFieldsSize, in: bufio.NewReaderSize(io.NewSectionReader(file, 0, size), 2*MaxNameLength)}
	root := Entry{IsDir: true}
	if err := p.magic(); err != nil {
		return nil, err
	}
	if err := p.directory(&root, 0); err != nil {
		return nil, err
	}
	return &Reader{file, root, p.offset, p.complaints}, nil
}

// Lookup finds an entry as the game does: in any ASCII case, and with "/" or
// "\" between the parts of path.
func (r *Reader) Lookup(path string) (Entry, bool) {
	entry := &r.root
	if path == "." {
		return *entry, true
	}
	for name := range strings.SplitSeq(strings.ReplaceAll(path, `\`, "/"), "/") {
		i, found := slices.BinarySearchFunc(entry.children, name, func(child Entry, name string) int {
			return compareNames(child.name(), name)
		})
		if !found {
			return Entry{}, false
		}
		entry = &entry.children[i]
	}
	return *entry, true
}

// All yields every file and folder: by name, and a folder before its contents.
// A hand-made archive may have names such as "..", which [Reader.Open] hides
// and this does not.
func (r *Reader) All() iter.Seq[Entry] {
	return func(yield func(Entry) bool) { r.root.walk(yield) }
}

func (e Entry) walk(yield func(Entry) bool) bool {
	for _, child := range e.children {
		if !yield(child) || !child.walk(yield) {
			return false
		}
	}
	return true
}

// Files lists all entries as input for a writer.
func (r *Reader) Files() []formats.File {
	var files []formats.File
	for entry := range r.All() {
		files = append(files, r.File(entry))
	}
	return files
}

// File returns one of the reader's entries as input for a writer.
func (r *Reader) File(entry Entry) formats.File {
	if entry.IsDir {
		return formats.File{Path: entry.Path, IsDir: true}
	}
	return formats.File{Path: entry.Path, Size: entry.Size, ModTime: entry.ModTime(), Source: source{r.archive, entry}}
}

// Open implements [fs.FS], whose paths have "/" alone between their parts.
func (r *Reader) Open(name string) (fs.File, error) {
	if !treefs.ValidPath(name) || strings.Contains(name, `\`) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	entry, found := r.Lookup(name)
	if !found {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	if !entry.IsDir {
		return source{r.archive, entry}.open(), nil
	}
	var listing []fs.DirEntry
	for _, child := range entry.children {
		if checkName(child.name()) == nil {
			listing = append(listing, child.info())
		}
	}
	return treefs.OpenDir(entry.info(), listing), nil
}

// Verify reports, as [formats.Problems], what the game would put up with but no
// writer should produce: empty, unreachable and repeated names, and payloads
// that overlap the header or each other. The format has no checksums, so
// damage inside a payload cannot be seen.
func (r *Reader) Verify() error {
	problems := slices.Clone(r.complaints)
	var files []Entry
	for entry := range r.All() {
		if entry.Size > 0 {
			files = append(files, entry)
		}
	}
	slices.SortStableFunc(files, func(a, b Entry) int { return cmp.Compare(a.Offset, b.Offset) })
	end := r.headerSize
	for _, file := range files {
		if file.Offset < end {
			problems = append(problems, &fs.PathError{Op: "verify", Path: file.Path, Err: errOverlap})
		}
		end = max(end, file.Offset+file.Size)
	}
	return problems.Err()
}

var errOverlap = formats.Corruptf("it shares bytes with the header or another file")

type source struct {
	archive io.ReaderAt
	entry   Entry
}

func (s source) String() string               { return s.entry.Path }
func (s source) Open() (io.ReadCloser, error) { return s.open(), nil }

func (s source) open() fs.File {
	extent := unpack.Extent{Archive: s.archive, Offset: s.entry.Offset, StoredSize: s.entry.Size, Size: s.entry.Size}
	return unpack.File{Extent: extent, Path: s.entry.Path, ModTime: s.entry.ModTime()}.Open()
}
