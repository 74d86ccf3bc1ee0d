package pipeline

import (
	"context"

	"github.com/rules-pak/rules_pak/internal/chunk"
	"github.com/rules-pak/rules_pak/internal/codec"
)

// A form is the way in which the pieces of a large file are written.
type form int

const (
	undecided form = iota
	asRead
	deflated
)

// A largeFile is deflated in pieces on all threads, into one stream.
//
// Whether that pays is known only after the last piece, and memory must not
// grow with the file. So the first piece decides in which form the pieces are
// written, and if the total proves it wrong, the file is written again.
type largeFile struct {
	*writer
	index   int
	payload *Payload
	decided form

	window []byte // the end of the piece that was read last

	form       form
	start      int64 // of the header
	streamSize int64
	frameSum   uint32
}

func (w *writer) newLargeFile(i int, decided form) *largeFile {
	f := &largeFile{writer: w, index: i, payload: &w.payloads[i], decided: decided, streamSize: int64(w.Frame.Size()), frameSum: codec.AdlerStart}
	if w.Level == 0 || w.linked[i] {
		f.decided = asRead
	}
	if !w.linked[i] {
		f.payload.Sum = w.Checksum.Start
	}
	return f
}

func (f *largeFile) encode(piece *chunk.Job, s *slot) (err error) {
	s.data, err = piece.Read(s.data, func(data []byte) {
		if !f.linked[f.index] {
			f.payload.Sum = f.Checksum.Update(f.payload.Sum, data)
		}
		if f.decided != asRead {
			s.window, f.window = f.window, s.window[:0]
			if piece.IsLastPiece() {
				f.window = nil
			} else {
				f.window = append(f.window, data[len(data)-codec.WindowSize:]...)
			}
		}
	})
	s.deflated = s.deflated[:0]
	if err != nil || f.decided == asRead {
		return err
	}
	var tried bool
	if s.deflated, tried = f.TryPiece(s.deflated, s.window, s.data, piece.IsLastPiece()); tried {
		s.frameSum = f.Frame.Sum(s.data)
	}
	return nil
}

func (f *largeFile) commit(ctx context.Context, piece *chunk.Job, s *slot) (err error) {
	blocksSize := int64(len(s.deflated))
	if blocksSize == 0 {
		blocksSize = int64(codec.StoredSize(len(s.data)))
	}
	f.streamSize += blocksSize
	if piece.Offset == 0 {
		f.form, f.start = f.formFor(blocksSize, int64(len(s.data))), f.out.end
		f.out.end += int64(f.headerSize(f.index))
		f.payload.Offset = f.out.end
	}
	if f.form == asRead {
		err = f.append(s, s.data)
	} else {
		err = f.appendBlocks(piece, s)
	}
	if err != nil || !piece.IsLastPiece() {
		return err
	}
	return f.finish(ctx, s)
}

func (f *largeFile) formFor(deflatedSize, size int64) form {
	switch {
	case f.decided != undecided:
		return f.decided
	case f.Pays(deflatedSize, size):
		return deflated
	}
	return asRead
}

func (f *largeFile) appendBlocks(piece *chunk.Job, s *slot) error {
	if piece.Offset == 0 {
		if err := f.append(s, f.Frame.AppendHeader(nil, f.Level)); err != nil {
			return err
		}
	}
	if len(s.deflated) == 0 {
		s.deflated, s.frameSum = codec.AppendStored(s.deflated, s.data, piece.IsLastPiece()), f.Frame.Sum(s.data)
	}
	f.frameSum = codec.CombineAdler(f.frameSum, s.frameSum, int64(len(s.data)))
	if piece.IsLastPiece() {
		s.deflated = f.Frame.AppendTrailer(s.deflated, f.frameSum)
	}
	return f.append(s, s.deflated)
}

func (f *largeFile) finish(ctx context.Context, s *slot) error {
	i := f.index
	if right := f.formFor(f.streamSize, f.files[i].Size); right != f.form {
		f.out.end = f.start
		err := f.write(ctx, i, i+1, right)
		s.readBack = f.since(f.start)
		return err
	}
	if !f.linked[i] {
		f.payload.StoredSize, f.payload.Deflated = f.out.end-f.payload.Offset, f.form == deflated
	}
	if f.Headers != nil {
		_, err := f.out.WriteAt(f.Headers.Append(nil, f.files[i], *f.payload), f.start)
		return err
	}
	if !f.mayShare(i) {
		return nil
	}
	shared, err := f.share(ctx, i, f.stored(i))
	if shared {
		f.out.end = f.start
		s.readBack = f.since(f.start)
	}
	return err
}
