package main

import (
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// begin starts a kernel.
func begin(c *build.Context, name, signature string) {
	c.Function(name)
	c.Attributes(attr.NOSPLIT)
	c.Pragma("noescape")
	c.SignatureExpr(signature)
}

// A tableName is a name within one file.
type tableName struct {
	file *build.Context
	name string
}

var tables = map[tableName][]uint32{}

// table declares constant data. The kernels of a file share the tables that have one name.
func table(c *build.Context, name string, words []uint32) operand.Mem {
	if earlier, ok := tables[tableName{c, name}]; ok && slices.Equal(earlier, words) {
		return operand.NewDataAddr(operand.NewStaticSymbol(name), 0)
	}
	tables[tableName{c, name}] = words
	mem := c.StaticGlobal(name)
	c.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, word := range words {
		c.AppendDatum(operand.U32(word))
	}
	return mem
}
