package pipeline

import (
	"context"
	"io"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/chunk"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/disk"
)

// An appender writes at the end of an output. Moving the end back undoes that.
type appender struct {
	formats.Output
	end, reserved int64
}

func (a *appender) Write(b []byte) (int, error) {
	if len(b) == 0 {
		return 0, nil
	}
	// The archive's size is not known, so the disk is taken in growing steps.
	if needed := a.end + int64(len(b)); needed > a.reserved {
		const longestStep = 32 << 20
		upTo := needed + min(needed, longestStep)
		disk.Reserve(a.Output, a.reserved, upTo-a.reserved)
		a.reserved = upTo
	}
	n, err := a.WriteAt(b, a.end)
	a.end += int64(n)
	return n, err
}

// append writes b, which must stay as it is until the slot has been summed.
func (w *writer) append(s *slot, b []byte) error {
	s.written = append(s.written, b)
	_, err := w.out.Write(b)
	return err
}

// since returns the output from start to its end.
func (w *writer) since(start int64) *io.SectionReader {
	return io.NewSectionReader(w.out.Output, start, w.out.end-start)
}

// stored returns the payload of file i, which has been written.
func (w *writer) stored(i int) content.Section {
	return content.NewSection(w.out.Output, w.payloads[i].Offset, w.payloads[i].StoredSize)
}

func (w *writer) sumWritten(ctx context.Context, c *chunk.Job, s *slot) error {
	if c.Offset == 0 {
		w.sumBefore = w.sum
	}
	total := summer{w.Checksum, &w.sum}
	if s.readBack != nil {
		w.sum = w.sumBefore
		return content.Copy(ctx, total, content.Section{SectionReader: s.readBack}, nil)
	}
	for _, b := range s.written {
		w.sum = total.Update(w.sum, b)
	}
	return nil
}

// A summer adds what is written to it to a sum.
type summer struct {
	Checksum
	sum *uint64
}

func (s summer) Write(b []byte) (int, error) {
	*s.sum = s.Update(*s.sum, b)
	return len(b), nil
}
