package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["hamming"] = func(c *build.Context) {
		nearBits(c, "nearBitsAVX2", popcountAVX2)
		nearBits(c, "nearBitsAVX512", popcountAVX512)
	}
}

// A popcounter is what differs between the instruction sets.
type popcounter struct {
	lanes  int
	vector func() reg.VecVirtual
	// differ returns the number of bits in which each lane of a and b differs.
	differ func(a operand.Op, b reg.VecVirtual) reg.VecVirtual
	// below sets a bit of mask for each lane of the sums that is less than the bound.
	below func(sums []reg.VecVirtual, bound reg.VecVirtual, mask reg.GPVirtual)
}

func popcountAVX512(c *build.Context) popcounter {
	return popcounter{
		lanes: 8, vector: c.ZMM,
		differ: func(a operand.Op, b reg.VecVirtual) reg.VecVirtual {
			x := c.ZMM()
			c.VPXORQ(a, b, x)
			c.VPOPCNTQ(x, x)
			return x
		},
		below: func(sums []reg.VecVirtual, bound reg.VecVirtual, mask reg.GPVirtual) {
			low, high := c.K(), c.K()
			c.VPCMPGTQ(sums[0], bound, low)
			c.VPCMPGTQ(sums[1], bound, high)
			c.KUNPCKBW(low, high, low)
			c.KMOVW(low, mask.As32())
		},
	}
}

// popcountAVX2 looks each half of a byte up in a table.
func popcountAVX2(c *build.Context) popcounter {
	c.StaticGlobal("nibbleCounts")
	c.DataAttributes(attr.RODATA | attr.NOPTR)
	for i, word := range []uint64{0x0302020102010100, 0x0403030203020201, 0x0f0f0f0f0f0f0f0f} {
		c.AddDatum(8*i, operand.U64(word))
	}
	data := operand.NewDataAddr(operand.NewStaticSymbol("nibbleCounts"), 0)
	counts, nibble, zero := c.YMM(), c.YMM(), c.YMM()
	c.VBROADCASTI128(data, counts)
	c.VPBROADCASTQ(data.Offset(16), nibble)
	c.VPXOR(zero, zero, zero)
	return popcounter{
		lanes: 4, vector: c.YMM,
		differ: func(a operand.Op, b reg.VecVirtual) reg.VecVirtual {
			low, high := c.YMM(), c.YMM()
			c.VPXOR(a, b, low)
			c.VPSRLQ(operand.U8(4), low, high)
			for _, half := range []reg.VecVirtual{low, high} {
				c.VPAND(nibble, half, half)
				c.VPSHUFB(half, counts, half)
			}
			c.VPADDB(high, low, low)
			c.VPSADBW(zero, low, low)
			return low
		},
		below: func(sums []reg.VecVirtual, bound reg.VecVirtual, mask reg.GPVirtual) {
			c.XORL(mask.As32(), mask.As32())
			for i, sum := range sums {
				part := c.GP32()
				c.VPCMPGTQ(sum, bound, sum)
				c.VMOVMSKPD(sum, part)
				c.SHLL(operand.U8(4*i), part)
				c.ORL(part, mask.As32())
			}
		},
	}
}

// nearBits measures 16 items a step, and only then asks which lie in the span.
func nearBits(c *build.Context, name string, isa func(*build.Context) popcounter) {
	const step = 16
	begin(c, name, "func(dst *int32, columns *uint64, stride int, spans *int32, count int, query []uint64, bound int) int")
	load := func(param string) reg.Register { return c.Load(c.Param(param), c.GP64()) }
	dst, columns, stride, spans, count := load("dst"), load("columns"), load("stride"), load("spans"), load("count")
	query, words := c.Load(c.Param("query").Base(), c.GP64()), c.Load(c.Param("query").Len(), c.GP64())
	p := isa(c)
	bound, first, x := p.vector(), p.vector(), c.XMM()
	c.VMOVQ(load("bound"), x)
	c.VPBROADCASTQ(x, bound)
	c.VPBROADCASTQ(operand.Mem{Base: query}, first)
	found, item, end, at, mask := c.GP64(), c.GP64(), c.GP64(), c.GP64(), c.GP64()
	c.XORL(found.As32(), found.As32())

	// Spans are mostly short and far apart, so ask for all of them before waiting for any.
	c.XORL(at.As32(), at.As32())
	c.Label("prefetch")
	c.MOVL(operand.Mem{Base: spans, Index: at, Scale: 8}, item.As32())
	c.PREFETCHT0(operand.Mem{Base: columns, Index: item, Scale: 8})
	c.PREFETCHT0(operand.Mem{Base: columns, Index: item, Scale: 8, Disp: 64})
	c.PREFETCHT0(operand.Mem{Base: columns, Index: item, Scale: 8, Disp: 120})
	c.INCQ(at)
	c.CMPQ(at, count)
	c.JLT(operand.LabelRef("prefetch"))

	c.Label("span")
	c.MOVL(operand.Mem{Base: spans}, item.As32())
	c.MOVL(operand.Mem{Base: spans, Disp: 4}, end.As32())

	c.Label("step")
	c.LEAQ(operand.Mem{Base: columns, Index: item, Scale: 8}, at)
	sums := make([]reg.VecVirtual, step/p.lanes)
	for i := range sums {
		sums[i] = p.differ(operand.Mem{Base: at, Disp: 8 * p.lanes * i}, first)
	}
	c.CMPQ(words, operand.U8(1))
	c.JEQ(operand.LabelRef("compare"))
	word, next := c.GP64(), p.vector()
	c.MOVL(operand.U32(1), word.As32())
	ahead := func() { // the CPU's own prefetching falls behind on several columns
		c.PREFETCHT0(operand.Mem{Base: at, Disp: 2048})
		c.PREFETCHT0(operand.Mem{Base: at, Disp: 2048 + 64})
	}
	ahead()
	c.Label("word")
	c.LEAQ(operand.Mem{Base: at, Index: stride, Scale: 8}, at)
	c.VPBROADCASTQ(operand.Mem{Base: query, Index: word, Scale: 8}, next)
	ahead()
	for i, sum := range sums {
		c.VPADDQ(p.differ(operand.Mem{Base: at, Disp: 8 * p.lanes * i}, next), sum, sum)
	}
	c.INCQ(word)
	c.CMPQ(word, words)
	c.JLT(operand.LabelRef("word"))

	c.Label("compare")
	p.below(sums, bound, mask)
	c.TESTL(mask.As32(), mask.As32())
	c.JNE(operand.LabelRef("keep"))
	c.Label("advance")
	c.ADDQ(operand.U8(step), item)
	c.CMPQ(item, end)
	c.JLT(operand.LabelRef("step"))
	c.ADDQ(operand.U8(8), spans)
	c.DECQ(count)
	c.JNE(operand.LabelRef("span"))
	c.Store(found, c.ReturnIndex(0))
	c.VZEROUPPER()
	c.RET()

	c.Label("keep")
	c.TZCNTL(mask.As32(), at.As32())
	c.ADDQ(item, at)
	c.CMPQ(at, end)
	c.JGE(operand.LabelRef("advance"))
	c.MOVL(at.As32(), operand.Mem{Base: dst, Index: found, Scale: 4})
	c.INCQ(found)
	c.BLSRL(mask.As32(), mask.As32())
	c.JNE(operand.LabelRef("keep"))
	c.JMP(operand.LabelRef("advance"))
}
