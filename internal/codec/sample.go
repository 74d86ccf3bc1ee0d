package codec

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Gains are shares of the data, in parts of whole.
const whole = 1 << 16

// Compressible reports whether deflating data, a piece or a whole small file,
// is worth a try. It says no only to data that looks like noise throughout, as
// PNG and Ogg do, and decides in integer arithmetic from its arguments alone.
func Compressible(data []byte, level, minGain int) bool {
	if level == 0 || minGain >= 100 {
		return false
	}
	// Samples cannot tell a smaller gain from chance.
	const minSampledGain = 3
	if minGain < minSampledGain || len(data) < 4*sampleSize {
		return true
	}
	// The estimates are rough, so half the gain is enough. A large minGain does
	// not raise the bar: it applies to the file, and this may be its worst piece.
	enough := int64(min(minGain, 5)) * whole / 100 / 2
	if level > lastFastLevel {
		enough /= 2
	}
	return hasSkew(data, enough) || hasRepeats(data, enough)
}

const sampleSize = 256

// hasSkew estimates whether uneven byte frequencies save enough, from short
// samples at even distances. Each is judged alone, so that a small stretch of
// padding or text is not drowned by the noise around it.
func hasSkew(data []byte, enough int64) bool {
	const (
		minSamples = 64
		maxStride  = 2039 // a prime, so that records of no usual size hide from it
	)
	stride := min(max(len(data)/minSamples, sampleSize), maxStride)
	lastStart := len(data) - sampleSize
	samples := (lastStart+stride-1)/stride + 1
	var gain int64
	for i := range samples {
		sample := (*[sampleSize]byte)(data[min(i*stride, lastStart):])
		// Noise has 2^7 equal pairs, and each doubling is worth up to a bit per byte.
		// The floor keeps a shuffled table, which has none, from cancelling real gains.
		gain += (log2(max(equalPairs(sample), 96)) - 7*whole) / 8
		if gain >= enough*int64(samples) {
			return true
		}
	}
	return false
}

func equalPairs(sample *[sampleSize]byte) int {
	var seen [256]uint8
	pairs := 0
	for _, b := range sample {
		pairs += int(seen[b])
		seen[b]++
	}
	return pairs
}

// log2 is exact at powers of two and straight between them, in parts of whole.
func log2(n int) int64 {
	exponent := bits.Len(uint(n)) - 1
	return int64(exponent-1)*whole + int64(n)*whole>>exponent
}

// hasRepeats estimates whether matches save enough in data whose bytes are evenly
// spread. It looks only at anchors, the places of a few byte values, since a
// repeat has its anchors where the original has. Short data gets more values.
func hasRepeats(data []byte, enough int64) bool {
	const wantedAnchors, minValues, maxValues = 256, 3, 16
	values := min(max(wantedAnchors*256/len(data), minValues), maxValues)
	var repeated int64
	for v := range values {
		repeated += int64(repeatedBytes(data, byte(0x9d+37*v)))
	}
	return repeated*whole/int64(values) >= enough*int64(len(data))
}

// repeatedBytes counts the bytes that lead up to an anchor whose word is in the window already.
func repeatedBytes(data []byte, anchor byte) int {
	const (
		wordSize = 4
		slotBits = 9
		// Noise never goes this far without an anchor, but a short repeated pattern can.
		longGap = 4096
	)
	var wordEnds [1 << slotBits]int32 // by the word's hash
	repeated := 0
	for at, end := 0, len(data)-wordSize+1; at < end; at++ {
		gap := bytes.IndexByte(data[at:end], anchor)
		if gap < 0 {
			gap = end - 1 - at
		}
		at += gap
		word := binary.LittleEndian.Uint32(data[at:])
		slot := word * 0x9e3779b1 >> (32 - slotBits)
		before := int(wordEnds[slot]) - wordSize
		if gap > longGap || before >= 0 && at-before <= WindowSize && binary.LittleEndian.Uint32(data[before:]) == word {
			repeated += gap + 1
		}
		wordEnds[slot] = int32(at + wordSize)
	}
	return repeated
}
