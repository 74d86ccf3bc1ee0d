package codec

// AdlerStart is the Adler-32 of no bytes.
const AdlerStart = 1

const adlerModulus = 65521

// CombineAdler returns the Adler-32 of two runs of bytes joined, from the
// checksum of each and the length of the second.
func CombineAdler(a, b uint32, lenB int64) uint32 {
	// Both low halves count the starting 1, so one of them is taken off.
	sumA := uint64(a&0xffff) + adlerModulus - 1
	low := (sumA + uint64(b&0xffff)) % adlerModulus
	high := (uint64(a>>16) + uint64(b>>16) + uint64(lenB%adlerModulus)*sumA) % adlerModulus
	return uint32(high<<16 | low)
}
