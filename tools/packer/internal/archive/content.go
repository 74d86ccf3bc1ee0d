package archive

import (
	"context"
	"hash/crc32"
	"io"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/chunk"
	"github.com/rules-pak/rules_pak/internal/same"
)

// Most files fit the buffer, and so are decoded and written in one step.
type copyBuffer [1 << 20]byte

var copyBuffers = sync.Pool{New: func() any { return new(copyBuffer) }}

// Copy writes the bytes of source to out, until ctx is done.
func Copy(ctx context.Context, out io.Writer, source formats.Source, work formats.Work) error {
	reader, err := source.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	buf := copyBuffers.Get().(*copyBuffer)
	defer copyBuffers.Put(buf)
	for ctx.Err() == nil {
		data, err := chunk.Fill(reader, buf[:])
		if err != nil {
			return err
		}
		work.Report(int64(len(data)))
		if _, err := out.Write(data); err != nil || len(data) < len(buf) {
			return err
		}
	}
	return ctx.Err()
}

// CRC returns a checksum of source, by which to find files that may be equal.
func CRC(ctx context.Context, source formats.Source, work formats.Work) (uint32, error) {
	crc := crc32.NewIEEE()
	err := Copy(ctx, crc, source, work)
	return crc.Sum32(), err
}

// Equal reports whether two files have the same bytes.
func Equal(a, b formats.File) (bool, error) {
	resourceA, packedA := a.Source.(fores.Resource)
	resourceB, packedB := b.Source.(fores.Resource)
	switch {
	case a.Size != b.Size:
		return false, nil
	case packedA && packedB:
		return resourceA.Equal(resourceB)
	}
	return same.Sources(a.Source, b.Source)
}
