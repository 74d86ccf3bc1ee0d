package content

import (
	"bytes"
	"io"
)

// A Section is the [Source] of a stretch of an open file. Its readers are also an [io.ReaderAt].
type Section struct{ *io.SectionReader }

// NewSection returns the size bytes of file that start at offset.
func NewSection(file io.ReaderAt, offset, size int64) Section {
	return Section{io.NewSectionReader(file, offset, size)}
}

// Bytes returns data as a source.
func Bytes(data []byte) Section { return NewSection(bytes.NewReader(data), 0, int64(len(data))) }

// Open implements [Source].
func (s Section) Open() (io.ReadCloser, error) { return NewSection(s.Outer()), nil }

// Close leaves the file open.
func (Section) Close() error { return nil }

func (Section) String() string { return "a temporary file" }
