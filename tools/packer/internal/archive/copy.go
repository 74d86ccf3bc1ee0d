package archive

import (
	"context"
	"io"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/chunk"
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
