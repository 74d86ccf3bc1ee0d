// Package formats holds what the archive formats share: the files that a
// writer takes, the output that it fills, and the errors of both directions.
package formats

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rules-pak/rules_pak/internal/disk"
)

var (
	// ErrCorrupt marks every error that is caused by an archive's bytes, as
	// opposed to a failure to read them.
	ErrCorrupt = errors.New("damaged archive")

	// ErrTooLarge marks a refusal to go past one of a format's limits.
	ErrTooLarge = errors.New("too large")

	// ErrStrictName marks a name that a writer refuses unless it is told to
	// force names.
	ErrStrictName = errors.New("bad name")

	// ErrSizeChanged marks a source that does not hold [File.Size] bytes.
	ErrSizeChanged = errors.New("changed size while it was being packed")

	// ErrRewritten marks a file on disk that was saved again at the same size,
	// so that the bytes that were read may be of two versions.
	ErrRewritten = disk.ErrRewritten
)

// MaxDepth limits the folders within folders of any archive, for writers and
// readers alike. Without it, a path could cost the square of its length.
const MaxDepth = 256

// Corruptf is [fmt.Errorf] for an error that wraps [ErrCorrupt].
func Corruptf(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrCorrupt, fmt.Errorf(format, args...))
}

// A File is a path in an archive and the way to its bytes. Writers take a list
// of them and readers can give one, so any archive can feed any writer.
type File struct {
	Path    string // with "/" between its parts
	Size    int64
	ModTime time.Time
	IsDir   bool   // a folder to store even if it is empty, where the format can
	Source  Source // a folder needs none
}

// Origin names the file in messages: by its source, if it has one.
func (f File) Origin() string {
	if f.Source == nil {
		return f.Path
	}
	return f.Source.String()
}

// Check says why no writer can take the file, whatever its path.
func (f File) Check() error {
	switch {
	case f.IsDir:
		return nil
	case f.Source == nil:
		return fmt.Errorf("the file %.200q has no Source; make it with FromBytes or FromDisk, or set IsDir", f.Path)
	case f.Size < 0:
		return fmt.Errorf("the file %.200q has the Size %d; give the number of its bytes", f.Path, f.Size)
	}
	return nil
}

// A Source supplies a file's bytes. A writer may open it more than once, and
// opens different sources from different goroutines.
type Source interface {
	Open() (io.ReadCloser, error)
	// String tells a person where the bytes come from.
	String() string
}

// An Output receives an archive. [*os.File] and [*Buffer] are outputs.
// Writers call WriteAt concurrently, and read back what they wrote.
type Output interface {
	io.ReaderAt
	io.WriterAt
	Truncate(size int64) error
}

// Work tunes how a long job runs. It never changes the result.
type Work struct {
	// Threads is the number of goroutines to use; 0 means one for each CPU.
	Threads int
	// Progress, if set, is told of each batch of content bytes that is done.
	// It is called concurrently.
	Progress func(bytes int64)
}

// Report tells Progress, if there is one, that more bytes are done.
func (w Work) Report(bytes int64) {
	if w.Progress != nil {
		w.Progress(bytes)
	}
}

// TotalSize adds up the sizes of files.
func TotalSize(files []File) int64 {
	var total int64
	for i := range files {
		total += files[i].Size
	}
	return total
}
