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
// A step takes a cache line of each bitmap, in vectors of some size.
func addEight(c *build.Context, name string, size int, vector func() reg.VecVirtual, move func(from, to operand.Op), add func(sum, a, b reg.VecVirtual)) {
	const line = 64
	begin(c, name, "func(counts *uint64, stride, planes int, rows *[8][]uint64, words int)")
	load := func(param string) reg.Register { return c.Load(c.Param(param), c.GP64()) }
	stride, all := load("stride"), load("rows")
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
		c.LEAQ(operand.Mem{Base: load("counts"), Index: at, Scale: 8}, plane)
		carries := make([]reg.VecVirtual, len(rows))
		for i, row := range rows {
			carries[i] = vector()
			move(row.Offset(offset), carries[i])
		}
		for n := len(rows); n > 1; n /= 2 {
			sum, counts := vector(), operand.Mem{Base: plane, Disp: offset}
			move(counts, sum)
			for i := 0; i < n; i += 2 {
				add(sum, carries[i], carries[i+1])
				carries[i/2] = carries[i]
			}
			move(sum, counts)
			c.LEAQ(operand.Mem{Base: plane, Index: stride, Scale: 8}, plane)
		}
		eights = append(eights, carries[0])
	}
	left := load("planes")
	c.SUBQ(operand.U8(3), left)
	c.Label("plane") // half adders
	for i, carry := range eights {
		old, sum, counts := vector(), vector(), operand.Mem{Base: plane, Disp: i * size}
		move(counts, old)
		c.VXORPS(old, carry, sum)
		c.VANDPS(old, carry, carry)
		move(sum, counts)
	}
	c.LEAQ(operand.Mem{Base: plane, Index: stride, Scale: 8}, plane)
	c.DECQ(left)
	c.JNE(operand.LabelRef("plane"))

	c.ADDQ(operand.U8(line/8), at)
	c.CMPQ(at, load("words"))
	c.JLT(operand.LabelRef("line"))
	c.VZEROUPPER()
	c.RET()
}
