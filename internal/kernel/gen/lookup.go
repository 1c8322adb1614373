package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["lookup"] = func(c *build.Context) {
		lookUp(c, "lookUpAVX2", popcountAVX2)
		lookUp(c, "lookUpVPOPCNT", popcountAVX512)
	}
}

// lookUp compares 16 signatures a step, and looks at the items of those that pass.
func lookUp(c *build.Context, name string, isa func(*build.Context) popcounter) {
	const step = 16
	const from, to, key, signature, firstItem, endItem, limit, size = 0, 4, 8, 12, 16, 20, 24, 32 // in a kernel.Lookup
	begin(c, name, "func(dst *int32, entries *uint64, lookups *int32, count int) int")
	load := func(param string) reg.Register { return c.Load(c.Param(param), c.GP64()) }
	dst, entries, lookup, last := load("dst"), load("entries"), load("lookups"), load("count")
	field := func(at int) operand.Mem { return operand.Mem{Base: lookup, Disp: at} }
	entry := func(i reg.Register, at int) operand.Mem {
		return operand.Mem{Base: entries, Index: i, Scale: 8, Disp: at}
	}
	p := isa(c)
	found, i, at, mask, item, width := c.GP64(), c.GP64(), c.GP64(), c.GP64(), c.GP32(), c.GP32()
	c.XORL(found.As32(), found.As32())
	c.IMUL3Q(operand.U32(size), last, last)
	c.ADDQ(lookup, last)

	c.MOVQ(lookup, at)
	c.Label("prefetch")
	c.MOVL(operand.Mem{Base: at, Disp: from}, i.As32())
	for _, offset := range []int{0, 64, 120} {
		c.PREFETCHT0(entry(i, offset))
	}
	c.ADDQ(operand.U8(size), at)
	c.CMPQ(at, last)
	c.JNE(operand.LabelRef("prefetch"))

	c.Label("lookup")
	wanted, bound, x := p.vector(), p.vector(), c.XMM()
	c.VMOVD(field(signature), x)
	c.VPBROADCASTQ(x, wanted)
	c.MOVQ(field(limit), at)
	c.INCQ(at)
	c.VMOVQ(at, x)
	c.VPBROADCASTQ(x, bound)
	c.MOVL(field(from), i.As32())
	c.MOVL(field(endItem), width)
	c.SUBL(field(firstItem), width)

	c.Label("step")
	sums := make([]reg.VecVirtual, step/p.lanes)
	for k := range sums {
		high := p.vector()
		c.VMOVUPS(entry(i, 8*p.lanes*k), high)
		c.VPSRLQ(operand.U8(32), high, high)
		sums[k] = p.differ(high, wanted)
	}
	c.PREFETCHT0(entry(i, 512))
	c.PREFETCHT0(entry(i, 576))
	p.below(sums, bound, mask)
	c.TESTL(mask.As32(), mask.As32())
	c.JNE(operand.LabelRef("keep"))
	c.Label("advance")
	c.ADDQ(operand.U8(step), i)
	c.CMPL(i.As32(), field(to))
	c.JCS(operand.LabelRef("step"))
	c.ADDQ(operand.U8(size), lookup)
	c.CMPQ(lookup, last)
	c.JNE(operand.LabelRef("lookup"))
	c.Store(found, c.ReturnIndex(0))
	c.VZEROUPPER()
	c.RET()

	c.Label("keep")
	c.TZCNTL(mask.As32(), at.As32())
	c.ADDQ(i, at)
	c.CMPL(at.As32(), field(to))
	c.JCC(operand.LabelRef("advance"))
	c.MOVL(entry(at, 0), item)
	c.XORL(field(key), item)
	c.MOVL(item, operand.Mem{Base: dst, Index: found, Scale: 4})
	c.SUBL(field(firstItem), item)
	c.CMPL(item, width)
	c.ADCQ(operand.U8(0), found)
	c.BLSRL(mask.As32(), mask.As32())
	c.JNE(operand.LabelRef("keep"))
	c.JMP(operand.LabelRef("advance"))
}
