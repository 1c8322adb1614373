package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["nearest"] = func(c *build.Context) {
		near(c, "nearAVX2", 8)
		near(c, "nearAVX512", 16)
		merge(c, "mergeAVX2", 4)
		merge(c, "mergeAVX512", 8)
	}
}

// near emits kernel.Near: for each term and each kind of row, one loop over the
// rows, lanes at a time, around one over the dimensions.
func near(c *build.Context, name string, lanes int) {
	begin(c, name, "func(query *float32, dim int, rows *uint32, groups, variant int, limit float32, first uint32, keys *uint64) int")
	query, dim := c.Load(c.Param("query"), c.GP64()), c.Load(c.Param("dim"), c.GP64())
	rows, groups := c.Load(c.Param("rows"), c.GP64()), c.Load(c.Param("groups"), c.GP64())
	variant, keys := c.Load(c.Param("variant"), c.GP64()), c.Load(c.Param("keys"), c.GP64())
	vector := c.ZMM
	if lanes == 8 {
		vector = c.YMM
	}
	limit, magnitude, count := vector(), vector(), c.GP64()
	tags, step := vector(), vector()
	for name, v := range []reg.VecVirtual{limit, tags} {
		address, _ := c.Param([]string{"limit", "first"}[name]).Resolve()
		c.VBROADCASTSS(address.Addr, v)
	}
	c.VPADDD(table(c, name+"Lanes", []uint32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}), tags, tags)
	c.VBROADCASTSS(table(c, name+"Step", []uint32{uint32(lanes)}), step)
	c.VBROADCASTSS(table(c, name+"Magnitude", []uint32{math.MaxInt32}), magnitude)
	c.XORQ(count, count)
	keep := keeper(c, lanes, limit, keys, count)

	label := func(term, sides int) string { return fmt.Sprintf("term%d_sides%d", term, sides) }
	for term := range product {
		for sides := 1; sides <= 2; sides++ {
			c.CMPQ(variant, operand.U8(term<<4|sides))
			c.JEQ(operand.LabelRef(label(term, sides)))
		}
	}
	for term := range product {
		for sides := 1; sides <= 2; sides++ {
			group := label(term, sides)
			c.Label(group)
			sums, axis := make([]reg.VecVirtual, 16/lanes), c.GP64()
			for i := range sums {
				sums[i] = vector()
				c.VXORPS(sums[i], sums[i], sums[i])
			}
			c.XORQ(axis, axis)
			c.Label(group + "_axis")
			q := vector()
			c.VBROADCASTSS(operand.Mem{Base: query, Index: axis, Scale: 4}, q)
			for i, sum := range sums {
				gap, at := vector(), operand.Mem{Base: rows, Disp: 4 * lanes * i}
				if sides == 2 { // the nearest point of the box
					c.VMAXPS(at, q, gap)
					c.VMINPS(at.Offset(64), gap, gap)
					c.VSUBPS(gap, q, gap)
				} else {
					c.VSUBPS(at, q, gap)
				}
				if term == squaredGap {
					c.VMULPS(gap, gap, gap)
				} else {
					c.VANDPS(magnitude, gap, gap)
				}
				if term == largestGap {
					c.VMAXPS(gap, sum, sum)
				} else {
					c.VADDPS(gap, sum, sum)
				}
			}
			c.ADDQ(operand.U32(64*sides), rows)
			c.INCQ(axis)
			c.CMPQ(axis, dim)
			c.JLT(operand.LabelRef(group + "_axis"))
			for _, sum := range sums {
				keep(sum, tags)
				c.VPADDD(step, tags, tags)
			}
			c.PREFETCHT0(operand.Mem{Base: rows})
			c.ADDQ(operand.U8(64), rows)
			c.DECQ(groups)
			c.JNE(operand.LabelRef(group))
			c.JMP(operand.LabelRef("done"))
		}
	}
	c.Label("done")
	c.VZEROUPPER()
	c.Store(count, c.ReturnIndex(0))
	c.RET()
}

// keeper returns what appends to keys, without a branch, the pairs of a tag and
// a sum whose sum is within the limit.
func keeper(c *build.Context, lanes int, limit reg.VecVirtual, keys, count reg.Register) func(sums, tags reg.VecVirtual) {
	const lessOrEqual = operand.U8(0x12)
	end := operand.Mem{Base: keys, Index: count, Scale: 8}
	if lanes == 16 {
		var zip []uint32
		for lane := range uint32(16) {
			zip = append(zip, lane, 16+lane)
		}
		zips := table(c, "zip", zip)
		return func(sums, all reg.VecVirtual) {
			near, tags, n := c.K(), c.ZMM(), c.GP64()
			c.VCMPPS(lessOrEqual, limit, sums, near)
			c.VCOMPRESSPS_Z(all, near, tags)
			c.VCOMPRESSPS_Z(sums, near, sums)
			for half := range 2 {
				pairs := c.ZMM()
				c.VMOVDQU32(zips.Offset(64*half), pairs)
				c.VPERMI2D(sums, tags, pairs)
				c.VMOVDQU32(pairs, end.Offset(64*half))
			}
			c.KMOVW(near, n.As32())
			c.POPCNTL(n.As32(), n.As32())
			c.ADDQ(n, count)
		}
	}
	// For each mask, four bits a lane say where it takes its value from. The
	// lanes are in the order that unpacking expects.
	orders := make([]uint32, 256)
	for mask := range orders {
		to := []int{0, 1, 4, 5, 2, 3, 6, 7}
		for from := range 8 {
			if mask>>from&1 == 1 {
				orders[mask] |= uint32(from) << (4 * to[0])
				to = to[1:]
			}
		}
	}
	base, shifts := c.GP64(), table(c, "nibbles", []uint32{0, 4, 8, 12, 16, 20, 24, 28})
	c.LEAQ(table(c, "orders", orders), base)
	return func(sums, all reg.VecVirtual) {
		order, tags, n := c.YMM(), c.YMM(), c.GP64()
		c.VCMPPS(lessOrEqual, limit, sums, order)
		c.VMOVMSKPS(order, n.As32())
		c.VPBROADCASTD(operand.Mem{Base: base, Index: n, Scale: 4}, order)
		c.VPSRLVD(shifts, order, order)
		c.VPERMD(all, order, tags)
		c.VPERMD(sums, order, sums)
		c.VPUNPCKLDQ(sums, tags, order)
		c.VMOVDQU(order, end)
		c.VPUNPCKHDQ(sums, tags, order)
		c.VMOVDQU(order, end.Offset(32))
		c.POPCNTL(n.As32(), n.As32())
		c.ADDQ(n, count)
	}
}

// merge emits kernel.Merge. With four keys sorted as k₁ ≤ … ≤ k₄, the list becomes
// best[i] = min(best[i], max(best[i-j], kⱼ) for each j).
func merge(c *build.Context, name string, lanes int) {
	begin(c, name, "func(best *uint64, size int, keys *uint64, n int)")
	best, size := c.Load(c.Param("best"), c.GP64()), c.Load(c.Param("size"), c.GP64())
	keys, n := c.Load(c.Param("keys"), c.GP64()), c.Load(c.Param("n"), c.GP64())
	vector, lesser, greater := c.ZMM, c.VPMINUQ, c.VPMAXUQ
	if lanes == 4 { // AVX2 has no such minimum, but keys compare as float64s do
		vector, lesser, greater = c.YMM, c.VMINPD, c.VMAXPD
	}
	var k [4]reg.VecVirtual
	eachFour := func(label string, merge func(before reg.VecVirtual)) {
		c.Label(label)
		for j := range k {
			k[j] = vector()
			c.VBROADCASTSD(operand.Mem{Base: keys, Disp: 8 * j}, k[j])
		}
		for _, pair := range [][2]int{{0, 1}, {2, 3}, {0, 2}, {1, 3}, {1, 2}} {
			a, b, low := pair[0], pair[1], vector()
			lesser(k[a], k[b], low)
			greater(k[a], k[b], k[b])
			k[a] = low
		}
		before := vector()
		c.VXORPD(before, before, before)
		merge(before)
		c.ADDQ(operand.U8(32), keys)
		c.SUBQ(operand.U8(4), n)
		c.JGT(operand.LabelRef(label))
	}
	// step updates some of the list, given the old values before them, which it moves on.
	step := func(before, list reg.VecVirtual) {
		shifted := [4]reg.VecVirtual{vector(), vector(), vector(), vector()} // best[i-1] to best[i-4]
		if lanes == 8 {
			for j, s := range shifted {
				c.VALIGNQ(operand.U8(7-j), before, list, s)
			}
		} else {
			c.VPERM2F128(operand.U8(0x21), list, before, shifted[1])
			c.VSHUFPD(operand.U8(5), list, shifted[1], shifted[0])
			c.VSHUFPD(operand.U8(5), shifted[1], before, shifted[2])
			c.VMOVAPD(before, shifted[3])
		}
		c.VMOVAPD(list, before)
		for j, s := range shifted {
			greater(k[j], s, s)
		}
		lesser(shifted[3], list, list)
		lesser(shifted[0], shifted[1], shifted[0])
		lesser(shifted[2], list, list)
		lesser(shifted[0], list, list)
	}

	// The shortest list stays in registers, which halves the time.
	c.CMPQ(size, operand.U8(16))
	c.JNE(operand.LabelRef("long"))
	short := make([]reg.VecVirtual, 16/lanes)
	for i := range short {
		short[i] = vector()
		c.VMOVUPD(operand.Mem{Base: best, Disp: 8 * lanes * i}, short[i])
	}
	eachFour("short", func(before reg.VecVirtual) {
		for _, list := range short {
			step(before, list)
		}
	})
	for i, list := range short {
		c.VMOVUPD(list, operand.Mem{Base: best, Disp: 8 * lanes * i})
	}
	c.VZEROUPPER()
	c.RET()

	eachFour("long", func(before reg.VecVirtual) {
		list, i := vector(), c.GP64()
		at := operand.Mem{Base: best, Index: i, Scale: 8}
		c.XORQ(i, i)
		c.Label("list")
		c.VMOVUPD(at, list)
		step(before, list)
		c.VMOVUPD(list, at)
		c.ADDQ(operand.U8(lanes), i)
		c.CMPQ(i, size)
		c.JLT(operand.LabelRef("list"))
	})
	c.VZEROUPPER()
	c.RET()
}
