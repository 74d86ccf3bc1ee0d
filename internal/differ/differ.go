// Package differ encodes new bytes in terms of bytes that the decoder has already.
//
// Both lie in one stream, the known bytes first. The new ones are cut into blocks,
// and a block can copy from anywhere before its start. A copy need not be exact,
// because in a program most bytes move a little and few stay equal: it comes with
// corrections, which are few and alike, and so compress well.
//
//	|  known bytes  |  block  |  block  |  block  |
//	        ^            ^_________________|
//	        |______________________________|  copies
//
// A block is stored as its sections, one after another. docs/wire.md has the bytes.
package differ

const (
	blockSize = 8 << 20
	// A block has at most one step for this many bytes, and one more. That bounds
	// the time that a forged one can take.
	bytesPerStep = 8
)

// The sections of a block. Numbers of one kind compress best when they lie together.
const (
	literalCounts = iota // for each step, how many bytes it takes from literals
	copyCounts           // how many it then copies
	jumps                // and how far the copy lies from where the last one would have gone on
	gaps                 // for each correction, how many copied bytes since the last one need none
	corrections          // and what to add to the next
	literals
	sectionCount
)

type sections [sectionCount][]byte

// correct adds a signed correction to a byte. What overflows is carried to the next, as in
// a little-endian number. So all addresses that have moved by one distance get the same correction.
func correct(old, correction byte, carry int) (_ byte, nextCarry int) {
	sum := int(old) + int(int8(correction)) + carry
	return byte(sum), sum >> 8
}

// A Span is the bytes of the stream from Start up to End.
type Span struct{ Start, End int64 }
