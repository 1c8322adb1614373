package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["project"] = func(c *build.Context) {
		project(c, "projectAVX2", 4, c.YMM)
		project(c, "projectAVX512", 8, c.ZMM)
		quantize(c)
	}
}

func project(c *build.Context, name string, lanes int, vector func() reg.VecVirtual) {
	const width = 32
	begin(c, name, "func(dst, x *float64, n int, panel *float32)")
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

// quantize is too small a part of a search for AVX-512 to matter.
func quantize(c *build.Context) {
	begin(c, "quantizeAVX2", "func(codes *byte, totals *int32, point, centre *float64, groups int, factor float64) float64")
	load := func(param string) reg.Register { return c.Load(c.Param(param), c.GP64()) }
	codes, totals, point, centre, groups := load("codes"), load("totals"), load("point"), load("centre"), load("groups")
	factor, errors, total, ones := c.YMM(), [2]reg.VecVirtual{c.YMM(), c.YMM()}, c.XMM(), c.XMM()
	address, _ := c.Param("factor").Resolve()
	c.VBROADCASTSD(address.Addr, factor)
	for _, v := range []reg.VecVirtual{errors[0], errors[1], total} {
		c.VXORPD(v, v, v)
	}
	c.VPCMPEQW(total, total, ones)
	c.VPABSW(ones, ones)
	c.Label("group")
	words := [2]reg.VecVirtual{c.XMM(), c.XMM()}
	for i, whole := range words {
		x, rounded := c.YMM(), c.YMM()
		c.VMOVUPD(operand.Mem{Base: point, Disp: 32 * i}, x)
		c.VSUBPD(operand.Mem{Base: centre, Disp: 32 * i}, x, x)
		c.VMULPD(factor, x, x)
		c.VCVTPD2DQY(x, whole)
		c.VCVTDQ2PD(whole, rounded)
		c.VSUBPD(rounded, x, x)
		c.VFMADD231PD(x, x, errors[i])
	}
	x, sums := words[0], words[1]
	c.VPACKSSDW(sums, x, x)
	c.VPACKSSWB(x, x, sums)
	c.VMOVQ(sums, operand.Mem{Base: codes})
	c.VPMADDWD(ones, x, sums)
	c.VPMADDWD(x, x, x)
	c.VPHADDD(x, sums, x)
	c.VPHADDD(x, x, x)
	c.VPADDD(x, total, total)
	c.VMOVQ(total, operand.Mem{Base: totals})
	c.ADDQ(operand.U8(8), codes)
	c.ADDQ(operand.U8(8), totals)
	c.ADDQ(operand.U8(64), point)
	c.ADDQ(operand.U8(64), centre)
	c.DECQ(groups)
	c.JNE(operand.LabelRef("group"))
	c.VADDPD(errors[1], errors[0], factor)
	c.VEXTRACTF128(operand.U8(1), factor, total)
	c.VADDPD(factor.AsX(), total, total)
	c.VHADDPD(total, total, total)
	c.VZEROUPPER()
	c.Store(total, c.ReturnIndex(0))
	c.RET()
}
