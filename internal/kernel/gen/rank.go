package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["rank"] = func(c *emitter) {
		for _, level := range everyLevel {
			cross(c, "cross"+level)
			rank(c, "rank"+level)
		}
	}
}

// crossRows is the number of points or boxes whose sums cross keeps in registers.
const crossRows = 4

// A crossLoop emits kernel.Cross.
type crossLoop struct {
	*emitter
	queries, rows, limits, keys reg.Register
	queryBytes                  reg.Register // of the whole group of queries
	end                         reg.Register // of the keys so far, in bytes
	tag, one, sumBits           reg.VecVirtual
}

func cross(e *emitter, name string) {
	e.begin(name, "func(queries *uint32, dim int, rows *uint32, groups, sides int, limits *int32, first uint32, keys *int32) int")
	c := crossLoop{emitter: e}
	c.queries = c.param("queries")
	c.queryBytes = c.param("dim")
	c.rows = c.param("rows")
	groups := c.param("groups")
	c.limits = c.param("limits")
	c.keys = c.param("keys")
	c.tag, c.one, c.sumBits = c.vector(), c.vector(), c.vector()
	c.end = c.GP64()
	c.VBROADCASTSS(c.argument("first"), c.tag)
	constants := e.table(name+"Constants", []uint32{1, 1<<31 - shortTags})
	c.VBROADCASTSS(constants, c.one)
	c.VBROADCASTSS(constants.Offset(4), c.sumBits)
	c.SHLQ(operand.U8(6), c.queryBytes)
	c.XORQ(c.end, c.end)
	c.CMPQ(c.param("sides"), operand.U8(2))
	c.JEQ(operand.LabelRef("sides2"))

	for sides := 1; sides <= 2; sides++ {
		nextGroup := fmt.Sprint("sides", sides)
		c.Label(nextGroup)
		for row := 0; row < groupLanes; row += crossRows {
			sums := c.sums(fmt.Sprint(nextGroup, "_", row), sides, row)
			for ofRow := range slices.Chunk(sums, groupLanes/c.lanes()) {
				c.keep(ofRow)
			}
		}
		c.LEAQ(operand.Mem{Base: c.rows, Index: c.queryBytes, Scale: uint8(sides), Disp: planeBytes}, c.rows)
		c.DECQ(groups)
		c.JNE(operand.LabelRef(nextGroup))
		c.JMP(operand.LabelRef("done"))
	}
	c.Label("done")
	c.SHRQ(operand.U8(6), c.end)
	c.leave(c.end)
}

// sums emits the loop over the axes for some rows, and returns each one's vectors in turn.
func (c crossLoop) sums(label string, sides, firstRow int) []reg.VecVirtual {
	perRow := groupLanes / c.lanes()
	sums := make([]reg.VecVirtual, crossRows*perRow)
	plane := c.GP64()
	for i := range sums {
		sums[i] = c.vector()
		c.VXORPS(sums[i], sums[i], sums[i])
	}
	c.XORQ(plane, plane)
	c.Label(label)
	for i, sum := range sums {
		q := operand.Mem{Base: c.queries, Index: plane, Scale: 1, Disp: 4 * c.lanes() * (i % perRow)}
		low := operand.Mem{Base: c.rows, Index: plane, Scale: uint8(sides), Disp: 4 * (firstRow + i/perRow)}
		gap := c.vector()
		c.VBROADCASTSS(low, gap)
		if sides == 2 { // the nearest point of the box
			high := c.vector()
			c.VBROADCASTSS(low.Offset(planeBytes), high)
			c.VMAXPS(q, gap, gap)
			c.VMINPS(high, gap, gap)
		}
		c.VSUBPS(q, gap, gap)
		c.VMULPS(gap, gap, gap)
		c.VADDPS(gap, sum, sum)
	}
	c.ADDQ(operand.U8(planeBytes), plane)
	c.CMPQ(plane, c.queryBytes)
	c.JLT(operand.LabelRef(label))
	return sums
}

// keep writes a row's keys, and moves on past them if any is below its limit.
func (c crossLoop) keep(sums []reg.VecVirtual) {
	next := c.GP64()
	c.LEAQ(operand.Mem{Base: c.end, Disp: planeBytes}, next)
	for i, key := range sums {
		c.VANDPS(c.sumBits, key, key)
		c.VORPS(c.tag, key, key)
		c.VMOVUPS(key, operand.Mem{Base: c.keys, Index: c.end, Scale: 1, Disp: 4 * c.lanes() * i})
		c.VPSUBD(operand.Mem{Base: c.limits, Disp: 4 * c.lanes() * i}, key, key)
	}
	if c.wide() {
		signs := c.K()
		c.VPMOVD2M(sums[0], signs)
		c.KORTESTW(signs, signs)
	} else {
		signs := c.vector()
		c.VORPS(sums[0], sums[1], signs)
		c.VTESTPS(signs, signs)
	}
	c.CMOVQNE(next, c.end)
	c.VPADDD(c.one, c.tag, c.tag)
}

// rank emits the step of kernel.Rank that keeps eight places in registers.
func rank(c *emitter, name string) {
	c.begin(name, "func(best, keys *int32, n int)")
	best := c.param("best")
	for half := 0; half < 64; half += 4 * c.lanes() {
		keys, n := c.param("keys"), c.param("n")
		var places [8]reg.VecVirtual
		for i := range places {
			places[i] = c.vector()
			c.VMOVUPS(operand.Mem{Base: best, Disp: 64*i + half}, places[i])
		}
		loop := fmt.Sprint("half", half)
		key := c.vector()
		c.Label(loop)
		c.VMOVUPS(operand.Mem{Base: keys, Disp: half}, key)
		for _, place := range places {
			loser := c.vector()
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
	c.leave()
}
