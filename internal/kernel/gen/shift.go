package main

import (
	"github.com/mmcloughlin/avo/operand"
)

func init() {
	families["shift"] = func(c *emitter) {
		shift(c, "shiftAVX2")
		shift(c, "shiftNEON")
	}
}

// shift emits kernel.Shift, 16 coordinates at a time. Memory bounds it, so AVX2 is enough.
func shift(c *emitter, name string) {
	const stretch = 16 * 8 // bytes
	c.begin(name, "func(dst, point, origin *float64, n, stride int, factor float64)")
	dst, point, origin, n, stride := c.param("dst"), c.param("point"), c.param("origin"), c.param("n"), c.param("stride")
	factor := c.YMM()
	c.VBROADCASTSD(c.argument("factor"), factor)
	c.IMUL3Q(operand.U32(stretch), stride, stride)
	c.Label("stretch")
	for at := 0; at < stretch; at += 32 {
		v := c.YMM()
		c.VMOVUPD(operand.Mem{Base: point, Disp: at}, v)
		c.VSUBPD(operand.Mem{Base: origin, Disp: at}, v, v)
		c.VMULPD(factor, v, v)
		c.VMOVUPD(v, operand.Mem{Base: dst, Disp: at})
	}
	c.ADDQ(operand.U32(stretch), dst)
	c.ADDQ(operand.U32(stretch), point)
	c.ADDQ(stride, origin)
	c.SUBQ(operand.U8(16), n)
	c.JGT(operand.LabelRef("stretch"))
	c.leave()
}
