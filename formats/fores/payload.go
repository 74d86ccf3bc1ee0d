package fores

import (
	"fmt"
	"io"

	"github.com/rules-pak/rules_pak/internal/unpack"
)

// A payload is an encoded extent of a file: a resource's bytes, or a catalog.
type payload struct {
	file                     io.ReaderAt
	offset, storedSize, size int64
	codec                    Codec
}

func (e Entry) payload(file io.ReaderAt) payload {
	return payload{file, e.Offset, e.StoredSize, e.Size, e.Codec}
}

// check says why the sizes and the codec cannot belong together.
func (p payload) check() error {
	switch {
	case p.codec != Stored && p.codec != Deflated:
		return fmt.Errorf("has the unknown %v", p.codec)
	case p.size < 0, p.storedSize < 0,
		p.codec == Stored && p.size != p.storedSize,
		p.size/unpack.MaxInflation > p.storedSize:
		return fmt.Errorf("declares %d bytes, which %d %v bytes cannot give", uint64(p.size), uint64(p.storedSize), p.codec)
	}
	return nil
}

// stored returns the bytes as they lie in the file.
func (p payload) stored() *io.SectionReader {
	return io.NewSectionReader(p.file, p.offset, p.storedSize)
}

func (p payload) extent() unpack.Extent {
	extent := unpack.Extent{Archive: p.file, Offset: p.offset, StoredSize: p.storedSize, Size: p.size}
	if p.codec == Deflated {
		extent.Codec = unpack.Zlib
	}
	return extent
}

// decode returns the decoded bytes, in buf if that is large enough.
func (p payload) decode(buf []byte) ([]byte, error) { return p.extent().Decode(buf) }
