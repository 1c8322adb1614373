package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["nearest"] = func(c *emitter) {
		for _, level := range everyLevel {
			near(c, "near"+level)
		}
	}
}

const (
	groupLanes = 16             // kernel.Group
	planeBytes = 4 * groupLanes // a word for each row of a group

	lessOrEqualQuiet = operand.U8(0x12) // a predicate of VCMPPS, which is false for NaN
)

// A groupLoop emits the loops over groups of points or boxes of Near.
type groupLoop struct {
	*emitter
}

// broadcast fills a vector with a parameter of 32 bits.
func (c groupLoop) broadcast(name string, v reg.VecVirtual) reg.VecVirtual {
	c.VBROADCASTSS(c.argument(name), v)
	return v
}

// constant returns a vector with a word in every lane.
func (c groupLoop) constant(name string, word uint32) reg.VecVirtual {
	v := c.vector()
	c.VBROADCASTSS(c.table(name, []uint32{word}), v)
	return v
}

// laneNumbers declares the numbers of a group's lanes.
func laneNumbers(c *emitter) operand.Mem {
	return c.table("lanes", []uint32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
}

// each emits a loop for each term and shape, and a jump to the one that the
// variant names. use emits what becomes of a group's sums.
func (c groupLoop) each(use func(sums []reg.VecVirtual)) {
	query, dim := c.param("query"), c.param("dim")
	rows, groups := c.param("rows"), c.param("groups")
	variant := c.param("variant")
	magnitude := c.constant("magnitude", math.MaxInt32)
	label := func(term, sides int) string { return fmt.Sprintf("term%d_sides%d", term, sides) }
	for term := range product {
		for sides := 1; sides <= 2; sides++ {
			c.CMPQ(variant, operand.U8(term<<4|sides))
			c.JEQ(operand.LabelRef(label(term, sides)))
		}
	}
	for term := range product {
		for sides := 1; sides <= 2; sides++ {
			nextGroup := label(term, sides)
			c.Label(nextGroup)
			sums := make([]reg.VecVirtual, groupLanes/c.lanes())
			for i := range sums {
				sums[i] = c.vector()
				c.VXORPS(sums[i], sums[i], sums[i])
			}
			axis := c.GP64()
			c.XORQ(axis, axis)

			c.Label(nextGroup + "_axis")
			q := c.vector()
			c.VBROADCASTSS(operand.Mem{Base: query, Index: axis, Scale: 4}, q)
			for i, sum := range sums {
				gap := c.gap(q, operand.Mem{Base: rows, Disp: 4 * c.lanes() * i}, sides)
				c.fold(term, gap, magnitude, sum)
			}
			c.ADDQ(operand.U32(planeBytes*sides), rows)
			c.INCQ(axis)
			c.CMPQ(axis, dim)
			c.JLT(operand.LabelRef(nextGroup + "_axis"))

			use(sums)
			c.PREFETCHT0(operand.Mem{Base: rows}) // the caller's plane
			c.ADDQ(operand.U8(planeBytes), rows)
			c.DECQ(groups)
			c.JNE(operand.LabelRef(nextGroup))
			c.JMP(operand.LabelRef("done"))
		}
	}
	c.Label("done")
}

// gap returns the gaps along one axis to some points, or to the nearest points of some boxes.
func (c groupLoop) gap(q reg.VecVirtual, plane operand.Mem, sides int) reg.VecVirtual {
	gap := c.vector()
	if sides == 1 {
		c.VSUBPS(plane, q, gap)
		return gap
	}
	c.VMAXPS(plane, q, gap)
	c.VMINPS(plane.Offset(planeBytes), gap, gap)
	c.VSUBPS(gap, q, gap)
	return gap
}

func (c groupLoop) fold(term int, gap, magnitude, sum reg.VecVirtual) {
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

// near emits kernel.Near.
func near(e *emitter, name string) {
	c := groupLoop{e}
	e.begin(name, "func(query *float32, dim int, rows *uint32, groups, variant int, limit float32, first uint32, keys *uint64) int")
	limit := c.broadcast("limit", c.vector())
	tags := c.broadcast("first", c.vector())
	c.VPADDD(laneNumbers(e), tags, tags)
	step := c.constant(name+"Step", uint32(c.lanes()))
	count := c.GP64()
	c.XORQ(count, count)

	keep := keeper(e, limit, c.param("keys"), count)
	c.each(func(sums []reg.VecVirtual) {
		for _, sum := range sums {
			keep(sum, tags)
			c.VPADDD(step, tags, tags)
		}
	})
	c.leave(count)
}
