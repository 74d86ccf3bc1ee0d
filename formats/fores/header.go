package fores

import (
	"encoding/binary"
	"io"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fnv"
	"github.com/rules-pak/rules_pak/internal/unpack"
)

// A base pack is its header, the payloads and the catalog:
//
//	 0  "FORS", major (u16), minor (u16)
//	 8  PackHash, of everything after the header
//	16  catalog offset
//	24  catalog stored size
//	32  catalog decoded size
//	40  catalog codec (u32), entry count (u32)
//	48  data offset, always 80
//	56  data size
//	64  ContentHash
//	72  hash of the bytes above
const headerSize = 80

const majorVersion, minorVersion = 2, 0

var le = binary.LittleEndian

type header struct {
	packHash uint64
	catalog  catalogLocation
}

func (h header) encode() []byte {
	b := startRecord(Magic)
	b = le.AppendUint64(b, h.packHash)
	b = le.AppendUint64(b, h.catalog.offset)
	b = le.AppendUint64(b, h.catalog.storedSize)
	b = le.AppendUint64(b, h.catalog.size)
	b = le.AppendUint32(b, uint32(h.catalog.codec))
	b = le.AppendUint32(b, h.catalog.count)
	b = le.AppendUint64(b, headerSize)
	b = le.AppendUint64(b, h.catalog.offset-headerSize)
	b = le.AppendUint64(b, h.catalog.contentHash)
	return sealRecord(b)
}

// data is where the payloads of the base lie.
func (h header) data() region { return region{headerSize, int64(h.catalog.offset)} }

func readHeader(file io.ReaderAt, fileSize int64) (header, error) {
	b, err := readFirstRecord(file, fileSize, Magic, headerSize)
	if err != nil {
		return header{}, err
	}
	h := header{le.Uint64(b[8:]), catalogLocation{
		offset:      le.Uint64(b[16:]),
		storedSize:  le.Uint64(b[24:]),
		size:        le.Uint64(b[32:]),
		codec:       Codec(le.Uint32(b[40:])),
		count:       le.Uint32(b[44:]),
		contentHash: le.Uint64(b[64:]),
	}}
	offset, size := h.catalog.offset, uint64(fileSize)
	if offset < headerSize || le.Uint64(b[48:]) != headerSize || le.Uint64(b[56:]) != offset-headerSize {
		return header{}, formats.Corruptf("the header's data and catalog offsets disagree")
	}
	if offset > size || h.catalog.storedSize != size-offset {
		return header{}, formats.Corruptf("the catalog (%d bytes at %d) does not end the file of %d bytes; was a copy cut short?", h.catalog.storedSize, offset, size)
	}
	return h, nil
}

// Every header and footer of the format is a record that starts with a magic
// and the version, and ends with the hash of all before it.

func startRecord(magic string) []byte {
	b := append(make([]byte, 0, headerSize), magic...)
	return le.AppendUint16(le.AppendUint16(b, majorVersion), minorVersion)
}

func sealRecord(b []byte) []byte { return le.AppendUint64(b, fnv.Sum(b)) }

func readFirstRecord(file io.ReaderAt, fileSize int64, magic string, size int) ([]byte, error) {
	if fileSize < int64(size) {
		return nil, formats.Corruptf("%d bytes are too few for a header", fileSize)
	}
	b := make([]byte, size)
	if err := unpack.ReadFull(file, b, 0); err != nil {
		return nil, err
	}
	return b, checkRecord(b, magic)
}

func checkRecord(b []byte, magic string) error {
	if string(b[:4]) != magic {
		return formats.Corruptf("it starts with %q instead of %q", b[:4], magic)
	}
	if major, minor := le.Uint16(b[4:]), le.Uint16(b[6:]); major != majorVersion || minor != minorVersion {
		return formats.Corruptf("it has format version %d.%d, and only %d.%d can be read", major, minor, majorVersion, minorVersion)
	}
	if end := len(b) - 8; fnv.Sum(b[:end]) != le.Uint64(b[end:]) {
		return formats.Corruptf("the header fails its checksum")
	}
	return nil
}
