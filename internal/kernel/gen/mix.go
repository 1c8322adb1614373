package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["mix"] = func(c *emitter) {
		mix(c, "mixAVX2")
		mix(c, "mixNEON")
		takeSigns(c, "takeSignsAVX2")
		takeSigns(c, "takeSignsNEON")
	}
}

// mix emits kernel.Mix, for four coordinates of each quarter at a time.
func mix(c *emitter, name string) {
	c.begin(name, "func(dst, src, factors *float64, n int)")
	dst, src, factors, left := c.param("dst"), c.param("src"), c.param("factors"), c.param("n")
	quarter := c.param("n")
	c.SHLQ(operand.U8(3), quarter)
	// both returns what two instructions make of two vectors.
	both := func(first, second func(...operand.Op), a, b reg.VecVirtual) (x, y reg.VecVirtual) {
		x, y = c.YMM(), c.YMM()
		first(b, a, x)
		second(b, a, y)
		return x, y
	}
	halves := func(choice operand.U8) func(...operand.Op) {
		return func(v ...operand.Op) { c.VPERM2F128(choice, v[0], v[1], v[2]) }
	}

	c.Label("four")
	var in, out [4]reg.VecVirtual
	at := c.GP64()
	c.XORQ(at, at)
	for i := range in {
		in[i] = c.YMM()
		c.VMOVUPD(operand.Mem{Base: src, Index: at, Scale: 1}, in[i])
		c.VMULPD(operand.Mem{Base: factors, Index: at, Scale: 1}, in[i], in[i])
		c.ADDQ(quarter, at)
	}
	sum1, gap1 := both(c.VADDPD, c.VSUBPD, in[0], in[1])
	sum2, gap2 := both(c.VADDPD, c.VSUBPD, in[2], in[3])
	out[0], out[1] = both(c.VADDPD, c.VSUBPD, sum1, sum2)
	out[2], out[3] = both(c.VADDPD, c.VSUBPD, gap1, gap2)

	even1, odd1 := both(c.VUNPCKLPD, c.VUNPCKHPD, out[0], out[1]) // a transposition
	even2, odd2 := both(c.VUNPCKLPD, c.VUNPCKHPD, out[2], out[3])
	out[0], out[2] = both(halves(0x20), halves(0x31), even1, even2)
	out[1], out[3] = both(halves(0x20), halves(0x31), odd1, odd2)
	for i, v := range out {
		c.VMOVUPD(v, operand.Mem{Base: dst, Disp: 32 * i})
	}
	c.ADDQ(operand.U32(4*32), dst)
	c.ADDQ(operand.U8(32), src)
	c.ADDQ(operand.U8(32), factors)
	c.SUBQ(operand.U8(4), left)
	c.JGT(operand.LabelRef("four"))
	c.leave()
}

// takeSigns emits kernel.TakeSigns, for a byte at a time.
func takeSigns(c *emitter, name string) {
	c.begin(name, "func(signs *byte, n int, point, centre *float64) float64")
	signs, left, point, centre := c.param("signs"), c.param("n"), c.param("point"), c.param("centre")
	signBit := c.YMM()
	c.VBROADCASTSD(c.table("signBit", []uint32{0, 1 << 31}), signBit)
	sums := []reg.VecVirtual{c.YMM(), c.YMM()}
	for _, sum := range sums {
		c.VXORPD(sum, sum, sum)
	}

	c.Label("eight")
	bits := []reg.GPVirtual{c.GP32(), c.GP32()}
	for half, sum := range sums {
		v, middle := c.YMM(), operand.Mem{Base: centre, Disp: 32 * half}
		c.VMOVUPD(operand.Mem{Base: point, Disp: 32 * half}, v)
		c.VSUBPD(middle, v, v)
		c.VMOVMSKPD(v, bits[half])
		c.VANDPD(signBit, v, v)
		c.VXORPD(middle, v, v)
		c.VADDPD(v, sum, sum)
	}
	c.SHLL(operand.U8(4), bits[1])
	c.ORL(bits[1], bits[0])
	c.NOTL(bits[0])
	c.MOVB(bits[0].As8(), operand.Mem{Base: signs})
	c.INCQ(signs)
	c.ADDQ(operand.U8(64), point)
	c.ADDQ(operand.U8(64), centre)
	c.DECQ(left)
	c.JGT(operand.LabelRef("eight"))
	c.VADDPD(sums[1], sums[0], sums[0])
	returnLanes(c, sums[0], c.VADDPD)
}
