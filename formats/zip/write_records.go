package zip

import (
	"bufio"
	"io"
	"math"
	"unicode/utf8"

	"github.com/rules-pak/rules_pak/internal/pipeline"
)

const (
	// The versions of the format that a reader needs, times ten.
	plainVersion, zip64Version = 20, 45
	// Info-ZIP takes the names in an archive from DOS for code page 437, even if
	// they are marked as UTF-8.
	madeOnUnix = 3 << 8

	dosDate2000 = (2000-1980)<<9 | 1<<5 | 1

	fileAttributes   = 0o100644 << 16
	folderAttributes = (unixFolder|0o755)<<16 | 0x10 // the low bits are those of DOS

	// A field with all bits set says that the number is in a ZIP64 record.
	wideMark = math.MaxUint32
)

// An entry is a member as it is written.
type entry struct {
	pipeline.File
	pipeline.Payload
}

// appendShared appends the fields that a member's header and its [record] have
// in common, from the version to the length of the extra fields.
func (e entry) appendShared(b []byte, wide []int64) []byte {
	var flags uint16
	if utf8.ValidString(e.Path) {
		flags = flagUTF8
	}
	method := Stored
	if e.Deflated {
		method = Deflated
	}
	storedSize, size := uint32(e.StoredSize), uint32(e.Size)
	if e.Size >= wideMark {
		storedSize, size = wideMark, wideMark
	}
	b = le.AppendUint16(b, e.version())
	b = le.AppendUint16(b, flags)
	b = le.AppendUint16(b, uint16(method))
	b = le.AppendUint32(b, dosDate2000<<16)
	b = le.AppendUint32(b, uint32(e.Sum))
	b = le.AppendUint32(b, storedSize)
	b = le.AppendUint32(b, size)
	b = le.AppendUint16(b, uint16(len(e.Path)))
	return le.AppendUint16(b, uint16(extraSize(wide)))
}

// wideSizes returns the sizes for a ZIP64 extra field, if they need one.
func (e entry) wideSizes() []int64 {
	if e.Size < wideMark {
		return nil
	}
	return []int64{e.Size, e.StoredSize}
}

func (e entry) headerOffset() int64 { return e.Offset - int64(localHeaders{}.Size(e.File)) }

func (e entry) version() uint16 {
	if max(e.Size, e.headerOffset()) >= wideMark {
		return zip64Version
	}
	return plainVersion
}

func extraSize(wide []int64) int {
	if len(wide) == 0 {
		return 0
	}
	return 4 + 8*len(wide)
}

func appendExtra(b []byte, wide []int64) []byte {
	if len(wide) > 0 {
		b = le.AppendUint16(le.AppendUint16(b, zip64Tag), uint16(8*len(wide)))
	}
	for _, number := range wide {
		b = le.AppendUint64(b, uint64(number))
	}
	return b
}

// localHeaders have the CRC and the sizes. Streaming readers refuse a stored
// member that puts them in a data descriptor after its bytes.
type localHeaders struct{}

func (localHeaders) Size(file pipeline.File) int {
	return localSize + len(file.Path) + extraSize(entry{File: file}.wideSizes())
}

func (localHeaders) Append(b []byte, file pipeline.File, payload pipeline.Payload) []byte {
	e := entry{file, payload}
	wide := e.wideSizes()
	return appendExtra(append(e.appendShared(append(b, localMagic...), wide), e.Path...), wide)
}

func (e entry) appendRecord(b []byte) []byte {
	wide := e.wideSizes()
	if e.headerOffset() >= wideMark {
		wide = append(wide, e.headerOffset())
	}
	attributes := uint32(fileAttributes)
	if e.IsDir {
		attributes = folderAttributes
	}
	b = le.AppendUint16(append(b, centralMagic...), madeOnUnix|e.version())
	b = e.appendShared(b, wide)
	b = append(b, make([]byte, 6)...) // no comment, the first disk, and not marked as text
	b = le.AppendUint32(b, attributes)
	b = le.AppendUint32(b, uint32(min(e.headerOffset(), wideMark)))
	return appendExtra(append(b, e.Path...), wide)
}

// writeDirectory writes all that follows the members, and returns where it ends.
func writeDirectory(out io.WriterAt, files []pipeline.File, data pipeline.Data) (int64, error) {
	buffered := bufio.NewWriterSize(io.NewOffsetWriter(out, data.End), 64<<10)
	var size int64
	for i, file := range files {
		n, _ := buffered.Write(entry{file, data.Payloads[i]}.appendRecord(buffered.AvailableBuffer())) // Flush reports any failure
		size += int64(n)
	}
	n, _ := buffered.Write(appendEnd(nil, int64(len(files)), size, data.End))
	return data.End + size + int64(n), buffered.Flush()
}

// appendEnd appends the records that lead to a directory of count members.
func appendEnd(b []byte, count, size, offset int64) []byte {
	if count >= math.MaxUint16 || max(size, offset) >= wideMark {
		b = le.AppendUint64(append(b, end64Magic...), end64Size-12) // the size of the rest
		b = le.AppendUint16(le.AppendUint16(b, madeOnUnix|zip64Version), zip64Version)
		for _, field := range []int64{0, count, count, size, offset} { // the disks' numbers come first
			b = le.AppendUint64(b, uint64(field))
		}
		b = le.AppendUint32(append(b, locatorMagic...), 0)
		b = le.AppendUint64(b, uint64(offset+size))
		b = le.AppendUint32(b, 1) // disk in all
	}
	b = le.AppendUint32(append(b, endMagic...), 0)
	for range 2 { // on this disk, and in all
		b = le.AppendUint16(b, uint16(min(count, math.MaxUint16)))
	}
	b = le.AppendUint32(b, uint32(min(size, wideMark)))
	b = le.AppendUint32(b, uint32(min(offset, wideMark)))
	return le.AppendUint16(b, 0)
}
