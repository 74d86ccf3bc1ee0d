package delta

import (
	"context"
	"errors"
	"io"
	"sort"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// A stream is entries end to end, as the differ reads them. There may be holes between them.
type stream struct {
	parts  []part
	size   int64
	opened []io.Closer
}

type part struct {
	start  int64
	entry  *archive.Entry
	file   io.ReaderAt // has the entry's bytes at offset
	offset int64
}

func (s *stream) add(entry *archive.Entry) {
	s.parts = append(s.parts, part{start: s.size, entry: entry})
	s.size += entry.Size
}

// needsScratch is false for an entry that is read where it lies. A compressed one
// cannot be read from its middle, and small ones would take too many descriptors.
func needsScratch(entry *archive.Entry) bool {
	const large = 4 << 20
	return entry.StoredSize != entry.Size || entry.Size < large || entry.Codec != "" && entry.Codec != "stored"
}

// open makes the entries readable, with scratch from the offset free on.
func (s *stream) open(ctx context.Context, scratch Scratch, free int64, threads int) error {
	var decoded []*part
	for i := range s.parts {
		p := &s.parts[i]
		if needsScratch(p.entry) {
			p.file, p.offset, decoded = scratch, free, append(decoded, p)
			free += p.entry.Size
			continue
		}
		reader, err := p.entry.Source.Open()
		if err != nil {
			return err
		}
		s.opened = append(s.opened, reader)
		if p.file, _ = reader.(io.ReaderAt); p.file == nil {
			return formats.Corruptf("%s cannot be read where it lies", p.entry.Origin())
		}
	}
	return parallel.For(ctx, threads, len(decoded), func(i int) error {
		return content.Copy(ctx, io.NewOffsetWriter(scratch, decoded[i].offset), decoded[i].entry.Source, nil)
	})
}

// partAt returns the number of the first part that ends after offset.
func (s *stream) partAt(offset int64) int {
	return sort.Search(len(s.parts), func(i int) bool { return s.parts[i].start+s.parts[i].entry.Size > offset })
}

func (s *stream) ReadAt(b []byte, offset int64) (n int, err error) {
	for i := s.partAt(offset); n < len(b); i++ {
		if i == len(s.parts) || s.parts[i].start > offset+int64(n) {
			return n, formats.Corruptf("the delta copies from an entry that it does not name")
		}
		p := &s.parts[i]
		skip := offset + int64(n) - p.start
		want := int(min(int64(len(b)-n), p.entry.Size-skip))
		if got, err := p.file.ReadAt(b[n:n+want], p.offset+skip); got < want {
			return n + got, err
		}
		n += want
	}
	return n, nil
}

func (s *stream) close() (err error) {
	for _, reader := range s.opened {
		err = errors.Join(err, reader.Close())
	}
	return err
}
