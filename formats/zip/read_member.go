package zip

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/unpack"
)

// A Method says how a member's bytes are stored.
type Method uint16

// The methods that can be read.
const (
	Stored   Method = 0
	Deflated Method = 8
	Bzip2    Method = 12
)

var (
	codecs      = map[Method]unpack.Codec{Stored: unpack.Stored, Deflated: unpack.Deflate, Bzip2: unpack.Bzip2}
	methodNames = map[Method]string{
		Stored: "stored", Deflated: "deflated", Bzip2: "bzip2",
		1: "shrunk", 6: "imploded", 9: "deflate64", 14: "lzma", 93: "zstd", 95: "xz", 98: "ppmd", 99: "aes",
	}
)

func (m Method) String() string {
	if name, known := methodNames[m]; known {
		return name
	}
	return fmt.Sprintf("method %d", uint16(m))
}

// A Member is a file or folder of an archive. As a [formats.Source] it gives the
// decoded bytes; [Link] copies them undecoded.
type Member struct {
	Path             string // with "/" between its parts, and none at either end
	Size, StoredSize int64
	HeaderOffset     int64 // of the header that precedes its bytes
	ModTime          time.Time
	CRC              uint32
	Method           Method
	IsDir            bool

	isEncrypted, isLink bool
	reader              *Reader
}

// String returns the member's path.
func (m Member) String() string { return m.Path }

// File returns the member as the input of a writer.
func (m Member) File() formats.File {
	if m.IsDir {
		return formats.File{Path: m.Path, IsDir: true}
	}
	return formats.File{Path: m.Path, Size: m.Size, ModTime: m.ModTime, Source: m}
}

// Open returns a stream of the decoded bytes. If their size or CRC is wrong,
// the read that would give the last of them fails instead. The stream is also an
// [fs.File] and an [io.Seeker], and for a stored member an [io.ReaderAt].
//
// For a link, an encrypted member or an unknown method, the error wraps
// [errors.ErrUnsupported].
func (m Member) Open() (io.ReadCloser, error) { return m.open() }

func (m Member) open() (fs.File, error) {
	file, err := m.packed()
	if err != nil {
		return nil, err
	}
	return file.Open(), nil
}

// ReadAll returns the decoded and checked bytes, in buf if that is large enough.
func (m Member) ReadAll(buf []byte) ([]byte, error) {
	file, err := m.packed()
	if err != nil {
		return nil, err
	}
	return file.ReadAll(buf)
}

// encoded returns the bytes as they lie in the archive, unchecked.
func (m Member) encoded() (*io.SectionReader, error) {
	file, err := m.packed()
	return io.NewSectionReader(file.Archive, file.Offset, file.StoredSize), err
}

var crc = unpack.Hash{Update: func(sum uint64, data []byte) uint64 {
	return uint64(crc32.Update(uint32(sum), crc32.IEEETable, data))
}}

func (m Member) packed() (unpack.File, error) {
	extent := unpack.Extent{Archive: m.reader.archive, StoredSize: m.StoredSize, Size: m.Size, Codec: codecs[m.Method]}
	err := m.checkSupported()
	if err == nil {
		extent.Offset, err = m.DataOffset()
	}
	if err != nil {
		return unpack.File{}, &fs.PathError{Op: "open", Path: m.Path, Err: err}
	}
	return unpack.File{Extent: extent, Path: m.Path, ModTime: m.ModTime, Hash: &crc, Sum: uint64(m.CRC)}, nil
}

func (m Member) checkSupported() error {
	var cause string
	switch _, known := codecs[m.Method]; {
	case m.isEncrypted:
		cause = "it is encrypted"
	case m.isLink:
		cause = "it is a symbolic link"
	case !known:
		cause = fmt.Sprintf("it is compressed with %v, and only deflate and bzip2 can be read", m.Method)
	default:
		return nil
	}
	return fmt.Errorf("%w: %s; unpack the archive with 7-Zip, and pack the folder", errors.ErrUnsupported, cause)
}

// DataOffset returns where the stored bytes start. It has to read the member's header.
func (m Member) DataOffset() (int64, error) {
	header := make([]byte, localSize)
	if err := unpack.ReadFull(m.reader.archive, header, m.HeaderOffset); err != nil {
		return 0, err
	}
	offset := m.HeaderOffset + localSize + int64(le.Uint16(header[26:])) + int64(le.Uint16(header[28:]))
	if string(header[:4]) != localMagic || m.StoredSize > m.reader.start-offset {
		return 0, formats.Corruptf("its header, at %d, is wrong", m.HeaderOffset)
	}
	return offset, nil
}
