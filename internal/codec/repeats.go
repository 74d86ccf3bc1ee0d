package codec

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// A repeats says what a search for matches would find.
type repeats int

const (
	fewRepeats   repeats = iota
	shortRepeats         // mostly of minMatch bytes, as in a table of floats
	longRepeats
)

// minMatch is the shortest match that the fast levels find.
const minMatch = 4

// findRepeats tells whether matches would save enough bytes of data, whose bytes
// otherwise take bitsPerByte each.
func findRepeats(data []byte, bitsPerByte, enough int) repeats {
	// The quick look overrates a word that comes often, so a close one has the last say.
	noteStride, probeStride := stridesFor(len(data))
	if noteStride > 1 && probeRepeats(data, bitsPerByte, enough*3/4, noteStride, probeStride) == fewRepeats {
		return fewRepeats
	}
	return probeRepeats(data, bitsPerByte, enough, 1, probeStride)
}

// stridesFor gives short data a closer look, so that a gain of 5% means several hits.
func stridesFor(size int) (note, probe int) {
	switch {
	case size < 1<<10:
		return 1, 3
	case size < 4<<10:
		return 3, 5
	case size < 16<<10:
		return 5, 7
	case size < 64<<10:
		return 11, 13
	case size < 256<<10:
		return 17, 23
	}
	return 31, 37
}

// probeRepeats notes the word at every few places, and looks up the word at every
// few others. The two strides have no common factor, so a repeat is met once in
// the product of them, whatever its distance. It stops once it has found enough.
func probeRepeats(data []byte, bitsPerByte, enough, noteStride, probeStride int) repeats {
	var saved, savedByShort int64
	search := wordSearch{noteStride: noteStride, probeStride: probeStride}
	for at := search.next(data, probeStride); at+8 <= len(data); at = search.next(data, at+probeStride) {
		distance := search.distance(data, at)
		length := matchLength(data, at, distance)
		// The hit stands for the repeats that the strides miss. A long one is
		// measured instead, or a run would be counted at every probe.
		start := at
		for length == 8 && at+probeStride+8 <= len(data) && matchLength(data, at+probeStride, distance) == 8 {
			at += probeStride
		}
		search.noted += max(at-probeStride-search.noted, 0) / noteStride * noteStride
		gain := int64(firstByteSaving(length, distance, bitsPerByte)) * int64(max(noteStride*probeStride, at-start))
		if length == minMatch {
			savedByShort += gain
		}
		if saved += gain; saved > int64(enough)*8*whole {
			if savedByShort > saved/2 {
				return shortRepeats
			}
			return longRepeats
		}
	}
	return fewRepeats
}

// A wordSearch finds words that have come before.
type wordSearch struct {
	noteStride, probeStride int
	noted                   int
	places                  [1 << slotBits]uint16 // the low bits of where a word was last noted
}

const slotBits = 13

func slotOf(word uint32) uint32 { return word * 0x9e3779b1 >> (32 - slotBits) }

// wordAt has no bounds check, which would double the time of the search.
func wordAt(data *byte, at int) uint32 {
	return binary.LittleEndian.Uint32((*[minMatch]byte)(unsafe.Add(unsafe.Pointer(data), at))[:])
}

// next returns the first probe from at on whose word is in the window, or a place
// too near the end. It reads no word after a probe's.
func (s *wordSearch) next(data []byte, at int) int {
	start, noted, noteStride, probeStride := unsafe.SliceData(data), s.noted, s.noteStride, s.probeStride
	for ; at+8 <= len(data); at += probeStride {
		for ; noted < at; noted += noteStride {
			s.places[slotOf(wordAt(start, noted))] = uint16(noted)
		}
		word := wordAt(start, at)
		if distance := int(uint16(at) - s.places[slotOf(word)]); wordAt(start, at-distance) == word && distance > 0 && distance <= WindowSize {
			break
		}
	}
	s.noted = noted
	return at
}

func (s *wordSearch) distance(data []byte, at int) int {
	return int(uint16(at) - s.places[slotOf(binary.LittleEndian.Uint32(data[at:]))])
}

// matchLength counts up to 8.
func matchLength(data []byte, at, distance int) int {
	from := at - distance
	return bits.TrailingZeros64(binary.LittleEndian.Uint64(data[at:at+8])^binary.LittleEndian.Uint64(data[from:from+8])) / 8
}

// firstByteSaving returns the bits that a match saves over one that starts a byte
// later. So the savings of all places in a match add up to what the match saves.
func firstByteSaving(length, distance, bitsPerByte int) int {
	saving := max(length*bitsPerByte-(10+bits.Len(uint(distance)))*whole, 0)
	switch length {
	case minMatch:
		return saving
	case 8: // or any longer
		return bitsPerByte
	}
	return min(saving, bitsPerByte)
}
