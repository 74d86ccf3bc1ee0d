// Package fnv computes 64-bit FNV-1a, with the same results as hash/fnv.
package fnv

// Start is the hash of no bytes.
const Start uint64 = 0xcbf29ce484222325

const prime = 0x100000001b3

// Sum returns the hash of b.
func Sum(b []byte) uint64 { return Update(Start, b) }

// Update returns the hash of the bytes that gave h, followed by b.
func Update(h uint64, b []byte) uint64 {
	for _, c := range b {
		h = (h ^ uint64(c)) * prime
	}
	return h
}

// SumEach sets sums[i] to the hash of inputs[i].
func SumEach(sums []uint64, inputs [][]byte) {
	for i, b := range inputs {
		sums[i] = Sum(b)
	}
}
