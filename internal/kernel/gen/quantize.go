package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These are too small a part of a search for AVX-512 to matter.
func init() {
	families["quantize"] = func(c *emitter) {
		quantize(c, "quantizeAVX2")
		quantize(c, "quantizeNEON")
		heaviestLane(c)
	}
}

// eachStretch emits a loop over point - centre, 16 dimensions at a time. Its body
// updates a result, whose lanes it combines and returns.
func eachStretch(c *emitter, combine func(...operand.Op), body func(at reg.Register, gaps [4]reg.VecVirtual, result reg.VecVirtual)) {
	point, centre, n, at, result := c.param("point"), c.param("centre"), c.param("n"), c.GP64(), c.YMM()
	c.XORQ(at, at)
	c.VXORPD(result, result, result)
	c.Label("stretch")
	var gaps [4]reg.VecVirtual
	for i := range gaps {
		gaps[i] = c.YMM()
		c.VMOVUPD(operand.Mem{Base: point, Index: at, Scale: 8, Disp: 32 * i}, gaps[i])
		c.VSUBPD(operand.Mem{Base: centre, Index: at, Scale: 8, Disp: 32 * i}, gaps[i], gaps[i])
	}
	body(at, gaps, result)
	c.ADDQ(operand.U8(16), at)
	c.CMPQ(at, n)
	c.JLT(operand.LabelRef("stretch"))
	returnLanes(c, result, combine)
}

func quantize(c *emitter, name string) {
	c.begin(name, "func(point, centre *float64, n int, codes *byte, totals *int32, factor float64) float64")
	codes, totals := c.param("codes"), c.param("totals")
	factor, total, ones := c.YMM(), c.XMM(), c.table("ones", slices.Repeat([]uint32{0x00010001}, 4))
	c.VBROADCASTSD(c.Load(c.Param("factor"), c.XMM()), factor)
	c.VXORPD(total, total, total)
	eachStretch(c, c.VADDPD, func(at reg.Register, gaps [4]reg.VecVirtual, errors reg.VecVirtual) {
		var whole [4]reg.VecVirtual
		for i, x := range gaps {
			rounded := c.YMM()
			whole[i] = c.XMM()
			c.VMULPD(factor, x, x)
			c.VCVTPD2DQY(x, whole[i])
			if c.onNEON() {
				c.native("frintn d.2d, a.2d", rounded, x)
			} else {
				c.VCVTDQ2PD(whole[i], rounded)
			}
			c.VSUBPD(rounded, x, x)
			if i == 0 {
				c.VMULPD(x, x, x)
			} else {
				c.VFMADD231PD(x, x, gaps[0])
			}
		}
		c.VADDPD(gaps[0], errors, errors)
		low, high, sums := whole[0], whole[2], c.XMM()
		c.VPACKSSDW(whole[1], low, low)
		c.VPACKSSDW(whole[3], high, high)
		c.VPACKSSWB(high, low, sums)
		c.VMOVDQU(sums, operand.Mem{Base: codes, Index: at, Scale: 1})
		c.VPADDW(low, high, sums)
		c.VPMADDWD(ones, sums, sums)
		c.VPMADDWD(low, low, low)
		c.VPMADDWD(high, high, high)
		c.VPADDD(high, low, low)
		c.VPHADDD(low, sums, sums)
		c.VPHADDD(sums, sums, sums)
		c.VPADDD(sums, total, total)
		c.VMOVQ(total, operand.Mem{Base: totals})
		c.ADDQ(operand.U8(8), totals)
	})
}

// heaviestLane returns the largest sum of the gaps of one sign that share a lane of
// 16 bits in siftAVX2: the first two of every four in a stretch, or the other two.
func heaviestLane(c *emitter) {
	c.begin("heaviestLaneAVX2", "func(point, centre *float64, n int) float64")
	eachStretch(c, c.VMAXPD, func(_ reg.Register, gaps [4]reg.VecVirtual, heaviest reg.VecVirtual) {
		positive, negative, zero, v := c.YMM(), c.YMM(), c.YMM(), c.YMM()
		for _, sum := range []reg.VecVirtual{positive, negative, zero} {
			c.VXORPD(sum, sum, sum)
		}
		for _, gap := range gaps {
			c.VMAXPD(zero, gap, v)
			c.VADDPD(v, positive, positive)
			c.VMINPD(zero, gap, v)
			c.VSUBPD(v, negative, negative)
		}
		c.VHADDPD(negative, positive, v)
		c.VMAXPD(v, heaviest, heaviest)
	})
}
