package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["rank"] = func(c *build.Context) {
		cross(c, "crossAVX2", 8, c.YMM)
		cross(c, "crossAVX512", 16, c.ZMM)
		rank(c, "rankAVX2", 8, c.YMM)
		rank(c, "rankAVX512", 16, c.ZMM)
	}
}

// cross emits kernel.Cross, which measures four points or boxes at a time.
func cross(c *build.Context, name string, lanes int, vector func() reg.VecVirtual) {
	begin(c, name, "func(queries *uint32, dim int, rows *uint32, groups, sides int, limits *int32, first uint32, keys *int32) int")
	load := func(name string) reg.Register { return c.Load(c.Param(name), c.GP64()) }
	queries, size, rows, groups := load("queries"), load("dim"), load("rows"), load("groups")
	limits, keys := load("limits"), load("keys")
	tag, one, mask, end := vector(), vector(), vector(), c.GP64()
	first, _ := c.Param("first").Resolve()
	c.VBROADCASTSS(first.Addr, tag)
	constants := table(c, name+"Constants", []uint32{1, 0x7ffff000})
	c.VBROADCASTSS(constants, one)
	c.VBROADCASTSS(constants.Offset(4), mask)
	c.SHLQ(operand.U8(6), size) // of the queries, in bytes
	c.XORQ(end, end)
	c.CMPQ(load("sides"), operand.U8(2))
	c.JEQ(operand.LabelRef("sides2"))

	halves := 16 / lanes
	for sides := 1; sides <= 2; sides++ {
		group := fmt.Sprint("sides", sides)
		c.Label(group)
		for four := 0; four < 16; four += 4 {
			sums, axis := make([]reg.VecVirtual, 4*halves), c.GP64()
			for i := range sums {
				sums[i] = vector()
				c.VXORPS(sums[i], sums[i], sums[i])
			}
			c.XORQ(axis, axis)
			loop := fmt.Sprint(group, "_", four)
			c.Label(loop)
			for i, sum := range sums {
				q := operand.Mem{Base: queries, Index: axis, Scale: 1, Disp: 4 * lanes * (i % halves)}
				gap, at := vector(), operand.Mem{Base: rows, Index: axis, Scale: uint8(sides), Disp: 4 * (four + i/halves)}
				if c.VBROADCASTSS(at, gap); sides == 2 { // the nearest point of the box
					high := vector()
					c.VBROADCASTSS(at.Offset(64), high)
					c.VMAXPS(q, gap, gap)
					c.VMINPS(high, gap, gap)
				}
				c.VSUBPS(q, gap, gap)
				c.VMULPS(gap, gap, gap)
				c.VADDPS(gap, sum, sum)
			}
			c.ADDQ(operand.U8(64), axis)
			c.CMPQ(axis, size)
			c.JLT(operand.LabelRef(loop))

			// Write the keys, and move on past them if any is below its limit.
			for ; len(sums) > 0; sums = sums[halves:] {
				next, below := c.GP64(), vector()
				c.LEAQ(operand.Mem{Base: end, Disp: 64}, next)
				for half, key := range sums[:halves] {
					c.VANDPS(mask, key, key)
					c.VORPS(tag, key, key)
					c.VMOVUPS(key, operand.Mem{Base: keys, Index: end, Scale: 1, Disp: 4 * lanes * half})
					c.VPSUBD(operand.Mem{Base: limits, Disp: 4 * lanes * half}, key, key)
				}
				if lanes == 16 {
					signs := c.K()
					c.VPMOVD2M(sums[0], signs)
					c.KORTESTW(signs, signs)
				} else {
					c.VORPS(sums[0], sums[1], below)
					c.VTESTPS(below, below)
				}
				c.CMOVQNE(next, end)
				c.VPADDD(one, tag, tag)
			}
		}
		c.LEAQ(operand.Mem{Base: rows, Index: size, Scale: uint8(sides), Disp: 64}, rows)
		c.DECQ(groups)
		c.JNE(operand.LabelRef(group))
		c.JMP(operand.LabelRef("done"))
	}
	c.Label("done")
	c.VZEROUPPER()
	c.SHRQ(operand.U8(6), end)
	c.Store(end, c.ReturnIndex(0))
	c.RET()
}

// rank emits the step of kernel.Rank that keeps eight places in registers.
func rank(c *build.Context, name string, lanes int, vector func() reg.VecVirtual) {
	begin(c, name, "func(best, keys *int32, n int)")
	best := c.Load(c.Param("best"), c.GP64())
	for half := 0; half < 64; half += 4 * lanes {
		keys, n := c.Load(c.Param("keys"), c.GP64()), c.Load(c.Param("n"), c.GP64())
		var places [8]reg.VecVirtual
		for i := range places {
			places[i] = vector()
			c.VMOVUPS(operand.Mem{Base: best, Disp: 64*i + half}, places[i])
		}
		loop, key := fmt.Sprint("half", half), vector()
		c.Label(loop)
		c.VMOVUPS(operand.Mem{Base: keys, Disp: half}, key)
		for _, place := range places {
			loser := vector()
			c.VPMAXSD(key, place, loser)
			c.VPMINSD(key, place, place)
			key = loser
		}
		c.VMOVUPS(key, operand.Mem{Base: keys, Disp: half})
		c.ADDQ(operand.U8(64), keys)
		c.DECQ(n)
		c.JNE(operand.LabelRef(loop))
		for i, place := range places {
			c.VMOVUPS(place, operand.Mem{Base: best, Disp: 64*i + half})
		}
	}
	c.VZEROUPPER()
	c.RET()
}
