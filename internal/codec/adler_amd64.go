//go:build !purego

package codec

import (
	"hash/adler32"

	"golang.org/x/sys/cpu"
)

//go:generate go run -C ../asmgen ./adler -pkg codec -out ../codec/kernel_amd64.s -stubs ../codec/kernel_amd64.go

// Adler returns the Adler-32 of b.
func Adler(b []byte) uint32 {
	const vectorSize, maxRun = 32, 4096 // a longer run could overflow the weighted sum
	sum := uint32(AdlerStart)
	for cpu.X86.HasAVX2 && len(b) >= vectorSize {
		n := min(len(b)&^(vectorSize-1), maxRun)
		plain, weighted := sumsAVX2(b[:n])
		run := (weighted+uint32(n))%adlerModulus<<16 | (plain+1)%adlerModulus
		sum, b = CombineAdler(sum, run, int64(n)), b[n:]
	}
	return CombineAdler(sum, adler32.Checksum(b), int64(len(b)))
}
