package delta

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/differ"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/squeeze"
	"github.com/rules-pak/rules_pak/internal/unpack"
)

// A Job is a delta and what is said about it. The delta is held to those sizes,
// so a forged one cannot take more room or time than an honest one would.
type Job struct {
	Delta   *io.SectionReader
	Sources []Source
	Targets []Sizes
	// Scratch is written up to ScratchSize. It starts with the fresh bytes.
	Scratch     Scratch
	ScratchSize int64
	Threads     int
}

// A Source is an old file. That it is the one which the delta was made for is the caller's to prove.
type Source struct {
	gamedir.Location
	Size int64
}

// Sizes are those of a file, and of its entries together if it is an archive.
type Sizes struct{ Size, Unpacked int64 }

// A Result is the files that a delta makes. Their entries can be read until it is
// closed, as long as the scratch file is open.
type Result struct {
	Files []Made
	// Fresh is the number of fresh bytes, and FreshSum their sum.
	Fresh    int64
	FreshSum content.Sum

	sources []*View
}

// A Made is a file as its entries. Without a format it is the one entry itself,
// and else [Rebuild] writes it.
type Made struct {
	Format  archive.Format
	Level   int
	Entries []formats.File
}

// Close closes the old files.
func (r *Result) Close() (err error) {
	for _, v := range r.sources {
		err = errors.Join(err, v.Close())
	}
	return err
}

// Apply makes the new files from the old, and proves the fresh bytes by SHA-256.
// A delta that is malformed or does not fit gives an error that wraps [formats.ErrCorrupt].
func Apply(ctx context.Context, job Job) (_ *Result, err error) {
	blocks, text, err := split(job.Delta)
	if err != nil {
		return nil, err
	}
	p := &parser{Job: job, text: text}
	defer func() {
		if err != nil {
			_ = p.Close() // only read from
		}
	}()
	if err := p.parse(); err != nil {
		return nil, err
	}
	defer p.known.close()
	if err := p.known.open(ctx, job.Scratch, p.Fresh, job.Threads); err != nil {
		return nil, err
	}
	start, hash := p.known.size, sha256.New()
	p.known.parts = append(p.known.parts, part{start: start, entry: &archive.Entry{File: formats.File{Size: p.Fresh}}, file: job.Scratch})
	if err := differ.Decode(ctx, io.MultiWriter(io.NewOffsetWriter(job.Scratch, 0), hash), blocks, &p.known, start, start+p.Fresh); err != nil {
		return nil, err
	}
	if content.Sum(hash.Sum(nil)) != p.FreshSum {
		return nil, formats.Corruptf("what the delta makes has another SHA-256")
	}
	// An archive can have a million entries, so the old lists must not stay in memory beside the new.
	result := p.Result
	for _, v := range result.sources {
		v.Entries, v.sums = nil, nil
	}
	return &result, nil
}

// split returns the differ's blocks, and the text of the recipe.
func split(delta *io.SectionReader) (blocks io.Reader, text []byte, err error) {
	var head [len(magic)]byte
	var tail [4]byte
	end := delta.Size() - int64(len(tail))
	if end < int64(len(head)) || unpack.ReadFull(delta, head[:], 0) != nil || string(head[:]) != magic {
		return nil, nil, formats.Corruptf("this is not a delta of a known version")
	}
	if err := unpack.ReadFull(delta, tail[:], end); err != nil {
		return nil, nil, err
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	if size > min(end-int64(len(head)), maxRecipeSize) {
		return nil, nil, formats.Corruptf("the delta's recipe has an impossible size")
	}
	compressed := make([]byte, size)
	if err := unpack.ReadFull(delta, compressed, end-size); err != nil {
		return nil, nil, err
	}
	text, err = squeeze.Expand(compressed, nil, maxRecipeSize)
	return io.NewSectionReader(delta, int64(len(head)), end-size-int64(len(head))), text, err
}
