package codec

import (
	"bytes"
	"math/bits"
)

// A method is a way to deflate, which suits one kind of data.
type method int

const (
	// skip is for data that is close to noise throughout, as PNG and Ogg are.
	skip method = iota
	// huffmanOnly is for uneven byte frequencies with few repeats, as in audio.
	huffmanOnly
	// sparseMatches is for repeats with long stretches between them, as in meshes.
	sparseMatches
	// denseMatches is for tables of numbers, in which short repeats abound.
	denseMatches
	// bestMatches is for text, which gains most from a longer search.
	bestMatches
)

// chooseMethod estimates what data, a piece or a whole small file, would gain
// from uneven byte frequencies and from repeats. That takes a fraction of the time
// of finding out. It decides in integer arithmetic, from its arguments alone.
func (c Compression) chooseMethod(data []byte) method {
	const (
		minSampledSize = 256
		// The estimates cannot tell a smaller percentage from chance.
		minEstimatedGain = 3
		// Searching takes two thirds of the time, and must earn it.
		minSearchedGain = 5
		minSparseBits   = 6 * whole
		// With fewer bits to a byte, what counts is matches too long to probe for.
		minProbedBits = 3 * whole
	)
	switch {
	case c.Level == 0 || c.MinGain >= 100:
		return skip
	case len(data) < minSampledSize:
		return bestMatches
	}
	// A large MinGain does not raise the bar: it applies to the file, and this
	// may be its worst piece. The slow levels find more than the estimates do.
	wanted := len(data) * min(c.MinGain, 5) / 100
	if c.IsSlow() {
		wanted /= 4
	}
	fromSkew := skewGain(data)
	bitsPerByte := int(8 * whole * int64(len(data)-fromSkew) / int64(len(data)))
	found, searched := longRepeats, (len(data)-fromSkew)*minSearchedGain/100
	switch {
	case bitsPerByte < minProbedBits: // always worth a search
	case fromSkew >= wanted || c.MinGain < minEstimatedGain:
		found = findRepeats(data, bitsPerByte, searched)
		if found == fewRepeats && fromSkew >= searched && len(data) > sampledBlockSize {
			return huffmanOnly
		}
	default:
		// Some bytes, such as padding, count for both estimates.
		if found = findRepeats(data, bitsPerByte, wanted-fromSkew/2); found == fewRepeats {
			return skip
		}
	}
	switch {
	case found == shortRepeats:
		return denseMatches
	case bitsPerByte >= minSparseBits:
		return sparseMatches
	case bytes.Count(data, []byte{0}) > len(data)/8:
		return denseMatches
	}
	return bestMatches
}

// Numbers of bits, and logarithms, are in parts of whole.
const whole = 1 << 16

const (
	sampledBlockSize = 16 << 10 // about as much as gets one Huffman code
	stripeSize       = 64
	sampleSize       = 32 * stripeSize
)

// skewGain estimates the bytes that Huffman codes would save.
func skewGain(data []byte) (gain int) {
	for left := (len(data) + sampledBlockSize - 1) / sampledBlockSize; left > 0; left-- {
		n := len(data) / left
		gain, data = gain+max(blockSkewGain(data[:n]), 0), data[n:]
	}
	return gain
}

// blockSkewGain returns a block's size, less its entropy and the table of its
// code. It counts the bytes of stripes at even distances.
func blockSkewGain(block []byte) int {
	var counts [256]uint16
	counted := min(len(block), sampleSize)
	if len(block) <= sampleSize {
		for _, value := range block {
			counts[value]++
		}
	} else {
		for i := range sampleSize / stripeSize {
			stripe := (*[stripeSize]byte)(block[i*len(block)/(sampleSize/stripeSize):])
			for j := 0; j <= stripeSize-4; j += 4 {
				counts[stripe[j]]++
				counts[stripe[j+1]]++
				counts[stripe[j+2]]++
				counts[stripe[j+3]]++
			}
		}
	}
	entropy, used := int(timesLog2[counted]), 0
	for _, count := range &counts {
		entropy -= int(timesLog2[count])
		used += int(min(count, 1))
	}
	// A sample looks more uneven than its block, by 1 / (2 ln 2) bits for each value.
	const chanceBits = whole * 72 / 100
	// A Huffman code has whole bits, and so misses the entropy by a little.
	const roundingBits = whole / 40
	const emptyTableSize, valuesPerTableByte = 16, 5
	size := int64(len(block))
	blockBits := (int64(entropy)*size+int64(used)*chanceBits*(size-int64(counted)))/int64(counted) + size*roundingBits
	return len(block) - int(blockBits/whole/8) - emptyTableSize - used/valuesPerTableByte
}

// timesLog2 holds n·log2(n). Its logarithm is exact at powers of two, and a
// parabola between them that is off by under 0.01.
var timesLog2 = func() (table [sampleSize + 1]int32) {
	for n := int64(1); n <= sampleSize; n++ {
		exponent := int64(bits.Len64(uint64(n)) - 1)
		fraction := n*whole>>exponent - whole
		table[n] = int32(n * (exponent*whole + fraction + fraction*(whole-fraction)/whole*346/1000))
	}
	return table
}()
