package site

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/gear"
)

const (
	minChunk, maxChunk = 16 << 10, 128 << 10
	cutBits            = 14 // a cut comes 16 KiB after minChunk, on average
	chunkRecordSize    = 12
	maxChunks          = 1 << 21
	// MaxChunkedSize is that of the largest file whose list is sure to fit.
	MaxChunkedSize = minChunk * (maxChunks - 1)
)

// A Chunk is a piece of a file that is cut where its bytes say, so that an edit
// changes only the chunks around it. It is its size and two checksums, and a
// file's chunk list is its chunks end to end. They only save downloads: the
// file's SHA-256 has the last word.
type Chunk [chunkRecordSize]byte

// ChunkOf returns the chunk that holds data.
func ChunkOf(data []byte) (c Chunk) {
	binary.LittleEndian.PutUint32(c[:], uint32(len(data)))
	binary.LittleEndian.PutUint32(c[4:], crc32.ChecksumIEEE(data))
	binary.LittleEndian.PutUint32(c[8:], crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
	return c
}

// Size returns the number of bytes in the chunk.
func (c Chunk) Size() int64 { return int64(binary.LittleEndian.Uint32(c[:])) }

// maxChunkList returns the most that the chunk list of a file can take.
func maxChunkList(fileSize int64) int64 {
	return min(fileSize/minChunk+1, maxChunks) * chunkRecordSize
}

// ParseChunks reads the chunk list of a file of the given size.
func ParseChunks(list []byte, fileSize int64) ([]Chunk, error) {
	chunks := make([]Chunk, len(list)/chunkRecordSize)
	for i := range chunks {
		chunks[i] = Chunk(list[i*chunkRecordSize:])
		if size := chunks[i].Size(); size == 0 || size > maxChunk {
			return nil, formats.Corruptf("chunk %d has an impossible size", i)
		}
		fileSize -= chunks[i].Size()
	}
	if fileSize != 0 || len(list)%chunkRecordSize != 0 {
		return nil, formats.Corruptf("the chunks do not add up to the file")
	}
	return chunks, nil
}

// SplitChunks gives visit the bytes of each chunk of r, which stay valid for the call.
func SplitChunks(ctx context.Context, r io.Reader, visit func(data []byte) error) error {
	buf := make([]byte, 8*maxChunk)
	var rest []byte
	for ended := false; !ended; {
		kept := copy(buf, rest)
		read, err := content.Fill(r, buf[kept:])
		if err != nil {
			return err
		}
		rest = buf[:kept+len(read)]
		for ended = len(rest) < len(buf); len(rest) >= maxChunk || ended && len(rest) > 0; {
			n := cut(rest[:min(len(rest), maxChunk)])
			if err := visit(rest[:n]); err != nil {
				return err
			}
			rest = rest[n:]
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func cut(data []byte) int {
	var hash uint64
	for i, b := range data[min(minChunk, len(data)):] {
		if hash = hash<<1 + gear.Table[b]; hash < 1<<(64-cutBits) {
			return minChunk + i + 1
		}
	}
	return len(data)
}
