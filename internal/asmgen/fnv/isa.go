package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type vector = reg.VecVirtual

// An isa emits the steps that differ between instruction sets.
type isa interface {
	name() string
	width() int // in bytes
	vector() vector
	move(from, to Op)
	xor(a, b Op, to vector)
	majority(a, b, c vector) vector
	// swapBits trades the bits of a outside mask for the bits of b inside it.
	swapBits(a, b, mask vector, shift int) (vector, vector)
	// xorOfLowerLanes gives each 16-byte lane the XOR of those below it.
	xorOfLowerLanes(v vector) vector
	broadcastByte(b reg.GPVirtual) vector
	// addProducts adds the products of 16-bit numbers to 32-bit sums.
	addProducts(a Op, b, sums vector)
	// foldToYMM adds up 64-bit numbers until four are left.
	foldToYMM(v vector) vector
}

type avx2 struct{}

func (avx2) name() string              { return "AVX2" }
func (avx2) width() int                { return 32 }
func (avx2) vector() vector            { return YMM() }
func (avx2) move(from, to Op)          { VMOVDQU(from, to) }
func (avx2) xor(a, b Op, to vector)    { VPXOR(a, b, to) }
func (avx2) foldToYMM(v vector) vector { return v }

func (avx2) majority(a, b, c vector) vector {
	either, both := YMM(), YMM()
	VPOR(a, b, either)
	VPAND(a, b, both)
	VPAND(c, either, either)
	VPOR(either, both, both)
	return both
}

func (avx2) swapBits(a, b, mask vector, shift int) (vector, vector) {
	delta := YMM()
	VPSRLQ(U8(shift), a, delta)
	VPXOR(b, delta, delta)
	VPAND(mask, delta, delta)
	VPXOR(delta, b, b)
	VPSLLQ(U8(shift), delta, delta)
	VPXOR(delta, a, a)
	return a, b
}

func (avx2) xorOfLowerLanes(v vector) vector {
	const zeroThenLowLane = 0x08
	VPERM2I128(U8(zeroThenLowLane), v, v, v)
	return v
}

func (avx2) broadcastByte(b reg.GPVirtual) vector {
	v := YMM()
	VMOVD(b.As32(), v.AsX())
	VPBROADCASTB(v.AsX(), v)
	return v
}

func (avx2) addProducts(a Op, b, sums vector) {
	products := YMM()
	VPMADDWD(a, b, products)
	VPADDD(products, sums, sums)
}

type avx512 struct{}

// Truth tables for VPTERNLOGQ c, b, a.
const (
	majorityOfThree = 0xe8
	xorOfThree      = 0x96
	ifCThenAElseB   = 0xe4
	ifCThenBElseA   = 0xd8
)

func (avx512) name() string                     { return "AVX512" }
func (avx512) width() int                       { return 64 }
func (avx512) vector() vector                   { return ZMM() }
func (avx512) move(from, to Op)                 { VMOVDQU64(from, to) }
func (avx512) xor(a, b Op, to vector)           { VPXORQ(a, b, to) }
func (avx512) addProducts(a Op, b, sums vector) { VPDPWSSD(a, b, sums) }

func (avx512) majority(a, b, c vector) vector {
	v := ZMM()
	VMOVDQA64(a, v)
	VPTERNLOGQ(U8(majorityOfThree), c, b, v)
	return v
}

func (avx512) swapBits(a, b, mask vector, shift int) (vector, vector) {
	newA, newB := ZMM(), ZMM()
	VPSLLQ(U8(shift), b, newA)
	VPSRLQ(U8(shift), a, newB)
	VPTERNLOGQ(U8(ifCThenBElseA), mask, a, newA)
	VPTERNLOGQ(U8(ifCThenAElseB), mask, b, newB)
	return newA, newB
}

func (avx512) xorOfLowerLanes(v vector) vector {
	zero, up1, up2 := ZMM(), ZMM(), ZMM()
	VPXORQ(v, v, zero)
	VALIGNQ(U8(6), zero, v, up1)
	VALIGNQ(U8(4), zero, v, up2)
	VALIGNQ(U8(2), zero, v, v)
	VPTERNLOGQ(U8(xorOfThree), up1, up2, v)
	return v
}

func (avx512) broadcastByte(b reg.GPVirtual) vector {
	v := ZMM()
	VPBROADCASTB(b.As32(), v)
	return v
}

func (avx512) foldToYMM(v vector) vector {
	half := YMM()
	VEXTRACTI64X4(U8(1), v, half)
	VPADDQ(v.AsY(), half, half)
	return half
}
