package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["project"] = func(c *build.Context) {
		project(c, "projectAVX2", 4, c.YMM)
		project(c, "projectAVX512", 8, c.ZMM)
	}
}

func project(c *build.Context, name string, lanes int, vector func() reg.VecVirtual) {
	const width = 32
	c.Function(name)
	c.Attributes(attr.NOSPLIT)
	c.Pragma("noescape")
	c.SignatureExpr("func(dst, x *float64, n int, panel *float32)")
	load := func(param string) reg.Register { return c.Load(c.Param(param), c.GP64()) }
	dst, x, n, panel := load("dst"), load("x"), load("n"), load("panel")
	sums := make([]reg.VecVirtual, width/lanes)
	for i := range sums {
		sums[i] = vector()
		c.VXORPD(sums[i], sums[i], sums[i])
	}
	c.Label("row")
	weight := vector()
	c.VBROADCASTSD(operand.Mem{Base: x}, weight)
	c.PREFETCHT0(operand.Mem{Base: panel, Disp: 2048})
	c.PREFETCHT0(operand.Mem{Base: panel, Disp: 2048 + 64})
	for i, sum := range sums {
		v := vector()
		c.VCVTPS2PD(operand.Mem{Base: panel, Disp: 4 * lanes * i}, v)
		c.VFMADD231PD(weight, v, sum)
	}
	c.ADDQ(operand.U8(8), x)
	c.ADDQ(operand.U32(4*width), panel)
	c.DECQ(n)
	c.JNE(operand.LabelRef("row"))
	for i, sum := range sums {
		c.VMOVUPD(sum, operand.Mem{Base: dst, Disp: 8 * lanes * i})
	}
	c.VZEROUPPER()
	c.RET()
}
