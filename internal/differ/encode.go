package differ

import (
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/unpack"
)

// Encode writes the bytes of a stream from known up to size. It tells copied, in
// order, of each span that the decoder will read. The result does not depend on threads.
func Encode(ctx context.Context, out io.Writer, stream io.ReaderAt, known, size int64, threads int, copied func(Span)) error {
	const mostThreads = 8 // each takes about 80 MiB
	blocks, threads := int((size-known+blockSize-1)/blockSize), min(parallel.Threads(threads), mostThreads)
	if blocks == 0 {
		return nil
	}
	spacing, level := effort(known, size-known)
	index, err := newIndex(ctx, stream, known+int64(blocks-1)*blockSize, spacing, threads)
	if err != nil {
		return err
	}
	// Results wait in order, and so must be small. The large buffers go from block to block.
	buffers := sync.Pool{New: func() any { return &buffer{old: pages{stream: stream, size: size}} }}
	type result struct {
		encoded sections
		matches []match
	}
	return parallel.Ordered(ctx, threads, blocks, func(i int, r *result) error {
		buf := buffers.Get().(*buffer)
		defer buffers.Put(buf)
		offset := known + int64(i)*blockSize
		n := int(min(blockSize, size-offset))
		buf.data = slices.Grow(buf.data[:0], n)[:n]
		if err := unpack.ReadFull(stream, buf.data, offset); err != nil {
			return err
		}
		m := matcher{index: index, old: &buf.old, data: buf.data, offset: offset, matches: append(r.matches[:0], match{shift: offset - known})}
		m.run()
		m.describe(&buf.sections)
		r.matches = m.matches
		// With few blocks, the threads that are left share the sections, the longest first.
		err := parallel.For(ctx, max(threads/blocks, 1), sectionCount, func(i int) error {
			i = sectionCount - 1 - i
			r.encoded[i] = appendSection(r.encoded[i][:0], buf.sections[i], level)
			return nil
		})
		return cmp.Or(buf.old.err, err)
	}, func(_ int, r *result) error {
		for _, c := range r.matches[1:] {
			copied(Span{int64(c.start) + c.shift, int64(c.end) + c.shift})
		}
		_, err := out.Write(slices.Concat(r.encoded[:]...))
		return err
	})
}

type buffer struct {
	old      pages
	data     []byte
	sections sections
}

// effort spends more time on each byte of a small change than of a large one.
func effort(known, fresh int64) (spacing int64, level zstd.EncoderLevel) {
	switch {
	case known == 0:
		// Only long, far repeats are to be found, and the compressor finds the others.
		return 128, zstd.SpeedBetterCompression
	case fresh <= 4<<20:
		return 4, zstd.SpeedUltraCompression
	case fresh <= 1<<30:
		return 8, zstd.SpeedBestCompression
	}
	return 8, zstd.SpeedBetterCompression
}

// describe turns the matches into steps. The last takes the literals that are left.
func (m *matcher) describe(s *sections) {
	for i := range s {
		s[i] = s[i][:0]
	}
	var before match
	gap := 0
	for _, c := range append(slices.Clip(m.matches[1:]), match{len(m.data), len(m.data), m.last().shift}) {
		if before.end == len(m.data) {
			break
		}
		s[literalCounts] = binary.AppendUvarint(s[literalCounts], uint64(c.start-before.end))
		s[copyCounts] = binary.AppendUvarint(s[copyCounts], uint64(c.end-c.start))
		s[jumps] = binary.AppendVarint(s[jumps], c.shift-before.shift)
		s[literals] = append(s[literals], m.data[before.end:c.start]...)
		for at, carry := c.start, 0; at < c.end; at++ {
			if carry == 0 {
				equal := m.old.equalAfter(int64(at)+c.shift, m.data[at:c.end])
				if at, gap = at+equal, gap+equal; at == c.end {
					break
				}
			}
			old := m.old.from(int64(at)+c.shift, 1)[0]
			correction := m.data[at] - old - byte(carry)
			if _, carry = correct(old, correction, carry); correction == 0 {
				gap++
			} else {
				s[gaps], s[corrections], gap = binary.AppendUvarint(s[gaps], uint64(gap)), append(s[corrections], correction), 0
			}
		}
		before = c
	}
}

// Encoders are large and slow to make, so they are kept, by level.
var encoders [zstd.SpeedUltraCompression + 1]sync.Pool

// appendSection appends a number, and then that many bytes if it is halved. If
// it is odd, they are compressed.
func appendSection(out, section []byte, level zstd.EncoderLevel) []byte {
	// Setting up a strong encoder takes milliseconds, and would save a short section a few bytes.
	// The strongest is too slow for a long one, but gains most on the steps and corrections of a program.
	const incompressible, short, long = 24, 2 << 10, 512 << 10
	stored, isCompressed := section, 0
	if len(section) > incompressible {
		if len(section) < short {
			level = zstd.SpeedDefault
		} else if len(section) < long && level == zstd.SpeedBestCompression {
			level = zstd.SpeedUltraCompression
		}
		encoder, _ := encoders[level].Get().(*zstd.Encoder)
		if encoder == nil {
			// Only an option that is out of range can fail.
			encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false),
				zstd.WithAllLitEntropyCompression(true), zstd.WithLowerEncoderMem(true), zstd.WithWindowSize(blockSize))
		}
		defer encoders[level].Put(encoder)
		if compressed := encoder.EncodeAll(section, nil); len(compressed) < len(section) {
			stored, isCompressed = compressed, 1
		}
	}
	return append(binary.AppendUvarint(out, uint64(2*len(stored)+isCompressed)), stored...)
}
