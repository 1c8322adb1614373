package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["hamming"] = func(c *build.Context) {
		nearBits(c, "nearBitsAVX2", popcountAVX2)
		nearBits(c, "nearBitsVPOPCNT", popcountAVX512)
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
	// narrow returns the lanes of a and then b in 32 bits each. It spoils both.
	narrow func(a, b reg.VecVirtual) reg.VecVirtual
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
		narrow: func(a, b reg.VecVirtual) reg.VecVirtual {
			c.VPMOVQD(a, a.AsY())
			c.VPMOVQD(b, b.AsY())
			c.VINSERTI64X4(operand.U8(1), b.AsY(), a, a)
			return a
		},
	}
}

// popcountAVX2 looks each half of a byte up in a table.
func popcountAVX2(c *build.Context) popcounter {
	counts, nibble, zero := c.YMM(), c.YMM(), c.YMM()
	c.VBROADCASTI128(table(c, "nibbleCounts", []uint32{0x02010100, 0x03020201, 0x03020201, 0x04030302}), counts)
	c.VBROADCASTSS(table(c, "lowNibbles", []uint32{0x0f0f0f0f}), nibble)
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
				less, part := c.YMM(), c.GP32()
				c.VPCMPGTQ(sum, bound, less)
				c.VMOVMSKPD(less, part)
				c.SHLL(operand.U8(4*i), part)
				c.ORL(part, mask.As32())
			}
		},
		narrow: func(a, b reg.VecVirtual) reg.VecVirtual {
			c.VSHUFPS(operand.U8(0b10_00_10_00), b, a, a)
			c.VPERMQ(operand.U8(0b11_01_10_00), a, a)
			return a
		},
	}
}

// nearBits measures 16 items a step, and only then asks which lie in the span.
func nearBits(c *build.Context, name string, isa func(*build.Context) popcounter) {
	const step = 16
	begin(c, name, "func(dst *int32, columns *uint64, stride int, spans *int32, count int, query []uint64, mask uint64, limit int) int")
	load := func(param string) reg.Register { return c.Load(c.Param(param), c.GP64()) }
	dst, columns, stride, spans, count := load("dst"), load("columns"), load("stride"), load("spans"), load("count")
	query, words := c.Load(c.Param("query").Base(), c.GP64()), c.Load(c.Param("query").Len(), c.GP64())
	p := isa(c)
	broadcast := func(from reg.Register, to func(...operand.Op)) reg.VecVirtual {
		v := p.vector()
		c.VMOVQ(from, v.AsX())
		to(v.AsX(), v)
		return v
	}
	found, item, last, at := c.GP64(), c.GP64(), c.GP64(), load("limit").(reg.GPVirtual)
	// The keeper compares float32s, whose bits have the order of whole numbers.
	keep := keeper(c, 2*p.lanes, broadcast(at, c.VPBROADCASTD), dst, found)
	c.INCQ(at)
	bound, mask, first := broadcast(at, c.VPBROADCASTQ), broadcast(load("mask"), c.VPBROADCASTQ), p.vector()
	c.VPBROADCASTQ(operand.Mem{Base: query}, first)
	c.VANDPS(mask, first, first)
	c.XORL(found.As32(), found.As32())

	// Spans are mostly short and far apart, so ask for all of them before waiting for any.
	c.XORL(at.As32(), at.As32())
	c.Label("prefetch")
	c.MOVL(operand.Mem{Base: spans, Index: at, Scale: 8}, item.As32())
	for _, offset := range []int{0, 64, 120} {
		c.PREFETCHT0(operand.Mem{Base: columns, Index: item, Scale: 8, Disp: offset})
	}
	c.INCQ(at)
	c.CMPQ(at, count)
	c.JLT(operand.LabelRef("prefetch"))

	c.Label("span")
	c.MOVL(operand.Mem{Base: spans}, item.As32())
	c.MOVL(operand.Mem{Base: spans, Disp: 4}, last.As32())
	c.DECQ(last)
	c.Label("step")
	c.LEAQ(operand.Mem{Base: columns, Index: item, Scale: 8}, at)
	sums := make([]reg.VecVirtual, step/p.lanes)
	for i := range sums {
		masked := p.vector()
		c.VANDPS(operand.Mem{Base: at, Disp: 8 * p.lanes * i}, mask, masked)
		sums[i] = p.differ(masked, first)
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
	p.below(sums, bound, at)
	c.TESTL(at.As32(), at.As32())
	c.JNE(operand.LabelRef("keep"))
	c.Label("advance")
	c.ADDQ(operand.U8(step), item)
	c.CMPQ(item, last)
	c.JLE(operand.LabelRef("step"))
	c.ADDQ(operand.U8(8), spans)
	c.DECQ(count)
	c.JNE(operand.LabelRef("span"))
	c.Store(found, c.ReturnIndex(0))
	c.VZEROUPPER()
	c.RET()

	c.Label("keep")
	offsets := table(c, name+"Lanes", []uint32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
	for i := 0; i < len(sums); i += 2 {
		sum, items, beyond := p.narrow(sums[i], sums[i+1]), broadcast(item, c.VPBROADCASTD), broadcast(last, c.VPBROADCASTD)
		c.VPADDD(offsets.Offset(4*p.lanes*i), items, items)
		c.VPSUBD(items, beyond, beyond)
		c.VPSRAD(operand.U8(31), beyond, beyond)
		c.VORPS(beyond, sum, sum) // a NaN is within no limit
		keep(sum, items)
	}
	c.JMP(operand.LabelRef("advance"))
}
