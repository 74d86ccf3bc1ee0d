package vfs

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
)

// A parser reads a header in one forward pass.
type parser struct {
	size       int64
	fieldsSize int // what follows a file's name
	in         *bufio.Reader
	offset     int64
	pathBytes  int64
	complaints formats.Problems // flaws that the game puts up with
}

func (p *parser) magic() error {
	magic, err := p.next(len(Magic))
	switch {
	case err != nil || string(magic) == Magic:
		return err
	case string(magic) == VoidMagic:
		p.fieldsSize = voidFieldsSize
		return nil
	}
	return formats.Corruptf("it starts with %q instead of %q", magic, Magic)
}

// next returns n bytes, which are valid until the next call.
func (p *parser) next(n int) ([]byte, error) {
	b, err := p.in.Peek(n)
	if errors.Is(err, io.EOF) {
		return nil, formats.Corruptf("the file ends inside its header; was a copy cut short?")
	}
	if err != nil {
		return nil, err
	}
	p.offset += int64(n)
	_, err = p.in.Discard(n)
	return b, err
}

func (p *parser) directory(dir *Entry, depth int) error {
	if depth > formats.MaxDepth {
		return formats.Corruptf("%w: folders are nested over %d deep", formats.ErrTooLarge, formats.MaxDepth)
	}
	counts, err := p.next(countsSize)
	if err != nil {
		return err
	}
	dirs, files := int64(le.Uint32(counts)), int64(le.Uint32(counts[4:]))
	if dirs*(1+countsSize)+files*int64(1+p.fieldsSize) > p.size-p.offset {
		return formats.Corruptf("the %d folders and %d files declared at offset %d do not fit the file; was a copy cut short?", dirs, files, p.offset-countsSize)
	}
	if p.pathBytes += (dirs + files) * entryCost; p.pathBytes > MaxPathBytes {
		return errTooManyPaths
	}
	prefix := ""
	if depth > 0 {
		prefix = dir.Path + "/"
	}
	dir.children = make([]Entry, files+dirs)
	for i := range dir.children {
		child := &dir.children[i]
		child.position = int32(i)
		if err := p.name(child, prefix); err != nil {
			return err
		}
		if child.IsDir = int64(i) >= files; child.IsDir {
			err = p.directory(child, depth+1)
		} else {
			err = p.file(child)
		}
		if err != nil {
			return err
		}
	}
	p.index(dir)
	return nil
}

var errTooManyPaths = formats.Corruptf("%w: the paths take over %d bytes", formats.ErrTooLarge, MaxPathBytes)

func (p *parser) name(entry *Entry, prefix string) error {
	b, err := p.next(1)
	if err != nil {
		return err
	}
	length := int(b[0])
	if length >= 0x80 {
		if b, err = p.next(1); err != nil {
			return err
		}
		length = length&0x7f | int(b[0])<<7
	}
	if p.pathBytes += int64(len(prefix) + length); p.pathBytes > MaxPathBytes {
		return errTooManyPaths
	}
	if b, err = p.next(length); err != nil {
		return err
	}
	entry.Path, entry.nameLength = prefix+string(b), uint16(length)
	if err := checkName(entry.name()); err != nil {
		p.complain(entry, err)
	}
	return nil
}

func (p *parser) file(entry *Entry) error {
	b, err := p.next(p.fieldsSize)
	if err != nil {
		return err
	}
	offset, filetime := b[4:], b[8:]
	if p.fieldsSize == voidFieldsSize {
		offset, filetime = b[8:], b[16:]
	}
	entry.Size, entry.Offset, entry.filetime = int64(le.Uint32(b)), int64(le.Uint32(offset)), le.Uint64(filetime)
	if entry.Size > 0 && entry.Offset+entry.Size > p.size {
		return formats.Corruptf("%.200q (%d bytes at %d) lies past the end of the file; was a copy cut short?", entry.Path, entry.Size, entry.Offset)
	}
	return nil
}

var errRepeated = errors.New("is repeated, and hides the earlier entry")

// index sorts a folder for lookups. Of equal names, the last one stays.
func (p *parser) index(dir *Entry) {
	slices.SortFunc(dir.children, func(a, b Entry) int {
		if order := compareNames(a.name(), b.name()); order != 0 {
			return order
		}
		return int(b.position - a.position)
	})
	kept := dir.children[:0]
	for _, child := range dir.children {
		if last := len(kept) - 1; last >= 0 && compareNames(kept[last].name(), child.name()) == 0 {
			p.complain(&kept[last], errRepeated)
		} else {
			kept = append(kept, child)
		}
	}
	dir.children = kept
}

func (p *parser) complain(entry *Entry, flaw error) {
	const maxComplaints = 1000 // a hostile header can earn millions
	if len(p.complaints) < maxComplaints {
		p.complaints = append(p.complaints, formats.Corruptf("%.200q: the name %w", entry.Path, flaw))
	}
}
