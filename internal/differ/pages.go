package differ

import (
	"encoding/binary"
	"io"
	"math/bits"

	"github.com/rules-pak/rules_pak/internal/unpack"
)

const (
	pageSize  = 4 << 10
	pageSlots = 4 << 10
)

// pages reads a stream through a cache of bounded size. It keeps its first error,
// and gives zeros from then on.
type pages struct {
	stream io.ReaderAt
	size   int64
	slots  [pageSlots]*page
	err    error
}

type page struct {
	start int64
	data  [pageSize]byte
}

func (p *pages) load(offset int64) *page {
	slot, start := &p.slots[offset/pageSize%pageSlots], offset/pageSize*pageSize
	if *slot == nil {
		*slot = new(page)
	} else if (*slot).start == start {
		return *slot
	}
	if (*slot).start = start; p.err == nil {
		p.err = unpack.ReadFull(p.stream, (*slot).data[:min(pageSize, p.size-start)], start)
	}
	return *slot
}

// from returns between one and n bytes that start at offset.
func (p *pages) from(offset int64, n int) []byte {
	rest := p.load(offset).data[offset%pageSize:]
	return rest[:min(n, len(rest))]
}

// upTo returns between one and n bytes that end at offset.
func (p *pages) upTo(offset int64, n int) []byte {
	head := p.load(offset - 1).data[:(offset-1)%pageSize+1]
	return head[max(len(head)-n, 0):]
}

// equalAfter counts the first bytes of data that the stream has from offset on.
func (p *pages) equalAfter(offset int64, data []byte) (n int) {
	for n < len(data) {
		old := p.from(offset+int64(n), len(data)-n)
		equal := commonPrefix(old, data[n:])
		if n += equal; equal < len(old) {
			break
		}
	}
	return n
}

// equalBefore counts the last bytes of data that the stream has up to offset.
func (p *pages) equalBefore(offset int64, data []byte) (n int) {
	for n < len(data) {
		old := p.upTo(offset-int64(n), len(data)-n)
		for i := len(old) - 1; i >= 0; i, n = i-1, n+1 {
			if old[i] != data[len(data)-1-n] {
				return n
			}
		}
	}
	return n
}

func commonPrefix(short, long []byte) (n int) {
	for ; n+8 <= len(short); n += 8 {
		if differing := binary.LittleEndian.Uint64(short[n:]) ^ binary.LittleEndian.Uint64(long[n:]); differing != 0 {
			return n + bits.TrailingZeros64(differing)/8
		}
	}
	for n < len(short) && short[n] == long[n] {
		n++
	}
	return n
}
