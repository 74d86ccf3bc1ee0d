// Command adler generates the Adler-32 kernel of package codec.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const width, widthBits = 32, 5

func main() {
	ConstraintExpr("!purego")
	countdown := GLOBL("countdown", RODATA|NOPTR)
	for i := range width {
		DATA(i, U8(width-i))
	}

	TEXT("sumsAVX2", NOSPLIT, "func(b []byte) (plain, weighted uint32)")
	Doc("sumsAVX2 returns Σ b[i] and Σ (len(b)-i)·b[i], for 32 to 4096 bytes, a multiple of 32.")
	Pragma("noescape")
	at, left := Load(Param("b").Base(), GP64()), Load(Param("b").Len(), GP64())
	zero, ones, weights, plain, earlier, weighted := YMM(), YMM(), YMM(), YMM(), YMM(), YMM()
	VMOVDQU(countdown, weights)
	VPCMPEQW(weights, weights, ones)
	VPABSW(ones, ones)
	for _, v := range []reg.VecVirtual{zero, plain, earlier, weighted} {
		VPXOR(ones, ones, v)
	}

	Label("loop")
	data, part := YMM(), YMM()
	VMOVDQU(Mem{Base: at}, data)
	Comment("Every earlier byte gains the weight of one more vector.")
	VPADDD(plain, earlier, earlier)
	VPSADBW(zero, data, part)
	VPADDD(part, plain, plain)
	VPMADDUBSW(weights, data, part)
	VPMADDWD(ones, part, part)
	VPADDD(part, weighted, weighted)
	ADDQ(U8(width), at)
	SUBQ(U8(width), left)
	JA(LabelRef("loop"))

	Comment("Add up the lanes.")
	VPSLLD(U8(widthBits), earlier, earlier)
	VPADDD(earlier, weighted, weighted)
	for result, v := range []reg.VecVirtual{plain, weighted} {
		low, total := XMM(), GP32()
		VEXTRACTI128(U8(1), v, low)
		VPADDD(v.AsX(), low, low)
		VPHADDD(low, low, low)
		VPHADDD(low, low, low)
		VMOVD(low, total)
		Store(total, ReturnIndex(result))
	}
	VZEROUPPER()
	RET()
	Generate()
}
