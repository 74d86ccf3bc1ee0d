// Package zip writes a reproducible ZIP, deflating on all threads.
package zip

import (
	"context"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/chunk"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/treefs"
)

// Options mean what they do for a .fores.
type Options struct {
	Level, MinGain int
	// ForceNames allows paths that differ only in case.
	ForceNames bool
	formats.Work
}

// A member is one file, or one piece of a large one, ready to be written.
type member struct {
	data     []byte
	crc      uint32 // of the file up to the end of this piece
	deflated bool
}

type slot struct {
	read, deflated []byte
	members        []member
}

type writer struct {
	Options
	zip     *zip.Writer
	crcs    []uint32 // of each large file, so far
	header  *zip.FileHeader
	payload io.Writer
}

// Write writes files to out in path order, all dated 2000-01-01, and returns
// the archive's size.
func Write(ctx context.Context, output formats.Output, files []formats.File, options Options) (int64, error) {
	out := io.NewOffsetWriter(output, 0)
	files, err := arrange(files)
	if err != nil {
		return 0, err
	}
	w := writer{Options: options, zip: zip.NewWriter(out), crcs: make([]uint32, len(files))}
	plan := chunk.NewPlan(files, codec.PieceSize)
	defer plan.Close()
	err = parallel.Ordered(ctx, options.Threads, len(plan),
		func(i int, s *slot) error { return w.encode(&plan[i], s) },
		func(i int, s *slot) error { return w.commit(&plan[i], s) })
	if err != nil {
		return 0, err
	}
	if err := w.zip.Close(); err != nil {
		return 0, err
	}
	return out.Seek(0, io.SeekCurrent)
}

// Link is [Write], for files that come from a ZIP.
func Link(ctx context.Context, out formats.Output, files []formats.File, options Options) (int64, error) {
	return Write(ctx, out, files, options)
}

// Check returns the error that [Write] would give for the paths of files.
func Check(files []formats.File, _ Options) error {
	_, err := arrange(files)
	return err
}

// arrange sorts files, and keeps of the folders only those that nothing implies.
func arrange(files []formats.File) ([]formats.File, error) {
	files = slices.Clone(files)
	var problems formats.Problems
	for i, file := range files {
		if !treefs.ValidPath(file.Path) || file.Path == "." || strings.ContainsAny(file.Path, "\\\x00") {
			problems.Addf("%.200q is not a safe path for a .zip; extract the rest and pack that", file.Path)
		}
		if file.IsDir {
			files[i] = formats.FromBytes(file.Path+"/", nil)
		}
	}
	slices.SortFunc(files, func(a, b formats.File) int { return strings.Compare(a.Path, b.Path) })
	kept := files[:0]
	for i, file := range files {
		if !strings.HasSuffix(file.Path, "/") || i+1 == len(files) || !strings.HasPrefix(files[i+1].Path, file.Path) {
			kept = append(kept, file)
		}
	}
	for i, j := range (treefs.Sorted{Len: len(kept), Path: func(i int) string { return kept[i].Path }}).Clashes() {
		problems.Addf("%q and %q cannot both exist; extract one of them and pack that", kept[i].Path, kept[j].Path)
	}
	return kept, problems.Err()
}

func (w *writer) encode(c *chunk.Chunk, s *slot) (err error) {
	s.members, s.deflated = s.members[:0], s.deflated[:0]
	if c.IsPiece() {
		return w.encodePiece(c, s)
	}
	if s.read, err = c.Read(s.read, nil); err != nil {
		return err
	}
	rest := s.read
	for _, file := range c.Files {
		m := member{data: rest[:file.Size], crc: crc32.ChecksumIEEE(rest[:file.Size])}
		rest = rest[file.Size:]
		if blocks, tried := codec.TryPiece(s.deflated, nil, m.data, true, w.Level, w.MinGain); tried && codec.Pays(int64(len(blocks)-len(s.deflated)), file.Size, w.MinGain) {
			m.data, m.deflated, s.deflated = blocks[len(s.deflated):], true, blocks
		}
		s.members = append(s.members, m)
	}
	return nil
}

// encodePiece cannot wait to see whether the whole file gains. Where a piece
// does not, its stored blocks cost a few bytes.
func (w *writer) encodePiece(piece *chunk.Chunk, s *slot) (err error) {
	m := member{deflated: w.Level > 0}
	s.read, err = piece.Read(s.read, func(data []byte) {
		m.crc = crc32.Update(w.crcs[piece.First], crc32.IEEETable, data)
		w.crcs[piece.First] = m.crc
	})
	if m.data = s.read; err == nil && m.deflated {
		var tried bool
		if s.deflated, tried = codec.TryPiece(s.deflated, nil, s.read, piece.IsLastPiece(), w.Level, w.MinGain); !tried {
			s.deflated = codec.AppendStored(s.deflated, s.read, piece.IsLastPiece())
		}
		m.data = s.deflated
	}
	s.members = append(s.members, m)
	return err
}

func (w *writer) commit(c *chunk.Chunk, s *slot) (err error) {
	w.Report(int64(c.Size))
	for i, m := range s.members {
		if c.Offset == 0 {
			w.header = newHeader(c.Files[i], m, c.IsPiece())
			if w.payload, err = w.zip.CreateRaw(w.header); err != nil {
				return err
			}
		} else {
			// The library reads the header again when the next file starts.
			w.header.CRC32 = m.crc
			w.header.CompressedSize64 += uint64(len(m.data))
			w.header.CompressedSize = uint32(min(w.header.CompressedSize64, math.MaxUint32)) //nolint:staticcheck // the data descriptor is made from it
		}
		if _, err := w.payload.Write(m.data); err != nil {
			return err
		}
	}
	return nil
}

func newHeader(file formats.File, first member, sizesFollow bool) *zip.FileHeader {
	const (
		version20                    = 20
		flagDataDescriptor, flagUTF8 = 1 << 3, 1 << 11
		dosDate2000                  = (2000-1980)<<9 | 1<<5 | 1
	)
	header := &zip.FileHeader{
		Name: file.Path, CreatorVersion: version20, ReaderVersion: version20,
		ModifiedDate: dosDate2000, // CreateRaw ignores Modified
		CRC32:        first.crc, CompressedSize64: uint64(len(first.data)), UncompressedSize64: uint64(file.Size),
	}
	if first.deflated {
		header.Method = zip.Deflate
	}
	if sizesFollow {
		header.Flags |= flagDataDescriptor
	}
	if utf8.ValidString(file.Path) {
		header.Flags |= flagUTF8
	}
	return header
}
