package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["project"] = func(c *emitter) {
		for _, level := range everyLevel {
			project(c, "project"+level)
		}
	}
}

// project emits the loops for one row and for a tile of them. Each reads the panel
// in as few passes as the registers allow: half of them hold sums.
func project(c *emitter, name string) {
	const width = 32
	c.begin(name, "func(to, from **float64, rows, length int, panel *float32)")
	lanes := c.lanesOf(8)
	to, from, length := c.param("to"), c.param("from"), c.param("length")
	c.CMPQ(c.param("rows"), operand.U8(1))
	c.JEQ(operand.LabelRef("rows1"))
	for _, rows := range []int{tile, 1} {
		c.Label(fmt.Sprint("rows", rows))
		x, columns := pointers(c, from, rows, 8), min(width/lanes, 2*lanes/rows)
		for first := 0; first < width; first += columns * lanes {
			sums := make([]reg.VecVirtual, rows*columns)
			for i := range sums {
				sums[i] = c.vector()
				c.VXORPD(sums[i], sums[i], sums[i])
			}
			panel, at, label := c.param("panel"), c.GP64(), fmt.Sprintf("rows%d_column%d", rows, first)
			c.XORQ(at, at)
			c.Label(label)
			for line := 0; first == 0 && line < 4*width; line += 64 {
				c.PREFETCHT0(operand.Mem{Base: panel, Disp: 2048 + line})
			}
			weights := make([]reg.VecVirtual, rows)
			for row := range weights {
				weights[row] = c.vector()
				c.VBROADCASTSD(operand.Mem{Base: x[row], Index: at, Scale: 8}, weights[row])
			}
			for column := range columns {
				v := c.vector()
				c.VCVTPS2PD(operand.Mem{Base: panel, Disp: 4 * (first + column*lanes)}, v)
				for row, weight := range weights {
					c.VFMADD231PD(weight, v, sums[row*columns+column])
				}
			}
			c.ADDQ(operand.U32(4*width), panel)
			c.INCQ(at)
			c.CMPQ(at, length)
			c.JLT(operand.LabelRef(label))
			for row, dst := range pointers(c, to, rows, 8) {
				for column := range columns {
					c.VMOVUPD(sums[row*columns+column], operand.Mem{Base: dst, Disp: 8 * (first + column*lanes)})
				}
			}
		}
		c.leave()
	}
}

// pointers loads the pointer with which each of an array's first n elements begins.
func pointers(c *emitter, array reg.Register, n, size int) []reg.Register {
	loaded := make([]reg.Register, n)
	for i := range loaded {
		loaded[i] = c.GP64()
		c.MOVQ(operand.Mem{Base: array, Disp: size * i}, loaded[i])
	}
	return loaded
}
