package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["bitmaps"] = func(c *emitter) {
		addEight(c, "addEightAVX2", func(sum, a, b reg.VecVirtual) {
			odd := c.YMM()
			c.VPXOR(a, b, odd)
			c.VPAND(a, b, a)
			c.VPAND(sum, odd, b)
			c.VPXOR(sum, odd, sum)
			c.VPOR(a, b, a)
		})
		addEight(c, "addEightAVX512", func(sum, a, b reg.VecVirtual) {
			c.VPTERNLOGQ(operand.U8(0x96), b, a, sum) // the parity
			c.VPTERNLOGQ(operand.U8(0xd4), sum, b, a) // a if it equals b, or else the old sum
		})
		addEight(c, "addEightNEON", func(sum, a, b reg.VecVirtual) {
			c.VPXOR(a, b, b)
			c.native("mov d.16b, o.16b; bit d.16b, a.16b, b.16b", a, sum, b) // a if it equalled b, or else the old sum
			c.VPXOR(b, sum, sum)
		})
	}
}

// addEight is a tree of full adders. Each adds a and b to sum, leaves the carry in a and spoils b.
// A step takes a cache line of each bitmap, in vectors of some size.
func addEight(c *emitter, name string, add func(sum, a, b reg.VecVirtual)) {
	const line = 64
	c.begin(name, "func(counts *uint64, stride, planes int, rows *[8][]uint64, words int)")
	size := c.lanesOf(1)
	stride, all := c.param("stride"), c.param("rows")
	rows := make([]operand.Mem, 8)
	at := c.GP64()
	c.XORL(at.As32(), at.As32())
	for i := range rows {
		rows[i] = operand.Mem{Base: c.GP64(), Index: at, Scale: 8}
		c.MOVQ(operand.Mem{Base: all, Disp: 24 * i}, rows[i].Base)
	}

	c.Label("line")
	for _, row := range rows {
		c.PREFETCHT0(row.Offset(8 * line)) // eight streams are too short for the processor to see
	}
	plane := c.GP64()
	var eights []reg.VecVirtual
	for offset := 0; offset < line; offset += size {
		c.LEAQ(operand.Mem{Base: c.param("counts"), Index: at, Scale: 8}, plane)
		carries := make([]reg.VecVirtual, len(rows))
		for i, row := range rows {
			carries[i] = c.vector()
			c.moveIntegers(row.Offset(offset), carries[i])
		}
		for n := len(rows); n > 1; n /= 2 {
			sum, counts := c.vector(), operand.Mem{Base: plane, Disp: offset}
			c.moveIntegers(counts, sum)
			for i := 0; i < n; i += 2 {
				add(sum, carries[i], carries[i+1])
				carries[i/2] = carries[i]
			}
			c.moveIntegers(sum, counts)
			c.LEAQ(operand.Mem{Base: plane, Index: stride, Scale: 8}, plane)
		}
		eights = append(eights, carries[0])
	}
	left := c.param("planes")
	c.SUBQ(operand.U8(3), left)
	c.Label("plane") // half adders
	for i, carry := range eights {
		old, sum, counts := c.vector(), c.vector(), operand.Mem{Base: plane, Disp: i * size}
		c.moveIntegers(counts, old)
		c.VXORPS(old, carry, sum)
		c.VANDPS(old, carry, carry)
		c.moveIntegers(sum, counts)
	}
	c.LEAQ(operand.Mem{Base: plane, Index: stride, Scale: 8}, plane)
	c.DECQ(left)
	c.JNE(operand.LabelRef("plane"))

	c.ADDQ(operand.U8(line/8), at)
	c.CMPQ(at, c.param("words"))
	c.JLT(operand.LabelRef("line"))
	c.leave()
}
