package delta

import (
	"context"
	"io"
	"sort"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
)

// A Scratch is an empty file that holds what memory should not.
type Scratch interface {
	io.ReaderAt
	io.WriterAt
}

// A section is the source of a file that can be read at any offset.
type section struct{ *io.SectionReader }

func (section) String() string { return "a file of the delta" }

func (s section) Open() (io.ReadCloser, error) {
	return section{io.NewSectionReader(s, 0, s.Size())}, nil
}

func (section) Close() error { return nil }

// Verbatim returns the bytes of an archive as its only file, for a delta that
// gives them back with no compressor. [Apply] leaves them at the start of scratch.
func Verbatim(archive io.ReaderAt, size int64, sum Sum) Contents {
	return Contents{[]formats.File{{Size: size, Source: section{io.NewSectionReader(archive, 0, size)}}}, []Sum{sum}}
}

// joined is the contents of an archive's files, end to end. A compressed file
// cannot be read from its middle, so each is decoded into a scratch file when it
// is first needed.
type joined struct {
	ctx    context.Context
	files  []formats.File
	starts []int64 // of each file, and then the end

	scratch    Scratch
	scratchEnd int64
	opened     map[int]seekable
}

type seekable interface {
	io.ReaderAt
	io.Closer
}

// join uses scratch from the offset free on.
func join(ctx context.Context, files []formats.File, scratch Scratch, free int64) *joined {
	j := &joined{ctx, files, make([]int64, len(files)+1), scratch, free, map[int]seekable{}}
	for i := range files {
		j.starts[i+1] = j.starts[i] + files[i].Size
	}
	return j
}

func (j *joined) size() int64 { return j.starts[len(j.files)] }

// read fills b with the bytes from offset on, which must exist.
func (j *joined) read(b []byte, offset int64) error {
	for len(b) > 0 {
		i := sort.Search(len(j.files), func(i int) bool { return j.starts[i+1] > offset })
		file, err := j.open(i)
		if err != nil {
			return err
		}
		n := min(int64(len(b)), j.starts[i+1]-offset)
		if _, err := io.ReadFull(io.NewSectionReader(file, offset-j.starts[i], n), b[:n]); err != nil {
			return err
		}
		b, offset = b[n:], offset+n
	}
	return nil
}

func (j *joined) open(i int) (seekable, error) {
	if file := j.opened[i]; file != nil {
		return file, nil
	}
	reader, err := j.files[i].Source.Open()
	if err != nil {
		return nil, err
	}
	file, isStored := reader.(seekable)
	if !isStored {
		_ = reader.Close() // nothing was read
		file = section{io.NewSectionReader(j.scratch, j.scratchEnd, j.files[i].Size)}
		err = content.Copy(j.ctx, io.NewOffsetWriter(j.scratch, j.scratchEnd), j.files[i].Source, nil)
		j.scratchEnd += j.files[i].Size
	}
	j.opened[i] = file
	return file, err
}

func (j *joined) close() {
	for _, file := range j.opened {
		_ = file.Close() // only read from
	}
}
