// Package fetch reads the files of a published release, from a folder or a web
// server. It checks sizes, and leaves the proof of the bytes to its caller.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

var (
	// ErrUnavailable marks a host that cannot be reached, or lacks some of a release.
	ErrUnavailable = errors.New("the host cannot be reached, or is not whole yet")
	// ErrMismatch marks a file that is not the one that was listed. It wraps [ErrUnavailable].
	ErrMismatch = Unavailable(errors.New("not the file that the release lists; if the site is being uploaded or a cache is stale, try again later"))
)

// Unavailable returns an error with the same message that also wraps [ErrUnavailable].
func Unavailable(err error) error { return unavailable{err} }

type unavailable struct{ error }

func (u unavailable) Unwrap() []error { return []error{u.error, ErrUnavailable} }

// A Host holds files under names with "/" between their parts. Its errors say
// where they arose, and wrap [io/fs.ErrNotExist] for a file that is not there.
type Host interface {
	// Read returns the newest bytes of a file that has at most limit of them.
	Read(ctx context.Context, name string, limit int64) ([]byte, error)
	// Copy writes the spans of a file to the same offsets of out. It may write
	// other parts of the file too.
	Copy(ctx context.Context, out io.WriterAt, request Request) error
	// Locate returns the path or URL of a file, for messages.
	Locate(name string) string
}

// A Request asks for parts of a file.
type Request struct {
	Name string
	Size int64
	// Spans are in order, and apart.
	Spans []Span
	// Uncached asks caches on the way to fetch the file again.
	Uncached bool
	// Progress, if set, is told of each batch of bytes that arrives, concurrently.
	Progress func(bytes int64)
}

// A Folder is the [Host] at a path.
type Folder string

// Locate implements [Host].
func (f Folder) Locate(name string) string { return filepath.Join(string(f), name) }

// Read implements [Host].
func (f Folder) Read(_ context.Context, name string, limit int64) ([]byte, error) {
	file, err := os.Open(f.Locate(name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := readUpTo(file, limit)
	if errors.Is(err, formats.ErrTooLarge) {
		err = fmt.Errorf("%s: %w", file.Name(), err)
	}
	return data, err
}

func readUpTo(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%w: the limit is %d bytes", formats.ErrTooLarge, limit)
	}
	return data, err
}

// Copy implements [Host].
func (f Folder) Copy(ctx context.Context, out io.WriterAt, request Request) error {
	if len(request.Spans) == 0 {
		return nil
	}
	file, err := gamedir.Open(f.Locate(request.Name))
	if err != nil {
		return Unavailable(err)
	}
	defer file.Close()
	if file.Size() != request.Size {
		return fmt.Errorf("%s: %w", file.Path, sizeMismatch(file.Size()))
	}
	for _, span := range request.Spans {
		to := &sink{ctx, out, span.Start, request.Progress, nil}
		if err := content.Copy(ctx, to, content.NewSection(file, span.Start, span.Size()), nil); err != nil {
			return err
		}
	}
	return nil
}

func sizeMismatch(size int64) error {
	return fmt.Errorf("it has %d bytes, and is %w", size, ErrMismatch)
}

// A sink writes from an offset on. It keeps its own error, since a full disk is
// no reason to ask a server again.
type sink struct {
	ctx      context.Context
	out      io.WriterAt
	offset   int64
	progress func(bytes int64)
	err      error
}

func (s *sink) Write(b []byte) (int, error) {
	if s.err = s.ctx.Err(); s.err == nil {
		_, s.err = s.out.WriteAt(b, s.offset)
	}
	if s.err != nil {
		return 0, s.err
	}
	if s.offset += int64(len(b)); s.progress != nil {
		s.progress(int64(len(b)))
	}
	return len(b), nil
}
