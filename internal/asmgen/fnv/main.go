// Command fnv generates the vector kernels of package fnv, whose comment has the algebra.
//
// A kernel works on a chunk of up to 4 KiB, in blocks of eight vectors. Each
// step runs over all blocks before the next starts, so that the processor
// overlaps their long chains of dependent instructions.
package main

import (
	"fmt"
	"math/big"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These match package fnv.
const (
	prime     = 0x100000001b3
	chunkSize = 4096
	maxBlock  = 512
	limbs     = 4
)

const cacheLine = 64

// The vectors of a block's scratch space.
const (
	planeSlot       = 0  // eight bit planes: first of the input b, then of x = l ^ b
	tripleSlot      = 8  // the low four planes of 3x
	tripleCarrySlot = 12 // the carry in x + 2x
	upperCarrySlot  = 13 // the carry in 3x + 48x
	prefixSlot      = 14 // for reading a vector's last byte
	slots           = 15
)

func main() {
	ConstraintExpr("!purego")
	generate(avx2{})
	generate(avx512{})
	Generate()
}

type kernel struct {
	isa
	hash, data, size, scratch reg.Register
}

func generate(set isa) {
	k := kernel{isa: set, scratch: GP64()}
	TEXT("update"+k.name(), 0, "func(h uint64, chunk []byte, weights *[2][4][256]int16) uint64")
	Doc(fmt.Sprintf("update%s hashes from %d to %d bytes, a multiple of the first.", k.name(), k.blockSize(), chunkSize))
	Pragma("noescape")
	k.hash = Load(Param("h"), GP64())
	k.data = Load(Param("chunk").Base(), GP64())
	k.size = Load(Param("chunk").Len(), GP64())
	LEAQ(AllocLocal(chunkSize/8*slots+k.width()).Offset(k.width()-1), k.scratch)
	ANDQ(I8(-k.width()), k.scratch)

	k.splitPlanes()
	for bit := range 8 {
		k.solvePlane(bit)
	}
	k.weigh()

	Store(k.hash, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

func (k kernel) blockSize() int { return 8 * k.width() }

// A block addresses the input vectors and scratch slots of a loop's current block.
type block struct{ input, slot func(i int) Mem }

func (k kernel) eachBlock(label string, body func(block)) {
	at, scratch := GP64(), GP64()
	XORQ(at, at)
	MOVQ(k.scratch, scratch)
	Label(label)
	body(block{
		input: func(i int) Mem { return Mem{Base: k.data, Index: at, Scale: 1, Disp: i * k.width()} },
		slot:  func(i int) Mem { return Mem{Base: scratch, Disp: i * k.width()} },
	})
	ADDQ(U32(slots*k.width()), scratch)
	ADDQ(U32(k.blockSize()), at)
	CMPQ(at, k.size)
	JB(LabelRef(label))
}

func (k kernel) splitPlanes() {
	Comment("Split each block into bit planes.")
	masks := k.transposeMasks()
	k.eachBlock("split", func(b block) {
		for bit, plane := range k.transpose(b.input, masks) {
			k.move(plane, b.slot(planeSlot+bit))
		}
	})
}

func (k kernel) transposeMasks() [3]vector {
	return [3]vector{k.constant(0x5555555555555555), k.constant(0x3333333333333333), k.constant(0x0f0f0f0f0f0f0f0f)}
}

// transpose moves bit i of each byte of vector j to bit j of that byte of vector i.
func (k kernel) transpose(source func(int) Mem, masks [3]vector) (v [8]vector) {
	for i := range v {
		v[i] = k.load(source(i))
	}
	for step, mask := range masks {
		distance := 1 << step
		for i := range v {
			if i&distance == 0 {
				v[i], v[i+distance] = k.swapBits(v[i], v[i+distance], mask, distance)
			}
		}
	}
	return v
}

// solvePlane turns one plane of b into that of x, given the planes of x below it.
//
// The next l is 0xb3·x = 3x + 48x + 128x, summed here by two ripple adders. Its
// plane is that of x, XOR what the lower planes add. So from one byte to the
// next, this plane of l flips by b ^ lower.
func (k kernel) solvePlane(bit int) {
	Commentf("Plane %d. The state's bit, as a mask, starts the running XOR.", bit)
	running := GP64()
	MOVQ(k.hash, running)
	SHLQ(U8(63-bit), running)
	SARQ(U8(63), running)
	lastByte := k.constant(0x0f0f0f0f0f0f0f0f)

	k.eachBlock(fmt.Sprint("plane", bit), func(b block) {
		// The planes take long and load nothing new, so the next chunk arrives meanwhile.
		if line := bit * cacheLine; line < k.blockSize() {
			PREFETCHT0(b.input(0).Offset(chunkSize + line))
		}
		// A term is nil where it is known to be zero.
		term := func(present bool, slot int) vector {
			if !present {
				return nil
			}
			return k.load(b.slot(slot))
		}
		doubled, tripleCarry := term(bit >= 1, planeSlot+bit-1), term(bit >= 2, tripleCarrySlot)
		times48, upperCarry := term(bit >= 4, tripleSlot+bit-4), term(bit >= 5, upperCarrySlot)
		intoTriple := k.sum(doubled, tripleCarry)
		lower := k.sum(term(bit == 7, planeSlot), times48, upperCarry, intoTriple)

		flips := k.sum(k.load(b.slot(planeSlot+bit)), lower)
		x := k.sum(lower, k.prefixXOR(flips, running, lastByte, b.slot(prefixSlot)))
		k.move(x, b.slot(planeSlot+bit))
		if bit == 7 {
			return
		}

		Comment("Keep what the planes above need.")
		if bit >= 1 {
			k.move(k.carry(x, doubled, tripleCarry), b.slot(tripleCarrySlot))
		}
		if triple := k.sum(x, intoTriple); bit < 4 {
			k.move(triple, b.slot(tripleSlot+bit))
		} else {
			k.move(k.carry(triple, times48, upperCarry), b.slot(upperCarrySlot))
		}
	})
}

// prefixXOR gives each bit of a plane the XOR of running and all bits up to it,
// and updates running. In input order a plane runs through bit 0 of all its
// bytes, then bit 1, and so on.
func (k kernel) prefixXOR(v vector, running reg.GPVirtual, lastByte vector, spill Mem) vector {
	Comment("Prefix XOR along the bytes.")
	moved := k.vector()
	for distance := 1; distance < 16; distance *= 2 {
		VPSLLDQ(U8(distance), v, moved)
		k.xor(moved, v, v)
	}
	VPSHUFB(lastByte, v, moved)
	k.xor(k.xorOfLowerLanes(moved), v, v)

	Comment("Prefix XOR along the bits of the last byte.")
	totals, prefix, shifted := GP64(), GP64(), GP64()
	k.move(v, spill)
	MOVBLZX(spill.Offset(k.width()-1), totals.As32())
	MOVQ(totals, prefix)
	for distance := 1; distance < 8; distance *= 2 {
		MOVQ(prefix, shifted)
		SHLQ(U8(distance), shifted)
		XORQ(shifted, prefix)
	}
	XORQ(running, prefix)
	XORQ(prefix, totals)
	MOVBQSX(prefix.As8(), running)
	SARQ(U8(7), running)
	k.xor(k.broadcastByte(totals), v, v)
	return v
}

// weigh folds each block into the hash: h·P^n + Σ d[i]·P^(n-i).
func (k kernel) weigh() {
	Comment("Join the planes of x into bytes, and weigh each d = x - l.")
	weights := Load(Param("weights"), GP64())
	blockPower := GP64()
	power := new(big.Int).Exp(big.NewInt(prime), big.NewInt(int64(k.blockSize())), new(big.Int).Lsh(big.NewInt(1), 64))
	MOVQ(U64(power.Uint64()), blockPower)
	masks := k.transposeMasks()

	k.eachBlock("join", func(b block) {
		for i, x := range k.transpose(b.slot, masks) {
			k.move(x, b.slot(planeSlot+i))
		}
	})
	plusMinus, one := k.constant(0xff01ff01ff01ff01), k.constant(1)
	k.eachBlock("weigh", func(b block) {
		var sums [limbs]vector
		for limb := range sums {
			sums[limb] = k.vector()
			k.xor(one, one, sums[limb])
		}
		for i := range 8 {
			x, l, d := k.load(b.slot(planeSlot+i)), k.vector(), k.vector()
			k.xor(b.input(i), x, l)
			for half, interleave := range []func(...Op){VPUNPCKLBW, VPUNPCKHBW} {
				interleave(l, x, d)
				VPMADDUBSW(plusMinus, d, d)
				for limb, sum := range sums {
					// A short block uses the end of each row.
					rowEnd := (half*limbs + limb + 1) * maxBlock
					k.addProducts(Mem{Base: weights, Disp: rowEnd - k.blockSize() + i*k.width()}, d, sum)
				}
			}
		}
		IMULQ(blockPower, k.hash)
		ADDQ(k.joinLimbs(sums, one), k.hash)
	})
}

// joinLimbs adds up signed 32-bit sums, each shifted to its limb's place.
func (k kernel) joinLimbs(sums [limbs]vector, one vector) reg.Register {
	Comment("Add up the limbs.")
	for limb, sum := range sums {
		odd := k.vector()
		VPSRLQ(U8(32), sum, odd)
		VPADDD(odd, sum, sum) // 32 products below 2^24 cannot overflow
		VPMULDQ(one, sum, sum)
		if limb > 0 {
			VPSLLQ(U8(16*limb), sum, sum)
			VPADDQ(sum, sums[0], sums[0])
		}
	}
	four, two, other, total := k.foldToYMM(sums[0]), XMM(), XMM(), GP64()
	VEXTRACTI128(U8(1), four, two)
	VPADDQ(four.AsX(), two, two)
	VPSRLDQ(U8(8), two, other)
	VPADDQ(other, two, two)
	VMOVQ(two, total)
	return total
}

func (k kernel) load(from Mem) vector {
	v := k.vector()
	k.move(from, v)
	return v
}

func (k kernel) constant(each uint64) vector {
	scalar, v := GP64(), k.vector()
	MOVQ(U64(each), scalar)
	VMOVQ(scalar, v.AsX())
	VPBROADCASTQ(v.AsX(), v)
	return v
}

// sum is the XOR of the terms that are not nil.
func (k kernel) sum(terms ...vector) (total vector) {
	for _, term := range terms {
		if total == nil {
			total = term
		} else if term != nil {
			next := k.vector()
			k.xor(term, total, next)
			total = next
		}
	}
	return total
}

// carry is the carry out of a + b + carryIn, which may be nil.
func (k kernel) carry(a, b, carryIn vector) vector {
	if carryIn == nil {
		carryIn = k.vector()
		k.xor(a, a, carryIn)
	}
	return k.majority(a, b, carryIn)
}
