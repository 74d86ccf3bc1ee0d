package delta

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/content"
)

// A parser reads a recipe. It keeps its first error, and reads zeros from then on.
type parser struct {
	Job
	Result
	text []byte
	err  error

	old   []*archive.Entry
	made  []formats.File // the entries of all targets so far
	room  int64          // for the sizes of further ones
	known stream
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = formats.Corruptf("the delta does not fit: %w", fmt.Errorf(format, args...))
	}
}

func (p *parser) number(limit int64) int64 {
	n, width := binary.Uvarint(p.text)
	if width <= 0 || limit < 0 || n > uint64(limit) {
		p.fail("a number is missing, or over its limit of %d", limit)
	}
	if p.err != nil {
		return 0
	}
	p.text = p.text[width:]
	return int64(n)
}

func (p *parser) upTo(limit int) int { return int(p.number(int64(limit))) }

func (p *parser) string() string {
	size := p.upTo(len(p.text) - 1)
	if size > len(p.text) {
		p.fail("a text is cut short")
		return ""
	}
	text := string(p.text[:size])
	p.text = p.text[size:]
	return text
}

func (p *parser) format() archive.Format {
	format := archive.Format(p.string())
	if format != "" && format.Spec() == nil {
		p.fail("it names the format %.20q", format)
	}
	return format
}

func (p *parser) parse() error {
	for _, source := range p.Sources {
		if p.source(source); p.err != nil {
			return p.err
		}
	}
	p.room = mostMade(p.room, p.Delta.Size())
	p.made = make([]formats.File, 0, len(p.old)+len(p.old)/16)
	ends := make([]int, len(p.Targets))
	for i, sizes := range p.Targets {
		p.target(sizes)
		ends[i] = len(p.made)
	}
	p.layOutKnown()
	if copy(p.FreshSum[:], p.text); len(p.text) != len(p.FreshSum) {
		p.fail("it does not end with a sum")
	}
	start := 0
	for i, end := range ends {
		p.Files[i].Entries, start = p.made[start:end:end], end
	}
	return p.err
}

func (p *parser) source(source Source) {
	v := Whole(source.Base, source.Size, content.Sum{})
	if format := p.format(); format != "" && p.err == nil {
		var err error
		if v, err = Open(source.Location); err != nil {
			p.fail("%w", err)
			return
		}
	}
	p.sources, p.room = append(p.sources, v), p.room+v.Unpacked()
	for i := range v.Entries {
		p.old = append(p.old, &v.Entries[i])
	}
}

func (p *parser) target(sizes Sizes) {
	file, start := Made{Format: p.format(), Level: p.upTo(codec.MaxLevel)}, len(p.made)
	room := sizes.Unpacked
	if file.Format == "" {
		room = sizes.Size
	}
	if p.room -= room; p.room < 0 {
		p.fail("a delta of %d bytes may not make so much", p.Delta.Size())
	}
	add := func(entry formats.File) {
		if room -= entry.Size; room < 0 || len(p.made) >= len(p.old)+maxAdded {
			p.fail("it makes more than is listed")
		}
		p.made = append(p.made, entry)
	}
	for kind := p.upTo(recordFresh); kind != recordEnd; kind = p.upTo(recordFresh) {
		p.record(kind, add)
	}
	if room > 0 || file.Format == "" && (len(p.made) != start+1 || p.made[start].IsDir) {
		p.fail("it makes less than is listed")
	}
	p.Files = append(p.Files, file)
}

func (p *parser) record(kind int, add func(formats.File)) {
	entry := formats.File{ModTime: timeOf(uint64(p.number(math.MaxInt64)))}
	switch kind {
	case recordKeep:
		start := p.upTo(len(p.old))
		for _, old := range p.old[start : start+p.upTo(len(p.old)-start)] {
			kept := old.File
			if !entry.ModTime.IsZero() {
				kept.ModTime = entry.ModTime
			}
			if add(kept); p.err != nil {
				return
			}
		}
		return
	case recordFolder:
		entry.IsDir = p.number(0) == 0
	case recordFresh:
		entry.Size = p.number(p.ScratchSize - p.Fresh)
		entry.Source = content.NewSection(p.Scratch, p.Fresh, entry.Size)
		p.Fresh += entry.Size
	default:
		var origin formats.File
		if n := p.upTo(len(p.old) + len(p.made)); n < len(p.old) {
			origin = p.old[n].File
		} else if n -= len(p.old); n < len(p.made) {
			origin = p.made[n]
		}
		if entry.Size, entry.Source = origin.Size, origin.Source; origin.IsDir || origin.Source == nil {
			p.fail("an entry is a copy of no file")
		} else if kind == recordRecode {
			entry.Source = decoded{origin.Source}
		}
	}
	entry.Path = p.string()
	add(entry)
}

func (p *parser) layOutKnown() {
	const longestHole = 1 << 40
	room, isRead := p.ScratchSize-p.Fresh, map[int]bool{}
	for {
		p.known.size += p.number(longestHole)
		n := p.upTo(len(p.old)) - 1
		if n < 0 {
			return
		}
		if needsScratch(p.old[n]) {
			room -= p.old[n].Size
		}
		if room < 0 || isRead[n] || p.old[n].IsDir {
			p.fail("it reads more than is listed")
		}
		isRead[n] = true
		p.known.add(p.old[n])
	}
}
