// Package chunk cuts a list of files into jobs of similar size: runs of whole
// small files, and pieces of large ones. Threads read chunks side by side, and
// every source is read from start to end, so it need not be able to seek.
package chunk

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

const (
	// A run ends at either limit: large enough to make one write worth its
	// system call, small enough to stay in a core's cache.
	runBytes = 256 << 10
	runFiles = 128
)

// CopySize keeps a piece in a core's cache between its read and its write.
const CopySize = 512 << 10

// Threads limits a wish for threads, each of which holds a chunk. More of them
// than cores can hide a slow disk. Past the upper limit they would only wait, as
// a file takes one write at a time.
func Threads(wish int) int {
	const few, most = 8, 16
	return min(parallel.Threads(wish), max(runtime.GOMAXPROCS(0), few), most)
}

// A List gives files by their number.
type List func(i int) formats.File

// A Job is one chunk of the work: a run of whole files, or one piece of a large file.
type Job struct {
	First, End int   // the numbers of its first file, and of the one after its last
	Start      int64 // where the chunk starts if all files are laid end to end
	Offset     int64 // where a piece starts in its file
	Size       int

	list   List
	stream *stream // nil for a run
}

// IsPiece tells a piece of a large file from a run of whole ones.
func (c *Job) IsPiece() bool { return c.stream != nil }

// IsLastPiece reports whether a piece ends its file.
func (c *Job) IsLastPiece() bool { return c.Offset+int64(c.Size) == c.stream.file.Size }

// A Plan is the chunks of a list of files, in order.
type Plan []Job

// NewPlan cuts the files from first up to end into chunks. A file over pieceSize
// is cut into pieces of exactly that size, but for the last. The caller must
// close the plan.
func NewPlan(list List, first, end, pieceSize int) Plan {
	var plan Plan
	var start int64
	for first < end {
		next, file := first+1, list(first)
		size := file.Size
		if size > int64(pieceSize) {
			shared := &stream{file: file}
			shared.advanced.L = &shared.mu
			for offset := int64(0); offset < size; offset += int64(pieceSize) {
				plan = append(plan, Job{first, next, start + offset, offset, int(min(size-offset, int64(pieceSize))), list, shared})
			}
		} else {
			for ; next < min(end, first+runFiles) && size < runBytes; next++ {
				more := list(next).Size
				if more > int64(pieceSize)-size {
					break
				}
				size += more
			}
			plan = append(plan, Job{First: first, End: next, Start: start, Size: int(size), list: list})
		}
		first, start = next, start+size
	}
	return plan
}

// Close releases the files that an abandoned plan left open.
func (p Plan) Close() {
	for i := range p {
		if p[i].IsPiece() {
			p[i].stream.close()
		}
	}
}

// Read returns the chunk's bytes, in buf if that is large enough. It fails if
// a source does not have its declared size.
//
// A piece waits for the piece before it, so whoever starts on chunks in order
// must Read each one that it starts. If inTurn is not nil, it sees the pieces
// of a file one at a time and in order.
func (c *Job) Read(buf []byte, inTurn func(piece []byte)) ([]byte, error) {
	// One spare byte lets the read that ends a file also find out if it grew.
	buf = slices.Grow(buf[:0], c.Size+1)[:c.Size]
	if c.IsPiece() {
		return buf, c.stream.read(c, buf, inTurn)
	}
	rest := buf
	for i := c.First; i < c.End; i++ {
		file := c.list(i)
		if err := ReadFile(&file, rest[:file.Size]); err != nil {
			return buf, err
		}
		rest = rest[file.Size:]
	}
	return buf, nil
}

// ReadFile fills buf with the whole of file. Buf needs a byte of spare capacity.
func ReadFile(file *formats.File, buf []byte) error {
	reader, err := file.Source.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	return readExactly(reader, file, buf, true)
}

// readExactly reads len(buf) bytes. With atEnd it also expects the end of the file
// there, and uses a byte of buf's spare capacity to find out.
func readExactly(reader io.Reader, file *formats.File, buf []byte, atEnd bool) error {
	want := len(buf)
	if atEnd {
		buf = buf[:want+1]
	}
	got, err := content.Fill(reader, buf)
	if err == nil && len(got) != want {
		return fmt.Errorf("%q %w; stop whatever writes to it and try again", file.Origin(), formats.ErrSizeChanged)
	}
	return err
}

// A stream hands one open file from piece to piece.
type stream struct {
	file     formats.File
	mu       sync.Mutex
	advanced sync.Cond
	reader   io.ReadCloser
	offset   int64
	err      error
}

func (s *stream) read(piece *Job, buf []byte, inTurn func([]byte)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.offset != piece.Offset && s.err == nil {
		s.advanced.Wait()
	}
	defer s.advanced.Broadcast()
	if s.offset == 0 && s.err == nil {
		s.reader, s.err = s.file.Source.Open()
		if s.err != nil {
			s.reader = nil
		}
	}
	if s.err == nil {
		s.err = readExactly(s.reader, &s.file, buf, piece.IsLastPiece())
	}
	if s.err != nil {
		return s.err
	}
	if piece.IsLastPiece() {
		s.close()
	}
	if inTurn != nil {
		inTurn(buf)
	}
	s.offset += int64(len(buf))
	return nil
}

func (s *stream) close() {
	if s.reader != nil {
		_ = s.reader.Close() // only read from
		s.reader = nil
	}
}
