package pipeline

import (
	"fmt"
	"io"
	"reflect"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/unpack"
)

// A Linker finds the payloads of files that come from an archive of its format.
type Linker interface {
	// Describe returns a file's payload, but for its Offset, if it can be copied.
	Describe(file *formats.File) (Payload, bool)
	// Locate returns the bytes of a payload that can be copied.
	Locate(file *formats.File) (*io.SectionReader, error)
}

// SourceAs finds a T in source, or in what [formats.WithOrigin] has wrapped.
func SourceAs[T any](source formats.Source) (T, bool) {
	for {
		found, ok := source.(T)
		wrapper, wraps := source.(interface{ Unwrap() formats.Source })
		if ok || !wraps {
			return found, ok
		}
		source = wrapper.Unwrap()
	}
}

func (w *writer) findLinked() {
	if w.Linker == nil {
		return
	}
	for i, file := range w.files {
		if payload, ok := w.Linker.Describe(file.File); ok {
			w.payloads[i], w.linked[i] = payload, true
		}
	}
}

// encodedOrPlain returns file i, or its payload if that is linked.
func (w *writer) encodedOrPlain(i int) formats.File {
	if w.linked[i] {
		return formats.File{Size: w.payloads[i].StoredSize, Source: encodedSource{w.Linker, w.files[i].File}}
	}
	return *w.files[i].File
}

// An encodedSource gives a payload as it is stored.
type encodedSource struct {
	linker Linker
	file   *formats.File
}

func (s encodedSource) String() string { return s.file.Origin() }

func (s encodedSource) Open() (io.ReadCloser, error) {
	stored, err := s.linker.Locate(s.file)
	return io.NopCloser(stored), err
}

// A span gathers linked payloads that lie in their archive just as they will in
// a buffer, to read them at once. In a rebuild, nearly all do.
type span struct {
	buf        []byte
	first      *formats.File
	from       io.ReaderAt
	offset     int64
	start, end int // in buf
}

// add has stored, the payload of file, read to buf[at:] by the next flush.
func (s *span) add(file *formats.File, stored *io.SectionReader, at int) error {
	from, offset, size := stored.Outer()
	// Only pointers are sure to be comparable.
	if reflect.TypeOf(from).Kind() != reflect.Pointer || from != s.from || offset-s.offset != int64(at-s.start) {
		if err := s.flush(); err != nil {
			return err
		}
		s.first, s.from, s.offset, s.start = file, from, offset, at
	}
	s.end = at + int(size)
	return nil
}

func (s *span) flush() error {
	from, b := s.from, s.buf[s.start:s.end]
	if s.from = nil; from == nil {
		return nil
	}
	if err := unpack.ReadFull(from, b, s.offset); err != nil {
		return fmt.Errorf("copying %q: %w", s.first.Origin(), err)
	}
	return nil
}
