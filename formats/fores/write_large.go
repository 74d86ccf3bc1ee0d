package fores

import (
	"context"

	"github.com/rules-pak/rules_pak/internal/chunk"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/fnv"
)

// undecided stands for the codec of a file whose gain is not known yet.
const undecided = ^Codec(0)

// A largeFile is deflated in pieces on all threads, into one zlib stream.
//
// Whether that pays is known only after the last piece, and memory must not
// grow with the file. So the first piece decides in which form the pieces are
// written, and if the total proves it wrong, the file is written again.
type largeFile struct {
	*writer
	index   int
	entry   *Entry
	decided Codec

	window []byte // the end of the piece that was read last

	start      position
	streamSize int64
	adler      uint32
}

func (w *writer) newLargeFile(index int, decided Codec) *largeFile {
	f := &largeFile{writer: w, index: index, entry: &w.entries[index], decided: decided, streamSize: codec.Overhead, adler: codec.AdlerStart}
	// Without a level, or for a payload that is encoded already, the bytes go
	// in as they come.
	if w.Level == 0 || isEncoded(w.files[index]) {
		f.decided = Stored
	}
	if !isEncoded(w.files[index]) {
		f.entry.Hash, f.entry.Codec = fnv.Start, Stored
	}
	return f
}

func (f *largeFile) encode(piece *chunk.Chunk, s *slot) (err error) {
	s.data, err = piece.Read(s.data, func(data []byte) {
		if !isEncoded(piece.Files[0]) {
			f.entry.Hash = fnv.Update(f.entry.Hash, data)
		}
		if f.decided != Stored {
			s.window, f.window = f.window, s.window[:0]
			if piece.IsLastPiece() {
				f.window = nil
			} else {
				f.window = append(f.window, data[len(data)-codec.WindowSize:]...)
			}
		}
	})
	s.deflated = s.deflated[:0]
	if err != nil || f.decided == Stored {
		return err
	}
	var tried bool
	if s.deflated, tried = codec.TryPiece(s.deflated, s.window, s.data, piece.IsLastPiece(), f.Level, f.MinGain); tried {
		s.adler = codec.Adler(s.data)
	}
	return nil
}

func (f *largeFile) commit(ctx context.Context, piece *chunk.Chunk, s *slot) error {
	blocksSize := int64(len(s.deflated))
	if blocksSize == 0 {
		blocksSize = int64(codec.StoredSize(len(s.data)))
	}
	f.streamSize += blocksSize
	if piece.Offset == 0 {
		f.start = f.data.end
		if f.decided == Deflated || f.decided == undecided && codec.Pays(blocksSize, int64(len(s.data)), f.MinGain) {
			f.entry.Codec = Deflated
		}
	}
	var err error
	if f.decided == Stored || f.entry.Codec == Stored {
		err = f.data.append(s.data)
	} else {
		err = f.appendBlocks(piece, s)
	}
	if err != nil || !piece.IsLastPiece() {
		return err
	}
	return f.finish(ctx)
}

func (f *largeFile) appendBlocks(piece *chunk.Chunk, s *slot) error {
	if piece.Offset == 0 {
		if err := f.data.append(codec.AppendHeader(nil, f.Level)); err != nil {
			return err
		}
	}
	if len(s.deflated) == 0 {
		s.deflated, s.adler = codec.AppendStored(s.deflated, s.data, piece.IsLastPiece()), codec.Adler(s.data)
	}
	f.adler = codec.CombineAdler(f.adler, s.adler, int64(len(s.data)))
	if piece.IsLastPiece() {
		s.deflated = appendTrailer(s.deflated, f.adler)
	}
	return f.data.append(s.deflated)
}

func (f *largeFile) finish(ctx context.Context) error {
	if f.decided == undecided {
		right := Stored
		if codec.Pays(f.streamSize, f.entry.Size, f.MinGain) {
			right = Deflated
		}
		if f.entry.Codec != right {
			f.data.end = f.start
			return f.writePayloads(ctx, f.index, f.index+1, right)
		}
	}
	f.entry.Offset, f.entry.StoredSize = f.start.offset, f.data.end.offset-f.start.offset
	shared, err := f.data.share(f.entry, f.data.out, f.entry.Offset)
	if shared {
		f.data.end = f.start
	} else {
		f.data.remember(f.entry)
	}
	return err
}
