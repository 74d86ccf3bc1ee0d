package differ

import (
	"context"
	"io"
	"math/bits"
	"slices"

	"github.com/rules-pak/rules_pak/internal/gear"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/unpack"
)

// An index finds where a few bytes have occurred before.
//
// It notes only anchors: places where the hash of the last few bytes is small.
// Equal stretches have their anchors at the same bytes, wherever they lie. The
// longer the stream, the smaller the hash must be, so the index has a bounded size.
type index struct {
	window int    // the bytes that a hash depends on
	shift  uint   // of the hash for each byte
	limit  uint64 // an anchor's hash is below it

	// Each anchor is a key from its hash, above the offset where its window ends.
	// They are sorted, and starts has the first one for each value of the top bits.
	anchors    []uint64
	offsetBits uint
	starts     []uint32
	startShift uint
}

const maxAnchors = 4 << 20

// newIndex notes the first size bytes of a stream, about one place in spacing.
func newIndex(ctx context.Context, stream io.ReaderAt, size, spacing int64, threads int) (*index, error) {
	spacing = max(spacing, size/maxAnchors+1)
	x := &index{window: 8, limit: 1 << 63 / uint64(spacing) * 2, offsetBits: uint(bits.Len64(uint64(size)))}
	for x.window < 32 && int64(x.window) < spacing {
		x.window *= 2
	}
	x.shift = uint(64 / x.window)
	const pieceSize = 1 << 20
	pieces := make([][]uint64, (size+pieceSize-1)/pieceSize)
	err := parallel.Each(ctx, threads, len(pieces), func(i int, buf *[]byte) error {
		start := int64(i) * pieceSize
		n := int(min(size-start, pieceSize))
		*buf = slices.Grow((*buf)[:0], n)[:n]
		if err := unpack.ReadFull(stream, *buf, start); err != nil {
			return err
		}
		pieces[i] = x.anchorsIn(*buf, start, n/int(spacing)*5/4+1)
		return nil
	})
	if err == nil {
		err = x.sort(ctx, pieces, threads)
	}
	return x, err
}

func (x *index) key(hash uint64) uint64 {
	const spreader = 0x9e3779b97f4a7c15 // an anchor's top bits are zero, and a key's must not be
	return (hash ^ hash>>32) * spreader >> x.offsetBits << x.offsetBits
}

// anchorsIn returns at most room of them. Data that repeats itself can have one at every byte.
func (x *index) anchorsIn(data []byte, offset int64, room int) []uint64 {
	anchors := make([]uint64, 0, room)
	var hash, last uint64
	for at := 0; at < len(data) && len(anchors) < room; {
		if at, hash = x.nextAnchor(data, at, hash); hash < x.limit && hash != last {
			anchors, last = append(anchors, x.key(hash)|uint64(offset+int64(at))), hash
		}
	}
	return anchors
}

// nextAnchor rolls hash over data from at on, and stops after an anchor or at the end.
func (x *index) nextAnchor(data []byte, at int, hash uint64) (int, uint64) {
	shift, limit := x.shift&63, x.limit
	for i, b := range data[at:] {
		if hash = hash<<shift + gear.Table[b]; hash < limit {
			return at + i + 1, hash
		}
	}
	return len(data), hash
}

// sort deals the anchors out by their top bits, and then sorts each small heap.
func (x *index) sort(ctx context.Context, pieces [][]uint64, threads int) error {
	count := 0
	for _, piece := range pieces {
		count += len(piece)
	}
	topBits := uint(max(bits.Len(uint(count))-4, 1))
	x.anchors, x.starts, x.startShift = make([]uint64, count), make([]uint32, 1<<topBits+2), 64-topBits
	for _, piece := range pieces {
		for _, anchor := range piece {
			x.starts[anchor>>x.startShift+2]++
		}
	}
	for i := 1; i < len(x.starts); i++ {
		x.starts[i] += x.starts[i-1]
	}
	for _, piece := range pieces {
		for _, anchor := range piece {
			next := &x.starts[anchor>>x.startShift+1]
			x.anchors[*next] = anchor
			*next++
		}
	}
	const jobs = 64
	return parallel.For(ctx, threads, jobs, func(job int) error {
		for i := job << topBits / jobs; i < (job+1)<<topBits/jobs; i++ {
			slices.Sort(x.anchors[x.starts[i]:x.starts[i+1]])
		}
		return nil
	})
}

// near appends the offsets up to end at which an anchor has this hash. Of many it
// takes those around the offset expected, since what follows a match tends to lie near it.
func (x *index) near(offsets []int64, hash uint64, expected, end int64) []int64 {
	const reach = 4
	key := x.key(hash)
	heap := x.anchors[x.starts[key>>x.startShift]:x.starts[key>>x.startShift+1]]
	at, _ := slices.BinarySearch(heap, key|uint64(min(max(expected, 0), end, 1<<x.offsetBits-1)))
	for _, anchor := range heap[max(at-reach, 0):min(at+reach, len(heap))] {
		if offset := anchor ^ key; offset <= uint64(end) && offset>>x.offsetBits == 0 {
			offsets = append(offsets, int64(offset))
		}
	}
	return offsets
}
