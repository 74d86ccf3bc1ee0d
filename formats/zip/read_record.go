package zip

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rules-pak/rules_pak/internal/filetime"
	"golang.org/x/text/encoding"
)

// A record describes one member in the central directory:
//
//	 5  the creator's system (u8)        28  name, extra and comment lengths (u16s)
//	 8  flags (u16), method (u16)        38  attributes (u32); Unix has its mode in the upper half
//	12  DOS time (u16), date (u16)       42  offset of the member's header (u32)
//	16  CRC, stored size, size (u32s)    46  name, extra fields, comment
type record []byte

const (
	flagEncrypted = 1 << 0
	flagUTF8      = 1 << 11
)

// The tags of extra fields.
const (
	zip64Tag       = 0x0001
	ntfsTimesTag   = 0x000a
	unixTimesTag   = 0x5455
	unicodePathTag = 0x7075
)

func (r record) u16(at int) int { return int(le.Uint16(r[at:])) }

func (r record) size() int { return centralSize + r.u16(28) + r.u16(30) + r.u16(32) }

// extra returns the body of an extra field, or nil.
func (r record) extra(tag uint16) []byte {
	for rest := r[centralSize+r.u16(28):][:r.u16(30)]; len(rest) >= 4 && 4+rest.u16(2) <= len(rest); rest = rest[4+rest.u16(2):] {
		if le.Uint16(rest) == tag {
			return rest[4:][:rest.u16(2)]
		}
	}
	return nil
}

// The kinds of file in a Unix mode.
const unixKind, unixFolder, unixLink = 0o170000, 0o040000, 0o120000

func (r record) unixKind() int {
	const unix, macOS = 3, 19
	if r[5] != unix && r[5] != macOS {
		return 0
	}
	return r.u16(40) & unixKind
}

// member returns the fields that are quick to parse: not the path or the time.
func (r record) member() Member {
	m := Member{
		Method: Method(r.u16(10)), CRC: le.Uint32(r[16:]),
		StoredSize: int64(le.Uint32(r[20:])), Size: int64(le.Uint32(r[24:])), HeaderOffset: int64(le.Uint32(r[42:])),
		isEncrypted: r.u16(8)&flagEncrypted != 0, isLink: r.unixKind() == unixLink,
	}
	if max(m.Size, m.StoredSize, m.HeaderOffset) == math.MaxUint32 {
		wide := r.extra(zip64Tag)
		for _, field := range []*int64{&m.Size, &m.StoredSize, &m.HeaderOffset} {
			if *field == math.MaxUint32 && len(wide) >= 8 {
				*field, wide = int64(le.Uint64(wide)), wide[8:]
			}
		}
	}
	return m
}

// path returns the name as unzip makes a path of it. A folder's ends in "/", and
// the root's is empty.
func (r record) path(legacy encoding.Encoding) (string, error) {
	name, err := r.name(legacy)
	// Decoding comes first: the second byte of a Shift JIS character can be a backslash.
	path := strings.ReplaceAll(name, `\`, "/")
	for strings.HasPrefix(path, "/") || strings.HasPrefix(path, "./") {
		path = path[1:]
	}
	const dosFolder = 0x10
	if isMarkedFolder := r[38]&dosFolder != 0 || r.unixKind() == unixFolder; isMarkedFolder && le.Uint32(r[24:]) == 0 && path != "" && !strings.HasSuffix(path, "/") {
		path += "/"
	}
	return path, err
}

func (r record) name(legacy encoding.Encoding) (string, error) {
	name := r[centralSize:][:r.u16(28)]
	// The field has a version and the CRC of the name that it stands for. A tool
	// that does not know it may have renamed the member since.
	if field := r.extra(unicodePathTag); len(field) > 5 && field[0] == 1 && le.Uint32(field[1:]) == crc32.ChecksumIEEE(name) && utf8.Valid(field[5:]) {
		return string(field[5:]), nil
	}
	if legacy == nil || r.u16(8)&flagUTF8 != 0 && utf8.Valid(name) {
		return string(name), nil
	}
	decoded, err := legacy.NewDecoder().Bytes(name)
	if err != nil || bytes.Contains(decoded, []byte(string(utf8.RuneError))) {
		return "", fmt.Errorf("the name %.200q is not in the encoding %v; try another", []byte(name), legacy)
	}
	return string(decoded), nil
}

// modTime prefers the fields that know their time zone. A DOS time is taken for UTC.
func (r record) modTime() time.Time {
	if field := r.extra(ntfsTimesTag); len(field) >= 16 && le.Uint16(field[4:]) == 1 {
		return filetime.Time(le.Uint64(field[8:]))
	}
	if field := r.extra(unixTimesTag); len(field) >= 5 && field[0]&1 != 0 {
		return time.Unix(int64(le.Uint32(field[1:])), 0).UTC()
	}
	clock, date := r.u16(12), r.u16(14)
	return time.Date(1980+date>>9, time.Month(date>>5&0xf), date&0x1f, clock>>11, clock>>5&0x3f, clock&0x1f*2, 0, time.UTC)
}
