package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["gaps"] = func(c *emitter) {
		pivotGaps(c, "pivotGapsAVX2", func(gaps []reg.VecVirtual, bound, mask reg.Register) {
			low, high := c.YMM(), c.YMM()
			c.VPCMPGTW(gaps[0], bound, low)
			c.VPCMPGTW(gaps[1], bound, high)
			c.VPACKSSWB(high, low, low)
			c.VPERMQ(operand.U8(0b11_01_10_00), low, low) // the pack interleaves its halves
			c.VPMOVMSKB(low, mask)
		})
		pivotGaps(c, "pivotGapsAVX512", func(gaps []reg.VecVirtual, bound, mask reg.Register) {
			k := c.K()
			c.VPCMPGTW(gaps[0], bound, k)
			c.KMOVD(k, mask)
		})
		pivotGaps(c, "pivotGapsNEON", func(gaps []reg.VecVirtual, bound, mask reg.Register) {
			less, high := c.YMM(), c.GP32()
			for i, bits := range []reg.Register{mask, high} {
				c.VPCMPGTW(gaps[i], bound, less)
				packFlags(c, less, bits)
			}
			c.SHLL(operand.U8(16), high)
			c.ORL(high, mask)
		})
	}
}

// pivotGaps holds the gaps of 32 items in registers. After every 8 pivots it
// asks, through below, which are less than the bound, and stops if none is.
func pivotGaps(c *emitter, name string, below func(gaps []reg.VecVirtual, bound, mask reg.Register)) {
	c.begin(name, "func(gaps *[32]int16, query *int16, pivots int, codes *int16, n, bound int, items uint32) uint32")
	out := c.param("gaps")
	query, pivots := c.param("query"), c.param("pivots")
	codes, n := c.param("codes"), c.param("n")
	items := c.Load(c.Param("items"), c.GP32())
	mask, pivot := c.GP32(), c.GP64()
	bound, x := c.vector(), c.XMM()
	c.VMOVQ(c.param("bound"), x)
	c.VPBROADCASTW(x, bound)
	size := int(bound.Size())
	gaps := make([]reg.VecVirtual, 64/size)
	for i := range gaps {
		gaps[i] = c.vector()
		c.VPSUBW(bound, bound, gaps[i])
	}
	c.XORL(pivot.As32(), pivot.As32())

	c.Label("pivot")
	code := c.vector()
	c.VPBROADCASTW(operand.Mem{Base: query, Index: pivot, Scale: 2}, code)
	for i, gap := range gaps {
		d := c.vector()
		c.VPSUBW(operand.Mem{Base: codes, Disp: size * i}, code, d)
		c.VPABSW(d, d)
		c.VPMAXSW(d, gap, gap)
	}
	c.LEAQ(operand.Mem{Base: codes, Index: n, Scale: 2}, codes)
	c.INCQ(pivot)
	c.CMPQ(pivot, pivots)
	c.JEQ(operand.LabelRef("compare"))
	c.TESTL(operand.U32(7), pivot.As32())
	c.JNE(operand.LabelRef("pivot"))

	c.Label("compare")
	below(gaps, bound, mask)
	c.ANDL(items, mask)
	c.JEQ(operand.LabelRef("done"))
	c.CMPQ(pivot, pivots)
	c.JNE(operand.LabelRef("pivot"))
	for i, gap := range gaps {
		c.VMOVUPS(gap, operand.Mem{Base: out, Disp: size * i})
	}
	c.Label("done")
	c.leave(mask)
}
