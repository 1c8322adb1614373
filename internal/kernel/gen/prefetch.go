package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

func init() { families["prefetch"] = prefetchRows }

func prefetchRows(c *build.Context) {
	c.Function("prefetchRows")
	c.Attributes(attr.NOSPLIT)
	c.Pragma("noescape")
	c.SignatureExpr("func(base *byte, size int, rows []int32)")
	base, size := c.Load(c.Param("base"), c.GP64()), c.Load(c.Param("size"), c.GP64())
	rows, n := c.Load(c.Param("rows").Base(), c.GP64()), c.Load(c.Param("rows").Len(), c.GP64())
	offset := c.GP64()
	c.Label("row")
	c.DECQ(n)
	c.JS(operand.LabelRef("done"))
	c.MOVLQSX(operand.Mem{Base: rows}, offset)
	c.IMULQ(size, offset)
	c.PREFETCHT0(operand.Mem{Base: base, Index: offset, Scale: 1})
	c.ADDQ(operand.U8(4), rows)
	c.JMP(operand.LabelRef("row"))
	c.Label("done")
	c.RET()
}
