package main

import (
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearby-go/nearby/internal/kernel/gen/neon"
)

// An emitter writes the kernels of a family, one after another. It has avo's
// instructions, and knows the level of the kernel that it is writing.
type emitter struct {
	*build.Context
	level  level
	tables map[string][]uint32
}

func newEmitter() *emitter {
	return &emitter{Context: build.NewContext(), tables: map[string][]uint32{}}
}

// everyLevel has the ends of the names of a kernel that has a form for each width and architecture.
var everyLevel = []string{"AVX2", "AVX512", "NEON"}

// levelsWithDot is everyLevel for a kernel that multiplies bytes.
var levelsWithDot = []string{"AVX2", "AVX512", "NEON", "NEONDot"}

// begin starts a kernel, whose name ends in its level.
func (c *emitter) begin(name, signature string) {
	c.level = levelOf(name)
	c.Function(name)
	c.Attributes(attr.NOSPLIT)
	c.Pragma("noescape")
	c.SignatureExpr(signature)
}

// leave returns from the kernel.
func (c *emitter) leave(results ...reg.Register) {
	c.VZEROUPPER() // first, since a float is stored by an instruction of SSE
	for i, result := range results {
		c.Store(result, c.ReturnIndex(i))
	}
	c.RET()
}

// param loads a parameter of 64 bits.
func (c *emitter) param(name string) reg.Register { return c.Load(c.Param(name), c.GP64()) }

// argument returns where a parameter lies.
func (c *emitter) argument(name string) operand.Mem {
	address, _ := c.Param(name).Resolve()
	return address.Addr
}

func (c *emitter) has(extension string) bool { return slices.Contains(c.level.extensions, extension) }

func (c *emitter) onNEON() bool { return c.has(neon.Base) }

// wide reports whether a vector has 512 bits. Otherwise it has 256.
func (c *emitter) wide() bool { return c.has("AVX512F") }

// vector returns a new register of the level's width.
func (c *emitter) vector() reg.VecVirtual {
	if c.wide() {
		return c.ZMM()
	}
	return c.YMM()
}

// lanesOf returns the number of values of some size in a vector.
func (c *emitter) lanesOf(size int) int {
	if c.wide() {
		return 64 / size
	}
	return 32 / size
}

// lanes returns the number of 32-bit words in a vector.
func (c *emitter) lanes() int { return c.lanesOf(4) }

// moveIntegers copies a vector of them.
func (c *emitter) moveIntegers(from, to operand.Op) {
	if c.wide() {
		c.VMOVDQU64(from, to)
	} else {
		c.VMOVDQU(from, to)
	}
}

// native emits NEON's own instructions, which set d. The sources are the template's a and b.
func (c *emitter) native(template neon.Template, d operand.Op, sources ...operand.Op) {
	c.Instruction(neon.Instruction(template, d, sources...))
}

// table declares constant data. The kernels of a family share the tables that have one name.
func (c *emitter) table(name string, words []uint32) operand.Mem {
	if slices.Equal(c.tables[name], words) {
		return operand.NewDataAddr(operand.NewStaticSymbol(name), 0)
	}
	c.tables[name] = words
	mem := c.StaticGlobal(name)
	c.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, word := range words {
		c.AppendDatum(operand.U32(word))
	}
	return mem
}
