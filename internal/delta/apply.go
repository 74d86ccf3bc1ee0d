package delta

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/codec"
)

// A Result is the files that a delta makes.
type Result struct {
	Files []formats.File
	// Old has for each file the number of the old one with its bytes, or -1.
	Old []int32
	// Level is that at which the publisher compressed them.
	Level int
}

// Apply makes the new files from the old. They must add up to size bytes, and
// stay readable as long as the old ones and scratch do. A delta that is malformed
// or does not fit gives an error that wraps [formats.ErrCorrupt].
//
// It proves the paths and the fresh bytes by SHA-256. That the old files are those
// which the delta was made for is the caller's to prove.
func Apply(ctx context.Context, delta *io.SectionReader, old []formats.File, size int64, scratch Scratch) (*Result, error) {
	if size > maxResult(old, delta.Size()) {
		return nil, formats.Corruptf("a delta of %d bytes may not make %d", delta.Size(), size)
	}
	var head [len(magic) + 1]byte
	if _, err := io.ReadFull(delta, head[:]); err != nil || string(head[:len(magic)]) != magic || head[len(magic)] > codec.MaxLevel {
		return nil, formats.Corruptf("this is not a delta of a known version")
	}
	body, err := zstd.NewReader(delta, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(windowSize), zstd.WithDecoderMaxMemory(windowSize))
	if err != nil {
		return nil, err
	}
	defer body.Close()
	p := &parser{in: bufio.NewReaderSize(body, 64<<10), old: old, scratch: scratch, room: size}
	p.Level = int(head[len(magic)])
	for p.record() {
	}
	if p.room != 0 {
		p.fail("the files are %d bytes short", p.room)
	}
	if p.err != nil {
		return nil, p.err
	}
	fresh := sha256.New()
	if err := p.steps(ctx, fresh); err != nil {
		return nil, err
	}
	var sum Sum
	if p.read(sum[:]); sum != seal(fresh, p.Files) {
		p.fail("what it makes has another SHA-256")
	}
	return &p.Result, p.err
}

// A parser keeps its first error, and reads zeros from then on.
type parser struct {
	Result
	in      *bufio.Reader
	err     error
	old     []formats.File
	scratch Scratch

	room, freshSize         int64
	keptEnd, named, pathLen int
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = formats.Corruptf("the delta does not fit: %w", fmt.Errorf(format, args...))
	}
}

func (p *parser) number(limit uint64) uint64 {
	n, err := binary.ReadUvarint(p.in)
	if err != nil {
		p.fail("%w", err)
	} else if n > limit {
		p.fail("%d is over the limit of %d", n, limit)
	}
	if p.err != nil {
		return 0
	}
	return n
}

func (p *parser) upTo(limit int) int { return int(p.number(uint64(limit))) }

func (p *parser) read(b []byte) {
	if _, err := io.ReadFull(p.in, b); err != nil {
		p.fail("%w", err)
	}
}

func (p *parser) add(file formats.File, old int) {
	if p.room -= file.Size; p.room < 0 {
		p.fail("the files are larger than listed")
	}
	p.Files, p.Old = append(p.Files, file), append(p.Old, int32(old))
}

// record reads one, and reports whether another follows.
func (p *parser) record() bool {
	kind := p.upTo(recordFresh)
	if kind == recordEnd {
		return false
	}
	file, old := formats.File{ModTime: timeOf(p.number(1<<64 - 1))}, -1
	switch kind {
	case recordKeep:
		p.keep(file)
		return p.err == nil
	case recordFolder:
		file.IsDir = p.number(0) == 0
	case recordTwin:
		var twin formats.File
		if n := p.upTo(len(p.old) + len(p.Files)); n < len(p.old) {
			twin, old = p.old[n], n
		} else if n -= len(p.old); n < len(p.Files) {
			twin, old = p.Files[n], int(p.Old[n])
		}
		if file.Size, file.Source = twin.Size, twin.Source; twin.IsDir || twin.Source == nil {
			p.fail("an entry is the twin of no file")
		}
	default:
		file.Size = int64(p.number(uint64(p.room)))
		file.Source = section{io.NewSectionReader(p.scratch, p.freshSize, file.Size)}
		p.freshSize += file.Size
	}
	path := make([]byte, p.upTo(maxPathBytes-p.pathLen))
	p.read(path)
	if p.named, p.pathLen = p.named+1, p.pathLen+len(path); p.named > maxNamed {
		p.fail("it names over %d entries", maxNamed)
	}
	file.Path = string(path)
	p.add(file, old)
	return p.err == nil
}

func (p *parser) keep(timed formats.File) {
	start := p.upTo(len(p.old))
	end := start + p.upTo(len(p.old)-start)
	if start < p.keptEnd || end == start {
		p.fail("the kept entries are out of order")
		return
	}
	for i, file := range p.old[start:end] {
		if !timed.ModTime.IsZero() {
			file.ModTime = timed.ModTime
		}
		p.add(file, start+i)
	}
	p.keptEnd = end
}

// steps writes the contents of the fresh files to the start of the scratch file.
func (p *parser) steps(ctx context.Context, hash io.Writer) error {
	old := join(ctx, p.old, p.scratch, p.freshSize)
	defer old.close()
	out := bufio.NewWriterSize(io.MultiWriter(io.NewOffsetWriter(p.scratch, 0), hash), 256<<10)
	buf := make([]byte, 256<<10)
	var from int64
	for left, count := p.freshSize, int64(0); left > 0; count++ {
		fresh := int64(p.number(uint64(left)))
		copied := int64(p.number(uint64(left - fresh)))
		jump, err := binary.ReadVarint(p.in)
		if err != nil || jump < -from || jump > old.size()-from-copied {
			p.fail("a copy lies outside the old files")
		}
		// Tiny steps would let a small delta cost much time.
		if left -= fresh + copied; count > (p.freshSize-left)/hashWindow*2 || fresh+copied == 0 {
			p.fail("its steps are too short")
		}
		for from += jump; fresh+copied > 0 && p.err == nil; {
			b := buf
			if fresh > 0 {
				b = b[:min(fresh, int64(len(b)))]
				p.read(b)
				fresh -= int64(len(b))
			} else {
				b = b[:min(copied, int64(len(b)))]
				p.err = old.read(b, from)
				copied, from = copied-int64(len(b)), from+int64(len(b))
			}
			if _, err := out.Write(b); err != nil {
				return err
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		if p.err != nil {
			return p.err
		}
	}
	return out.Flush()
}
