package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearby-go/nearby/internal/kernel/gen/neon"
)

func init() {
	families["bitmaps"] = func(c *build.Context) {
		addEight(c, "addEightAVX2", 32, c.YMM, c.VMOVDQU, func(sum, a, b reg.VecVirtual) {
			odd := c.YMM()
			c.VPXOR(a, b, odd)
			c.VPAND(a, b, a)
			c.VPAND(sum, odd, b)
			c.VPXOR(sum, odd, sum)
			c.VPOR(a, b, a)
		})
		addEight(c, "addEightAVX512", 64, c.ZMM, func(from, to operand.Op) { c.VMOVDQU64(from, to) }, func(sum, a, b reg.VecVirtual) {
			c.VPTERNLOGQ(operand.U8(0x96), b, a, sum) // the parity
			c.VPTERNLOGQ(operand.U8(0xd4), sum, b, a) // a if it equals b, or else the old sum
		})
		addEight(c, "addEightNEON", 32, c.YMM, c.VMOVDQU, func(sum, a, b reg.VecVirtual) {
			c.VPXOR(a, b, b)
			neon.Emit(c, "mov d.16b, o.16b; bit d.16b, a.16b, b.16b", a, sum, b) // a if it equalled b, or else the old sum
			c.VPXOR(b, sum, sum)
		})
	}
}

// addEight is a tree of full adders. Each adds a and b to sum, leaves the carry in a and spoils b.
func addEight(c *build.Context, name string, size int, vector func() reg.VecVirtual, move func(from, to operand.Op), add func(sum, a, b reg.VecVirtual)) {
	begin(c, name, "func(counts *uint64, stride, planes int, rows *[8][]uint64, words int)")
	load := func(param string) reg.Register { return c.Load(c.Param(param), c.GP64()) }
	counts, stride, planes, rows, words := load("counts"), load("stride"), load("planes"), load("rows"), load("words")
	at, plane, row, left := c.GP64(), c.GP64(), c.GP64(), c.GP64()
	c.XORL(at.As32(), at.As32())

	c.Label("vector")
	carries := make([]reg.VecVirtual, 8)
	for i := range carries {
		carries[i] = vector()
		c.MOVQ(operand.Mem{Base: rows, Disp: 24 * i}, row)
		move(operand.Mem{Base: row, Index: at, Scale: 8}, carries[i])
		c.PREFETCHT0(operand.Mem{Base: row, Index: at, Scale: 8, Disp: 512}) // eight streams are too short for the processor to see
	}
	c.LEAQ(operand.Mem{Base: counts, Index: at, Scale: 8}, plane)
	addToPlane := func(pairs ...reg.VecVirtual) {
		sum := vector()
		move(operand.Mem{Base: plane}, sum)
		for i := 0; i < len(pairs); i += 2 {
			add(sum, pairs[i], pairs[i+1])
			carries[i/2] = pairs[i]
		}
		move(sum, operand.Mem{Base: plane})
		c.LEAQ(operand.Mem{Base: plane, Index: stride, Scale: 8}, plane)
	}
	for n := 8; n > 1; n /= 2 {
		addToPlane(carries[:n]...)
	}
	c.LEAQ(operand.Mem{Base: planes, Disp: -3}, left)
	c.Label("plane")
	zero := vector()
	c.VPXOR(zero.AsX(), zero.AsX(), zero.AsX())
	addToPlane(carries[0], zero)
	c.DECQ(left)
	c.JNE(operand.LabelRef("plane"))

	c.ADDQ(operand.U8(size/8), at)
	c.CMPQ(at, words)
	c.JLT(operand.LabelRef("vector"))
	c.VZEROUPPER()
	c.RET()
}
