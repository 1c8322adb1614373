package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["hamming"] = func(c *emitter) {
		nearBits(c, "nearBitsAVX2", popcountAVX2, false)
		nearBits(c, "nearBitsPairedAVX2", popcountAVX2, true)
		nearBits(c, "nearBitsVPOPCNT", popcountAVX512, false)
		nearBits(c, "nearBitsNEON", popcountNEON, false)
	}
}

// A popcounter is what differs between the instruction sets.
type popcounter struct {
	*emitter
	// count replaces each lane with the number of its bits that are set, in a form that can be added to others.
	count func(x reg.VecVirtual)
	// below sets a bit of mask for each lane of the sums that is less than the bound.
	below func(sums []reg.VecVirtual, bound reg.VecVirtual, mask reg.GPVirtual)
	// anyBelow is a quicker below, whose mask only says whether there is such a lane.
	anyBelow func(sums []reg.VecVirtual, bound reg.VecVirtual, mask reg.GPVirtual)
	// narrow returns the lanes of a and then b in 32 bits each. It spoils both.
	narrow func(a, b reg.VecVirtual) reg.VecVirtual
}

func (p popcounter) xor(a, b, to operand.Op) {
	if p.wide() {
		p.VPXORQ(a, b, to)
	} else {
		p.VPXOR(a, b, to)
	}
}

// differ returns the number of bits in which each lane of a and b differs.
func (p popcounter) differ(a operand.Op, b reg.VecVirtual) reg.VecVirtual {
	x := p.vector()
	p.xor(a, b, x)
	p.count(x)
	return x
}

func popcountAVX512(c *emitter) popcounter {
	below := func(sums []reg.VecVirtual, bound reg.VecVirtual, mask reg.GPVirtual) {
		low, high := c.K(), c.K()
		c.VPCMPGTQ(sums[0], bound, low)
		c.VPCMPGTQ(sums[1], bound, high)
		c.KUNPCKBW(low, high, low)
		c.KMOVW(low, mask.As32())
	}
	return popcounter{
		emitter:  c,
		count:    func(x reg.VecVirtual) { c.VPOPCNTQ(x, x) },
		below:    below,
		anyBelow: below,
		narrow: func(a, b reg.VecVirtual) reg.VecVirtual {
			c.VPMOVQD(a, a.AsY())
			c.VPMOVQD(b, b.AsY())
			c.VINSERTI64X4(operand.U8(1), b.AsY(), a, a)
			return a
		},
	}
}

// popcountAVX2 looks each half of a byte up in a table. One table has 4 plus the count and
// the other 4 minus it, so a sum of absolute differences adds the halves as well as the bytes.
func popcountAVX2(c *emitter) popcounter {
	plus, minus, nibble := c.YMM(), c.YMM(), c.YMM()
	c.VBROADCASTI128(c.table("fourPlusCounts", []uint32{0x06050504, 0x07060605, 0x07060605, 0x08070706}), plus)
	c.VBROADCASTI128(c.table("fourMinusCounts", []uint32{0x02030304, 0x01020203, 0x01020203, 0x00010102}), minus)
	c.VBROADCASTSS(c.table("lowNibbles", []uint32{0x0f0f0f0f}), nibble)
	return popcounter{
		emitter: c,
		count: func(low reg.VecVirtual) {
			high := c.YMM()
			c.VPSRLQ(operand.U8(4), low, high)
			c.VPAND(nibble, low, low)
			c.VPAND(nibble, high, high)
			c.VPSHUFB(low, plus, low)
			c.VPSHUFB(high, minus, high)
			c.VPSADBW(high, low, low)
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
		anyBelow: func(sums []reg.VecVirtual, bound reg.VecVirtual, mask reg.GPVirtual) {
			least, other := c.YMM(), c.YMM()
			c.VPMINUD(sums[0], sums[1], least) // the upper half of each lane is 0
			c.VPMINUD(sums[2], sums[3], other)
			c.VPMINUD(other, least, least)
			c.VPCMPGTD(least, bound, least)
			c.VMOVMSKPS(least, mask.As32())
		},
		narrow: func(a, b reg.VecVirtual) reg.VecVirtual {
			c.VSHUFPS(operand.U8(0b10_00_10_00), b, a, a)
			c.VPERMQ(operand.U8(0b11_01_10_00), a, a)
			return a
		},
	}
}

// popcountNEON leaves a lane's count spread over its four fields of 16 bits, and
// adds those up for many lanes at once. kernel.maxNEONWords keeps the sums within them.
func popcountNEON(c *emitter) popcounter {
	addPairs := func(a, b reg.VecVirtual) reg.VecVirtual {
		v := c.YMM()
		c.native("addp d.8h, a.8h, A.8h | addp d.8h, b.8h, B.8h", v, a, b)
		return v
	}
	less := func(sums []reg.VecVirtual, bound reg.VecVirtual) reg.VecVirtual {
		flags, narrow := c.YMM(), c.YMM()
		c.VPBROADCASTW(bound.AsX(), narrow)
		c.VPCMPGTW(addPairs(addPairs(sums[0], sums[1]), addPairs(sums[2], sums[3])), narrow, flags)
		return flags
	}
	return popcounter{
		emitter: c,
		count:   func(x reg.VecVirtual) { c.native("cnt t.16b, a.16b; uaddlp d.8h, t.16b", x, x) },
		anyBelow: func(sums []reg.VecVirtual, bound reg.VecVirtual, mask reg.GPVirtual) {
			c.native("orr t.16b, a.16b, A.16b; xtn t.8b, t.8h; mov x, t.d[0]; ORR x>>32, x, d", mask, less(sums, bound))
		},
		narrow: func(a, b reg.VecVirtual) reg.VecVirtual {
			c.native("uaddlp d.4s, a.8h", a, addPairs(a, b))
			return a
		},
	}
}

// nearBits measures 16 items a step, and only then asks which lie in the span.
// If paired, it first tries to rule the step out by the bound that goes with maxPairedLimit.
func nearBits(c *emitter, name string, isa func(*emitter) popcounter, paired bool) {
	const step = 16
	c.begin(name, "func(dst *int32, columns *uint64, stride int, spans *int32, count int, query []uint64, mask uint64, limit int) int")
	dst, columns, stride, spans, count := c.param("dst"), c.param("columns"), c.param("stride"), c.param("spans"), c.param("count")
	query, words := c.Load(c.Param("query").Base(), c.GP64()), c.Load(c.Param("query").Len(), c.GP64())
	p := isa(c)
	broadcast := func(from reg.Register, to func(...operand.Op)) reg.VecVirtual {
		v := p.vector()
		c.VMOVQ(from, v.AsX())
		to(v.AsX(), v)
		return v
	}
	found, item, last := c.GP64(), c.GP64(), c.GP64()
	at := c.param("limit").(reg.GPVirtual) // and then any short-lived value, as registers are few
	// The keeper compares float32s, whose bits have the order of whole numbers.
	keep := keeper(c, broadcast(at, c.VPBROADCASTD), dst, found)
	c.INCQ(at)
	bound := broadcast(at, c.VPBROADCASTQ)
	mask := broadcast(c.param("mask"), c.VPBROADCASTQ)
	first := p.vector()
	c.VPBROADCASTQ(operand.Mem{Base: query}, first)
	c.VANDPS(mask, first, first)
	c.XORL(found.As32(), found.As32())

	// Spans are mostly short and far apart, so each is asked for some spans ahead.
	const spansAhead = 20 // take at least as long as a read from memory
	prefetch := func(span operand.Mem, label string) {
		const mostAhead = 16 * step // items, by when the CPU has seen the stream
		c.MOVL(span, item.As32())
		c.MOVL(span.Offset(4), last.As32())
		c.SUBQ(item, last)
		c.CMPQ(last, operand.U32(mostAhead))
		c.JLE(operand.LabelRef(label + "_short"))
		c.MOVL(operand.U32(mostAhead), last.As32())
		c.Label(label + "_short")
		c.LEAQ(operand.Mem{Base: columns, Index: item, Scale: 8}, item)
		c.PREFETCHT0(operand.Mem{Base: item})
		c.Label(label + "_lines")
		c.PREFETCHT0(operand.Mem{Base: item, Disp: 64})
		c.PREFETCHT0(operand.Mem{Base: item, Disp: 8*step - 1})
		c.ADDQ(operand.U32(8*step), item)
		c.SUBQ(operand.U8(step), last)
		c.JGT(operand.LabelRef(label + "_lines"))
	}
	c.XORL(at.As32(), at.As32())
	c.Label("first")
	prefetch(operand.Mem{Base: spans, Index: at, Scale: 8}, "first")
	c.INCQ(at)
	c.CMPQ(at, operand.U8(spansAhead))
	c.JEQ(operand.LabelRef("span"))
	c.CMPQ(at, count)
	c.JLT(operand.LabelRef("first"))

	c.Label("span")
	c.CMPQ(count, operand.U8(spansAhead))
	c.JLE(operand.LabelRef("asked"))
	prefetch(operand.Mem{Base: spans, Disp: 8 * spansAhead}, "later")
	c.Label("asked")
	c.MOVL(operand.Mem{Base: spans}, item.As32())
	c.MOVL(operand.Mem{Base: spans, Disp: 4}, last.As32())
	c.DECQ(last)
	ahead := func() { // the CPU's own prefetching falls behind on several columns
		const distance = 16 * step * 8 // bytes; sixteen steps take about as long as a read from memory
		c.PREFETCHT0(operand.Mem{Base: at, Disp: distance})
		c.PREFETCHT0(operand.Mem{Base: at, Disp: distance + 64})
	}
	c.Label("step")
	if paired {
		c.LEAQ(operand.Mem{Base: columns, Index: item, Scale: 8}, at)
		bounds := make([]reg.VecVirtual, step/p.lanesOf(8))
		for i := range bounds {
			bounds[i] = p.vector()
			p.xor(bounds[i], bounds[i], bounds[i])
		}
		second := c.GP64()
		c.MOVL(operand.U32(1), second.As32())
		c.Label("pair")
		a, b := p.vector(), p.vector()
		c.VPBROADCASTQ(operand.Mem{Base: query, Index: second, Scale: 8, Disp: -8}, a)
		c.VPBROADCASTQ(operand.Mem{Base: query, Index: second, Scale: 8}, b)
		for i, sum := range bounds {
			either, other := p.vector(), p.vector()
			p.xor(operand.Mem{Base: at, Disp: 8 * p.lanesOf(8) * i}, a, either)
			p.xor(operand.Mem{Base: at, Index: stride, Scale: 8, Disp: 8 * p.lanesOf(8) * i}, b, other)
			c.VORPS(other, either, either)
			p.count(either)
			c.VPADDQ(either, sum, sum)
		}
		for range 2 {
			ahead()
			c.LEAQ(operand.Mem{Base: at, Index: stride, Scale: 8}, at)
		}
		c.ADDQ(operand.U8(2), second)
		c.CMPQ(second, words)
		c.JLT(operand.LabelRef("pair"))
		p.anyBelow(bounds, bound, at)
		c.TESTL(at.As32(), at.As32())
		c.JEQ(operand.LabelRef("advance"))
	}
	c.LEAQ(operand.Mem{Base: columns, Index: item, Scale: 8}, at)
	sums := make([]reg.VecVirtual, step/p.lanesOf(8))
	for i := range sums {
		masked := p.vector()
		c.VANDPS(operand.Mem{Base: at, Disp: 8 * p.lanesOf(8) * i}, mask, masked)
		sums[i] = p.differ(masked, first)
	}
	c.CMPQ(words, operand.U8(1))
	c.JEQ(operand.LabelRef("compare"))
	word, next := c.GP64(), p.vector()
	c.MOVL(operand.U32(1), word.As32())
	ahead()
	c.Label("word")
	c.LEAQ(operand.Mem{Base: at, Index: stride, Scale: 8}, at)
	c.VPBROADCASTQ(operand.Mem{Base: query, Index: word, Scale: 8}, next)
	ahead()
	for i, sum := range sums {
		c.VPADDQ(p.differ(operand.Mem{Base: at, Disp: 8 * p.lanesOf(8) * i}, next), sum, sum)
	}
	c.INCQ(word)
	c.CMPQ(word, words)
	c.JLT(operand.LabelRef("word"))

	c.Label("compare")
	p.anyBelow(sums, bound, at)
	c.TESTL(at.As32(), at.As32())
	c.JNE(operand.LabelRef("keep"))
	c.Label("advance")
	c.ADDQ(operand.U8(step), item)
	c.CMPQ(item, last)
	c.JLE(operand.LabelRef("step"))
	c.ADDQ(operand.U8(8), spans)
	c.DECQ(count)
	c.JNE(operand.LabelRef("span"))
	c.leave(found)

	c.Label("keep")
	offsets := laneNumbers(c)
	for i := 0; i < len(sums); i += 2 {
		sum := p.narrow(sums[i], sums[i+1])
		items := broadcast(item, c.VPBROADCASTD)
		beyond := broadcast(last, c.VPBROADCASTD)
		c.VPADDD(offsets.Offset(4*p.lanesOf(8)*i), items, items)
		c.VPSUBD(items, beyond, beyond)
		c.VPSRAD(operand.U8(31), beyond, beyond)
		c.VORPS(beyond, sum, sum) // a NaN is within no limit
		keep(sum, items)
	}
	c.JMP(operand.LabelRef("advance"))
}
