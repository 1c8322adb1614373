package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["project"] = func(c *build.Context) {
		project(c, "projectAVX2", 4, c.YMM)
		project(c, "projectAVX512", 8, c.ZMM)
		project(c, "projectNEON", 4, c.YMM)
	}
}

// project emits the loops for one row and for a tile of them. Each reads the panel
// in as few passes as the registers allow: half of them hold sums.
func project(c *build.Context, name string, lanes int, vector func() reg.VecVirtual) {
	const width = 32
	begin(c, name, "func(to, from **float64, rows, length int, panel *float32)")
	load := func(param string) reg.Register { return c.Load(c.Param(param), c.GP64()) }
	to, from, length := load("to"), load("from"), load("length")
	c.CMPQ(load("rows"), operand.U8(1))
	c.JEQ(operand.LabelRef("rows1"))
	for _, rows := range []int{tile, 1} {
		c.Label(fmt.Sprint("rows", rows))
		x, columns := pointers(c, from, rows, 8), min(width/lanes, 2*lanes/rows)
		for first := 0; first < width; first += columns * lanes {
			sums := make([]reg.VecVirtual, rows*columns)
			for i := range sums {
				sums[i] = vector()
				c.VXORPD(sums[i], sums[i], sums[i])
			}
			panel, at, label := load("panel"), c.GP64(), fmt.Sprintf("rows%d_column%d", rows, first)
			c.XORQ(at, at)
			c.Label(label)
			for line := 0; first == 0 && line < 4*width; line += 64 {
				c.PREFETCHT0(operand.Mem{Base: panel, Disp: 2048 + line})
			}
			weights := make([]reg.VecVirtual, rows)
			for row := range weights {
				weights[row] = vector()
				c.VBROADCASTSD(operand.Mem{Base: x[row], Index: at, Scale: 8}, weights[row])
			}
			for column := range columns {
				v := vector()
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
		c.VZEROUPPER()
		c.RET()
	}
}

// pointers loads the pointer with which each of an array's first n elements begins.
func pointers(c *build.Context, array reg.Register, n, size int) []reg.Register {
	loaded := make([]reg.Register, n)
	for i := range loaded {
		loaded[i] = c.GP64()
		c.MOVQ(operand.Mem{Base: array, Disp: size * i}, loaded[i])
	}
	return loaded
}
