package differ

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/unpack"
)

// Decode reads what [Encode] wrote, and writes the bytes of the stream from known
// up to size to out. It reads them back from stream, which starts with the known
// bytes. If in is malformed, the error wraps [formats.ErrCorrupt].
func Decode(ctx context.Context, out io.Writer, in io.Reader, stream io.ReaderAt, known, size int64) error {
	inflater, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(blockSize))
	if err != nil {
		return err
	}
	defer inflater.Close()
	d := &decoder{in: bufio.NewReader(in), inflater: inflater, stream: stream}
	block := make([]byte, min(blockSize, size-known))
	for offset := known; offset < size; offset += blockSize {
		block = block[:min(blockSize, size-offset)]
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := d.readSections(len(block)); err != nil {
			return err
		}
		if err := d.fill(block, offset); err != nil {
			return err
		}
		if _, err := out.Write(block); err != nil {
			return err
		}
	}
	return nil
}

type decoder struct {
	in       *bufio.Reader
	inflater *zstd.Decoder
	stream   io.ReaderAt
	stored   []byte
	sections sections
}

var errMalformed = formats.Corruptf("the delta's steps do not add up")

func (d *decoder) readSections(blockSize int) error {
	const slack = 2 * binary.MaxVarintLen64 // for the one step of a tiny block
	for i := range d.sections {
		head, err := binary.ReadUvarint(d.in)
		if err != nil || head/2 > uint64(blockSize+slack) {
			return errMalformed
		}
		d.stored = slices.Grow(d.stored[:0], int(head/2))[:head/2]
		if _, err = io.ReadFull(d.in, d.stored); err == nil && head%2 == 1 {
			d.sections[i], err = d.inflater.DecodeAll(d.stored, d.sections[i][:0])
		} else {
			d.sections[i] = append(d.sections[i][:0], d.stored...)
		}
		if err != nil {
			return formats.Corruptf("a section of the delta: %w", err)
		}
	}
	return nil
}

// fill makes the block that starts at offset.
func (d *decoder) fill(block []byte, offset int64) error {
	s := d.sections
	// take returns -1 for a number that is missing or larger than limit.
	take := func(section, limit int) int {
		n, width := binary.Uvarint(s[section])
		if width <= 0 || n > uint64(limit) {
			return -1
		}
		s[section] = s[section][width:]
		return int(n)
	}
	var shift int64
	// With no further correction, the gap reaches past the end of the block.
	nextGap := func() int {
		if n := take(gaps, len(block)-1); n >= 0 {
			return n
		}
		return 2 * len(block)
	}
	gap := nextGap()
	for at, steps := 0, 0; at < len(block); steps++ {
		count := take(literalCounts, min(len(block)-at, len(s[literals])))
		if count < 0 || steps > len(block)/bytesPerStep {
			return errMalformed
		}
		at, s[literals] = at+copy(block[at:], s[literals][:count]), s[literals][count:]

		count = take(copyCounts, len(block)-at)
		jump, width := binary.Varint(s[jumps])
		shift += jump
		from := int64(at) + shift
		if count < 0 || width <= 0 || count > 0 && (from < 0 || from > offset-int64(count)) {
			return errMalformed
		}
		copied := block[at : at+count]
		if at, s[jumps] = at+count, s[jumps][width:]; count == 0 {
			continue
		}
		if err := unpack.ReadFull(d.stream, copied, from); err != nil {
			return err
		}
		for i, carry := 0, 0; i < len(copied); i++ {
			if carry == 0 && gap >= len(copied)-i {
				gap -= len(copied) - i
				break
			} else if carry == 0 {
				i, gap = i+gap, 0
			}
			var correction byte
			if gap--; gap == -1 {
				if len(s[corrections]) == 0 {
					return errMalformed
				}
				correction, s[corrections], gap = s[corrections][0], s[corrections][1:], nextGap()
			}
			copied[i], carry = correct(copied[i], correction, carry)
		}
	}
	if gap < len(block) || slices.ContainsFunc(s[:], func(rest []byte) bool { return len(rest) > 0 }) {
		return errMalformed
	}
	return nil
}
