package zip

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/unpack"
	"golang.org/x/text/encoding"
)

// An archive is found from its end:
//
//	anything  members  central directory  [ZIP64 end  locator]  end  comment
//
//	end                                ZIP64 end
//	 4  this disk (u16)                16  this disk (u32)
//	10  member count (u16)             32  member count
//	12  directory size (u32)           40  directory size
//	16  directory offset (u32)         48  directory offset
//	20  comment length (u16)
const (
	localMagic   = "PK\x03\x04"
	centralMagic = "PK\x01\x02"
	end64Magic   = "PK\x06\x06"
	locatorMagic = "PK\x06\x07"
	endMagic     = "PK\x05\x06"

	localSize   = 30
	centralSize = 46
	end64Size   = 56
	locatorSize = 20
	endSize     = 22
)

var le = binary.LittleEndian

// A directory is the central directory as it lies in the file. Its records are
// parsed on demand, which keeps opening quick and small.
type directory struct {
	records []byte
	count   uint64
	start   int64 // in the file
	// shift is added to every offset. It is the size of what was put before the
	// archive, as in "cat love.exe game.love".
	shift int64
}

func readDirectory(file io.ReaderAt, size int64) (directory, error) {
	// Few archives have a long comment, so a short read comes first.
	for _, reach := range []int64{1 << 10, math.MaxUint16 + endSize} {
		tail := make([]byte, min(size, reach+end64Size+locatorSize))
		tailStart := size - int64(len(tail))
		if err := unpack.ReadFull(file, tail, tailStart); err != nil {
			return directory{}, err
		}
		for at := len(tail); ; {
			if at = bytes.LastIndex(tail[:at], []byte(endMagic)); at < 0 || int64(len(tail)-at) > reach {
				break
			}
			// A comment can hold the magic by chance.
			if d, err := directoryBefore(file, tail, tailStart, at); !errors.Is(err, ErrNotZIP) {
				return d, err
			}
		}
	}
	return directory{}, ErrNotZIP
}

// directoryBefore reads the directory whose end record is at tail[at:].
func directoryBefore(file io.ReaderAt, tail []byte, tailStart int64, at int) (directory, error) {
	end := tail[at:]
	if len(end) < endSize || int(le.Uint16(end[20:])) > len(end)-endSize {
		return directory{}, ErrNotZIP
	}
	disk, count := uint32(le.Uint16(end[4:])), uint64(le.Uint16(end[10:]))
	size, offset := uint64(le.Uint32(end[12:])), uint64(le.Uint32(end[16:]))
	// The ZIP64 end is found by its position, since the offset in the locator is
	// wrong if a program was put before the archive.
	if at64 := at - locatorSize - end64Size; at64 >= 0 && hasMagic(tail[at64:], end64Magic) && hasMagic(tail[at-locatorSize:], locatorMagic) {
		at, end = at64, tail[at64:]
		disk, count, size, offset = le.Uint32(end[16:]), le.Uint64(end[32:]), le.Uint64(end[40:]), le.Uint64(end[48:])
	}
	directoryEnd := uint64(tailStart) + uint64(at)
	if size > directoryEnd || size > math.MaxInt32 || count > size/centralSize {
		return directory{}, ErrNotZIP
	}
	d := directory{count: count, start: int64(directoryEnd - size)}
	if found, err := hasMagicAt(file, d.start, centralMagic); err != nil || size > 0 && !found {
		return directory{}, cmp.Or(err, ErrNotZIP)
	}
	if disk != 0 {
		return directory{}, fmt.Errorf(`%w: this is the last part of a split ZIP; join the parts with "zip -s 0 IN.zip --out OUT.zip"`, errors.ErrUnsupported)
	}
	if offset > uint64(d.start) {
		return directory{}, formats.Corruptf("the central directory is not where it should be; a part of the file is missing")
	}
	if d.shift = d.start - int64(offset); d.shift > 0 {
		// If the file also starts as a ZIP, it was cut short, and the end that was
		// found belongs to a ZIP that is stored inside it.
		if isNested, err := hasMagicAt(file, 0, localMagic); err != nil || isNested {
			return directory{}, cmp.Or(err, ErrNotZIP)
		}
	}
	d.records = make([]byte, size)
	return d, unpack.ReadFull(file, d.records, d.start)
}

func hasMagic(b []byte, magic string) bool { return bytes.HasPrefix(b, []byte(magic)) }

func hasMagicAt(file io.ReaderAt, offset int64, magic string) (bool, error) {
	b := make([]byte, len(magic))
	err := unpack.ReadFull(file, b, offset)
	return string(b) == magic, err
}

// listed is what a reader keeps for each member.
type listed struct {
	path   string // a folder's ends in "/"
	record int    // offset in the directory
}

// list checks every record, and returns the members in the directory's order.
func (d directory) list(names encoding.Encoding) ([]listed, error) {
	all := make([]listed, 0, d.count)
	var count uint64
	// Members that claim more bytes than there are must overlap, as those of a zip bomb do.
	unclaimed := d.start
	for at := 0; at < len(d.records); count++ {
		rest := d.records[at:]
		if len(rest) < centralSize || !hasMagic(rest, centralMagic) || record(rest).size() > len(rest) {
			return nil, formats.Corruptf("record %d of the central directory is wrong", count)
		}
		r := d.recordAt(at)
		path, err := r.path(names)
		if err != nil {
			return nil, err
		}
		m := r.member()
		if m.StoredSize > unclaimed || !m.hasPossibleSizes() || m.HeaderOffset < 0 || m.HeaderOffset > d.start-d.shift {
			return nil, formats.Corruptf("%.200q declares more bytes than the file can hold", path)
		}
		if path != "" {
			all = append(all, listed{path, at})
		}
		unclaimed, at = unclaimed-m.StoredSize, at+len(r)
	}
	// Tools from before ZIP64 let the count wrap around.
	if uint16(count) != uint16(d.count) && d.count != math.MaxUint16 {
		return nil, formats.Corruptf("the central directory has %d members, and declares %d", count, d.count)
	}
	return all, nil
}

func (d directory) recordAt(at int) record { return d.records[at:][:record(d.records[at:]).size()] }

func (m Member) hasPossibleSizes() bool {
	switch {
	case m.Size < 0 || m.StoredSize < 0:
		return false
	case m.Method == Stored:
		return m.Size == m.StoredSize || m.isEncrypted
	}
	return m.Method != Deflated || m.Size/unpack.MaxInflation <= m.StoredSize
}
