package unpack

import (
	"bufio"
	"bytes"
	"sort"

	"github.com/klauspost/compress/flate"
)

const (
	// A checkpoint holds 32 KiB, so those of an open file take at most 2 MiB.
	maxCheckpoints        = 64
	minCheckpointDistance = 32 << 10

	zlibHeaderSize = 2
)

// checkpoints are the places, in rising order, from which a deflated payload
// can be decoded without the bytes before them.
type checkpoints []flate.InflateCheckpoint

// before returns the last checkpoint at or before a decoded offset. The zero
// value is the start of the payload.
func (c checkpoints) before(offset int64) flate.InflateCheckpoint {
	if i := sort.Search(len(c), func(i int) bool { return c[i].UncompressedOffset > offset }); i > 0 {
		return c[i-1]
	}
	return flate.InflateCheckpoint{}
}

// resume decodes e from a checkpoint, and adds new ones as it goes. It passes
// over a zlib stream's own checksum; the file's is still checked.
func (c *checkpoints) resume(e Extent, from flate.InflateCheckpoint) *stream {
	if e.Codec == Bzip2 {
		return e.newStream()
	}
	distance := max(minCheckpointDistance, e.Size/maxCheckpoints+1)
	record := func(next flate.InflateCheckpoint) {
		if !next.Final && next.UncompressedOffset >= c.before(e.Size).UncompressedOffset+distance && next.UncompressedOffset < e.Size {
			next.Window = bytes.Clone(next.Window)
			*c = append(*c, next)
		}
	}
	skip := from.CompressedOffset
	if e.Codec == Zlib {
		skip += zlibHeaderSize
	}
	in := bufio.NewReaderSize(e.storedFrom(skip), 16<<10)
	return &stream{flate.NewReaderOpts(in, flate.WithResumeFrom(from), flate.WithEobCallback(record)), e.Size - from.UncompressedOffset}
}
