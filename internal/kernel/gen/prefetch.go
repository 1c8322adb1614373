package main

import (
	"github.com/mmcloughlin/avo/operand"
)

func init() {
	families["prefetch"] = func(c *emitter) {
		prefetchRows(c, "prefetchRows")
		prefetchRows(c, "prefetchRowsNEON")
	}
}

func prefetchRows(c *emitter, name string) {
	c.begin(name, "func(base *byte, size int, rows []int32)")
	base, size := c.param("base"), c.param("size")
	rows, n := c.Load(c.Param("rows").Base(), c.GP64()), c.Load(c.Param("rows").Len(), c.GP64())
	row, end := c.GP64(), c.GP64()
	c.Label("row")
	c.DECQ(n)
	c.JS(operand.LabelRef("done"))
	c.MOVLQSX(operand.Mem{Base: rows}, row)
	c.IMULQ(size, row)
	c.ADDQ(base, row)
	c.PREFETCHT0(operand.Mem{Base: row})
	c.XORQ(end, end)
	c.Label("line") // a row need not start with a cache line, so ask for the end of each 64 bytes
	c.ADDQ(operand.U8(64), end)
	c.CMPQ(end, size)
	c.CMOVQGT(size, end)
	c.PREFETCHT0(operand.Mem{Base: row, Index: end, Scale: 1, Disp: -1})
	c.JLT(operand.LabelRef("line"))
	c.ADDQ(operand.U8(4), rows)
	c.JMP(operand.LabelRef("row"))
	c.Label("done")
	c.RET()
}
