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

// joined is the contents of an archive's files, end to end. A compressed file
// cannot be read from its middle, so each is decoded into a scratch file when it
// is first needed.
type joined struct {
	ctx    context.Context
	files  []formats.File
	starts []int64 // of each file, and then the end

	scratch    Scratch
	scratchEnd int64
	decodedAt  map[int]int64
}

// join uses scratch from the offset free on.
func join(ctx context.Context, files []formats.File, scratch Scratch, free int64) *joined {
	j := &joined{ctx, files, make([]int64, len(files)+1), scratch, free, map[int]int64{}}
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
		at, decoded := j.decodedAt[i]
		if !decoded {
			at = j.scratchEnd
			if err := content.Copy(j.ctx, io.NewOffsetWriter(j.scratch, at), j.files[i].Source, nil); err != nil {
				return err
			}
			j.decodedAt[i], j.scratchEnd = at, at+j.files[i].Size
		}
		n := min(int64(len(b)), j.starts[i+1]-offset)
		if _, err := io.ReadFull(io.NewSectionReader(j.scratch, at+offset-j.starts[i], n), b[:n]); err != nil {
			return err
		}
		b, offset = b[n:], offset+n
	}
	return nil
}
