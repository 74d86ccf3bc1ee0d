package fores

import (
	"context"
	"io"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/fnv"
	"github.com/rules-pak/rules_pak/internal/pipeline"
)

// Options are the settings of a pack. Start from [DefaultOptions].
type Options struct {
	Compression
	// Dedup lets non-empty files with equal bytes share one payload.
	Dedup bool
	// ForceNames stores paths as they are. Otherwise they are put in Unicode's
	// composed form, NFC, and may not differ only in form or in case.
	ForceNames bool
	formats.Work
}

// DefaultOptions returns the settings that the packer uses unless told otherwise.
func DefaultOptions() Options {
	return Options{Compression: DefaultCompression(), Dedup: true}
}

// Write replaces the contents of out with a base pack of files, and returns
// its size. The order of files does not matter, and folders are left out. Bad
// paths are refused, all together, before anything is written.
func Write(ctx context.Context, out formats.Output, files []formats.File, options Options) (int64, error) {
	return write(ctx, out, files, options, false)
}

// Link is [Write], but copies the payload of every file whose source is, or
// embeds, a [Resource], without decoding or checking it. If the resources were
// written with the same options, so are the bytes the same as Write's.
func Link(ctx context.Context, out formats.Output, files []formats.File, options Options) (int64, error) {
	return write(ctx, out, files, options, true)
}

func write(ctx context.Context, out formats.Output, files []formats.File, options Options, link bool) (int64, error) {
	list, err := arrange(files, options)
	if err != nil {
		return 0, err
	}
	format := pipeline.Format{Start: headerSize, Frame: codec.Zlib, Checksum: checksum, SumAll: true, Share: options.Dedup}
	if link {
		format.Linker = linker{}
	}
	data, err := pipeline.Write(ctx, out, list, format, codec.Compression(options.Compression), options.Work)
	if err != nil {
		return 0, err
	}
	stored, location := buildCatalog(len(list), func(i int) Entry {
		from := data.Payloads[i]
		entry := Entry{Path: list[i].Path, Size: list[i].Size, Hash: from.Sum, Offset: from.Offset, StoredSize: from.StoredSize}
		if from.Deflated {
			entry.Codec = Deflated
		}
		return entry
	}).encode(data.End, options.Compression, options.Threads)
	if _, err := out.WriteAt(stored, data.End); err != nil {
		return 0, err
	}
	if _, err := out.WriteAt(header{fnv.Update(data.Sum, stored), location}.encode(), 0); err != nil {
		return 0, err
	}
	size := data.End + int64(len(stored))
	return size, out.Truncate(size)
}

var checksum = pipeline.Checksum{Start: fnv.Start, Update: fnv.Update, SumEach: fnv.SumEach}

// A linker finds the payloads of resources.
type linker struct{}

func (linker) Describe(file *formats.File) (pipeline.Payload, bool) {
	from, ok := resourceOf(file.Source)
	return pipeline.Payload{StoredSize: from.StoredSize, Sum: from.Hash, Deflated: from.Codec == Deflated}, ok && from.Size == file.Size
}

func (linker) Locate(file *formats.File) (*io.SectionReader, error) {
	from, _ := resourceOf(file.Source)
	return from.payload(from.file).stored(), nil
}

func (r Resource) resource() Resource { return r }

func resourceOf(source formats.Source) (Resource, bool) {
	if holder, ok := pipeline.SourceAs[interface{ resource() Resource }](source); ok {
		return holder.resource(), true
	}
	return Resource{}, false
}

// Equal contents are encoded alike, so they have equal fingerprints. The
// reverse does not hold: FNV collisions are easy to make.
type fingerprint struct {
	hash             uint64
	size, storedSize int64
	codec            Codec
}

func (e *Entry) fingerprint() fingerprint { return fingerprint{e.Hash, e.Size, e.StoredSize, e.Codec} }
