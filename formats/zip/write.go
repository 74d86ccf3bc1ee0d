// Package zip reads and writes ZIP archives, as LÖVE, PhysFS, Godot and many
// other engines load them.
//
// [Write] deflates on all threads, and makes an archive whose bytes depend only
// on the paths, the contents and the [Options]. A [Reader] is an [io/fs.FS].
package zip

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/pipeline"
)

// Options are the settings of an archive. Start from [DefaultOptions].
type Options struct {
	// Level runs from 0, which stores everything, to 9.
	Level int
	// MinGain is the percentage that deflating must save, or a file is stored.
	MinGain int
	// ForceNames stores paths as they are. Otherwise they are put in Unicode's
	// composed form, NFC, must be UTF-8 without ":", and may not differ only in
	// form or in case.
	ForceNames bool
	formats.Work
}

// DefaultOptions returns the settings that the packer uses unless told otherwise.
func DefaultOptions() Options { return Options{Level: 6, MinGain: 5} }

func (o Options) compression() codec.Compression {
	return codec.Compression{Level: o.Level, MinGain: o.MinGain}
}

// Write replaces the contents of out with an archive of files, and returns its
// size. The order of files does not matter, and only empty folders get a member.
// Bad paths are refused, all together, before anything is written.
func Write(ctx context.Context, out formats.Output, files []formats.File, options Options) (int64, error) {
	return write(ctx, out, files, options, nil)
}

// Link is [Write], but copies the bytes of every file whose source is a stored
// or deflated [Member], without decoding or checking them. If the members were
// written with the same options, so are the bytes the same as Write's.
func Link(ctx context.Context, out formats.Output, files []formats.File, options Options) (int64, error) {
	return write(ctx, out, files, options, linker{})
}

// Check returns the error that [Write] would give for the paths of files,
// without reading or writing anything.
func Check(files []formats.File, options Options) error {
	_, err := arrange(files, options)
	return err
}

func write(ctx context.Context, out formats.Output, files []formats.File, options Options, linker pipeline.Linker) (int64, error) {
	list, err := arrange(files, options)
	if err != nil {
		return 0, err
	}
	format := pipeline.Format{Frame: codec.Raw, Checksum: checksum, Headers: localHeaders{}, Linker: linker}
	data, err := pipeline.Write(ctx, out, list, format, options.compression(), options.Work)
	if err != nil {
		return 0, err
	}
	size, err := writeDirectory(out, list, data)
	if err != nil {
		return 0, err
	}
	return size, out.Truncate(size)
}

var checksum = pipeline.Checksum{Update: crc.Update, SumEach: func(sums []uint64, inputs [][]byte) {
	for i, input := range inputs {
		sums[i] = crc.Update(0, input)
	}
}}

// arrange returns the members in order. A folder's path ends in "/".
func arrange(files []formats.File, options Options) ([]pipeline.File, error) {
	if err := options.compression().Check(); err != nil {
		return nil, err
	}
	list := make([]pipeline.File, len(files))
	for i := range files {
		if list[i] = (pipeline.File{Path: files[i].Path, File: &files[i]}); files[i].IsDir {
			list[i] = pipeline.File{Path: files[i].Path + "/", File: &formats.File{Path: files[i].Path, IsDir: true, Source: files[i].Source}}
		}
	}
	slices.SortFunc(list, pipeline.ByPath)
	kept := list[:0]
	for i, file := range list {
		if isImplied := file.IsDir && i+1 < len(list) && strings.HasPrefix(list[i+1].Path, file.Path); !isImplied {
			kept = append(kept, file)
		}
	}
	return kept, pipeline.Arrange(kept, pipeline.Names{Ext: ".zip", Check: checkPath, CheckStrict: checkStrictPath, Force: options.ForceNames})
}

func checkPath(path string) error {
	if len(path) >= math.MaxUint16 {
		return fmt.Errorf("is over %d bytes long", math.MaxUint16-1)
	}
	if at := strings.IndexAny(path, "\\\x00"); at >= 0 {
		return fmt.Errorf("contains %q", path[at])
	}
	return pipeline.CheckParts(path)
}

func checkStrictPath(path string) error {
	switch {
	case !utf8.ValidString(path):
		return errors.New("is not valid UTF-8")
	case strings.Contains(path, ":"):
		return errors.New(`contains ":", which PhysFS and Windows cannot open`)
	}
	return nil
}

// A linker finds the bytes of members.
type linker struct{}

func (linker) Describe(file *formats.File) (pipeline.Payload, bool) {
	m, ok := pipeline.SourceAs[Member](file.Source)
	// A header's length is settled by the file's size, so no payload may be larger.
	ok = ok && (m.Method == Stored || m.Method == Deflated) && m.Size == file.Size && m.StoredSize <= m.Size
	return pipeline.Payload{StoredSize: m.StoredSize, Sum: uint64(m.CRC), Deflated: m.Method == Deflated}, ok
}

func (linker) Locate(file *formats.File) (*io.SectionReader, error) {
	m, _ := pipeline.SourceAs[Member](file.Source)
	return m.encoded()
}
