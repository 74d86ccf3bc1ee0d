//go:build !purego

package fnv

import "golang.org/x/sys/cpu"

//go:generate go run -C ../asmgen ./fnv -pkg fnv -out ../fnv/kernel_amd64.s -stubs ../fnv/kernel_amd64.go

// A kernel is named by its block size: eight of its vectors.
type kernel int

const (
	avx2   kernel = 256
	avx512 kernel = 512

	maxBlock  = int(avx512)
	chunkSize = 4096
	// One block takes a kernel about as long as this many bytes take the serial loop.
	minVectorSize = 192
)

var (
	hasAVX2   = cpu.X86.HasAVX2
	hasAVX512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VNNI
)

func suitsVectors(size int) bool { return hasAVX2 && size >= minVectorSize }

func updateVector(h uint64, b []byte) uint64 {
	if hasAVX512 {
		return avx512.update(h, b)
	}
	return avx2.update(h, b)
}

func (k kernel) update(h uint64, b []byte) uint64 {
	for ; len(b) >= chunkSize; b = b[chunkSize:] {
		h = k.updateChunk(h, b[:chunkSize])
	}
	if len(b) < minVectorSize {
		return updateSerial(h, b)
	}
	padding := -len(b) & (int(k) - 1)
	if padding == 0 {
		return k.updateChunk(h, b)
	}
	// A zero byte only multiplies the hash by P, which can be undone.
	var padded [chunkSize]byte
	copy(padded[:], b)
	return k.updateChunk(h, padded[:len(b)+padding]) * inversePowers[padding]
}

// updateChunk calls by name, since a call through a value would move every input to the heap.
func (k kernel) updateChunk(h uint64, chunk []byte) uint64 {
	if k == avx512 {
		return updateAVX512(h, chunk, weights)
	}
	return updateAVX2(h, chunk, weights)
}

// A weightTable holds P^(maxBlock-i) for each place i of a block, as four signed
// 16-bit limbs. The kernels widen the two halves of every 16 bytes apart, so
// the indexes are half, limb, and place within that half of the block.
type weightTable = [2][4][maxBlock / 2]int16

var weights = func() *weightTable {
	table := new(weightTable)
	power := uint64(1)
	for i := maxBlock - 1; i >= 0; i-- {
		power *= prime
		rest := power
		for limb := range table[0] {
			table[i/8%2][limb][i/16*8+i%8] = int16(rest)
			rest = (rest - uint64(int16(rest))) >> 16
		}
	}
	return table
}()

// inversePowers[n]·P^n is 1.
var inversePowers = func() (powers [maxBlock]uint64) {
	const inversePrime = 0xce965057aff6957b
	powers[0] = 1
	for n := 1; n < maxBlock; n++ {
		powers[n] = powers[n-1] * inversePrime
	}
	return powers
}()
