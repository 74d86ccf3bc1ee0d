package zip

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/treefs"
	"golang.org/x/text/encoding"
)

// ErrNotZIP marks a file that does not end as a ZIP does. It wraps [formats.ErrCorrupt].
var ErrNotZIP = formats.Corruptf("it does not end as a ZIP does; was a copy cut short?")

// ReadOptions say how to read an archive. The zero value suits every ZIP whose
// names are ASCII or Unicode.
type ReadOptions struct {
	// Encoding is the code page of the names that are not marked as Unicode.
	// Without one, such a name keeps its bytes, and [Reader.CheckNames] reports it.
	Encoding encoding.Encoding
}

// A Reader gives access to the members of a ZIP. It is an [fs.FS] whose lookups
// are case-sensitive, and it is safe for concurrent use. Its files are an
// [io.Seeker], and stored ones also an [io.ReaderAt].
type Reader struct {
	archive io.ReaderAt
	directory
	listed      []listed // in path order
	repeated    []string
	hasEncoding bool
}

var _ fs.ReadFileFS = (*Reader)(nil)

// NewReader opens the ZIP that ends the first size bytes of file. Anything may
// come before it, such as a program. It reads the central directory and no
// member. Of members with one name, the last counts.
func NewReader(file io.ReaderAt, size int64, options ReadOptions) (*Reader, error) {
	d, err := readDirectory(file, size)
	if err != nil {
		return nil, err
	}
	r := &Reader{archive: file, directory: d, hasEncoding: options.Encoding != nil}
	all, err := d.list(options.Encoding)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b listed) int {
		if order := strings.Compare(a.path, b.path); order != 0 {
			return order
		}
		return b.record - a.record
	})
	r.listed = all[:0]
	for _, l := range all {
		if last := len(r.listed) - 1; last < 0 || r.listed[last].path != l.path {
			r.listed = append(r.listed, l)
		} else if !strings.HasSuffix(l.path, "/") {
			r.repeated = append(r.repeated, l.path)
		}
	}
	return r, nil
}

// CheckNames returns an error if some name is not UTF-8, and [ReadOptions] gave
// no encoding. Such a name would be garbled wherever it is written.
func (r *Reader) CheckNames() error {
	for _, l := range r.listed {
		if !r.hasEncoding && !utf8.ValidString(l.path) {
			return fmt.Errorf("the name %.200q is in a legacy code page, and the archive does not say which", l.path)
		}
	}
	return nil
}

// IsRepeated reports whether several members have this path, so that the last hides the others.
func (r *Reader) IsRepeated(path string) bool { return slices.Contains(r.repeated, path) }

func (r *Reader) paths() treefs.Sorted {
	return treefs.Sorted{Len: len(r.listed), Path: func(i int) string { return r.listed[i].path }}
}

// Len returns the number of members, folders included.
func (r *Reader) Len() int { return len(r.listed) }

// At returns member number i, in path order.
func (r *Reader) At(i int) Member {
	record := r.recordAt(r.listed[i].record)
	m := record.member()
	m.Path, m.IsDir = strings.CutSuffix(r.listed[i].path, "/")
	m.ModTime, m.HeaderOffset, m.reader = record.modTime(), m.HeaderOffset+r.shift, r
	return m
}

// All yields the files and folders in path order. A hand-made archive may have
// paths such as "../a", which [Reader.Open] hides and this does not.
func (r *Reader) All() iter.Seq[Member] {
	return func(yield func(Member) bool) {
		for i := 0; i < r.Len() && yield(r.At(i)); i++ {
		}
	}
}

// Files lists the members in path order, as input for a writer.
func (r *Reader) Files() []formats.File {
	files := make([]formats.File, r.Len())
	for i := range files {
		files[i] = r.At(i).File()
	}
	return files
}

// Lookup finds the file at path.
func (r *Reader) Lookup(path string) (Member, bool) {
	if i, found := r.paths().Find(path); found && !strings.HasSuffix(path, "/") {
		return r.At(i), true
	}
	return Member{}, false
}

// Open implements [fs.FS].
func (r *Reader) Open(name string) (fs.File, error) {
	if m, found := r.Lookup(name); found && treefs.ValidPath(name) {
		return m.open()
	}
	return r.paths().OpenDir(name, time.Time{}, func(i int) treefs.Info {
		m := r.At(i)
		if m.IsDir { // the folder's own entry
			return treefs.DirInfo(".", time.Time{})
		}
		return treefs.FileInfo(m.Path, m.Size, m.ModTime)
	})
}

// ReadFile implements [fs.ReadFileFS].
func (r *Reader) ReadFile(name string) ([]byte, error) {
	if m, found := r.Lookup(name); found && treefs.ValidPath(name) {
		return m.ReadAll(nil)
	}
	// The wrapper hides this method, so fs.ReadFile calls Open and gives its error.
	return fs.ReadFile(struct{ fs.FS }{r}, name)
}

var errRepeated = formats.Corruptf("the name is repeated, and hides the earlier member")

// Verify decodes every file and checks its CRC. All that is damaged, repeated
// or cannot be read is returned together as [formats.Problems].
func (r *Reader) Verify(ctx context.Context, work formats.Work) error {
	problems := make(formats.Problems, r.Len())
	err := parallel.For(ctx, work.Threads, r.Len(), func(i int) (err error) {
		if m := r.At(i); !m.IsDir {
			err = content.Copy(ctx, io.Discard, m, work.Progress)
		}
		if errors.Is(err, formats.ErrCorrupt) || errors.Is(err, errors.ErrUnsupported) {
			problems[i], err = err, nil
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, path := range r.repeated {
		problems = append(problems, &fs.PathError{Op: "verify", Path: path, Err: errRepeated})
	}
	return slices.DeleteFunc(problems, func(err error) bool { return err == nil }).Err()
}
