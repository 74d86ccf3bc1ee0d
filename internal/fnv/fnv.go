// Package fnv computes 64-bit FNV-1a, with the same results as hash/fnv and,
// where the processor has vectors for it, several times its speed.
//
// FNV-1a is h = (h ^ b)·P for each byte b, which looks serial. But let l be the
// low byte of h, and x = l ^ b. Then h ^ b = h + d with d = x - l, so n bytes give
//
//	h·P^n + Σ d[i]·P^(n-i)
//
// which is a dot product with a fixed table. The low bytes follow l' = 0xb3·x
// on their own. As 0xb3 is odd, each bit of l' is that bit of l ^ b, XOR a
// function of the lower bits of x. So the eight bit planes can be found one
// after another, each as a prefix XOR over the whole input.
package fnv

// Start is the hash of no bytes.
const Start uint64 = 0xcbf29ce484222325

const prime = 0x100000001b3

// Sum returns the hash of b.
func Sum(b []byte) uint64 { return Update(Start, b) }

// Update returns the hash of the bytes that gave h, followed by b.
func Update(h uint64, b []byte) uint64 {
	if suitsVectors(len(b)) {
		return updateVector(h, b)
	}
	return updateSerial(h, b)
}

func updateSerial(h uint64, b []byte) uint64 {
	for _, c := range b {
		h = (h ^ uint64(c)) * prime
	}
	return h
}
