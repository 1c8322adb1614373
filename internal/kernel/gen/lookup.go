package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["lookup"] = func(c *emitter) {
		lookUp(c, "lookUpAVX2", wholeEntries(popcountAVX2))
		lookUp(c, "lookUpVPOPCNT", wholeEntries(popcountAVX512))
		lookUp(c, "lookUpNEON", signaturesAlone)
	}
}

// lookupStep is the number of entries that lookUp takes at a time.
const lookupStep = 16

// A signatureTest sets a bit of mask for each of a step's entries whose signature differs from
// the wanted one in fewer bits than the bound. Those two are in every 64 bits.
type signatureTest func(entries operand.Mem, wanted, bound reg.VecVirtual, mask reg.GPVirtual)

// wholeEntries counts in lanes of 64 bits.
func wholeEntries(isa func(*emitter) popcounter) func(*emitter) signatureTest {
	return func(c *emitter) signatureTest {
		p := isa(c)
		return func(entries operand.Mem, wanted, bound reg.VecVirtual, mask reg.GPVirtual) {
			sums := make([]reg.VecVirtual, lookupStep/p.lanesOf(8))
			for k := range sums {
				high := p.vector()
				c.VMOVUPS(entries.Offset(8*p.lanesOf(8)*k), high)
				c.VPSRLQ(operand.U8(32), high, high)
				sums[k] = p.differ(high, wanted)
			}
			p.below(sums, bound, mask)
		}
	}
}

// signaturesAlone is for NEON, which picks them out of the entries cheaply, and counts bits by the byte.
func signaturesAlone(c *emitter) signatureTest {
	return func(entries operand.Mem, wanted, bound reg.VecVirtual, mask reg.GPVirtual) {
		signature, narrow := c.YMM(), c.YMM()
		c.VPBROADCASTD(wanted.AsX(), signature)
		c.native("sqxtn t.2s, a.2d; sqxtn t.4h, t.4s; dup d.8h, t.h[0]", narrow, bound)
		var counts [2]reg.VecVirtual
		for i := range counts {
			counts[i] = c.YMM()
			c.native("uzp2 d.4s, a.4s, A.4s | uzp2 d.4s, b.4s, B.4s", counts[i], entries.Offset(64*i), entries.Offset(64*i+32))
			c.native("eor t.16b, a.16b, b.16b; cnt d.16b, t.16b", counts[i], counts[i], signature)
		}
		sums := c.YMM()
		c.native("addp t.16b, a.16b, A.16b; uaddlp d.8h, t.16b | addp t.16b, b.16b, B.16b; uaddlp d.8h, t.16b", sums, counts[0], counts[1])
		c.VPCMPGTW(sums, narrow, sums)
		packFlags(c, sums, mask)
	}
}

// lookUp compares 16 signatures a step, and looks at the items of those that pass.
func lookUp(c *emitter, name string, isa func(*emitter) signatureTest) {
	const from, to, key, signature, firstItem, endItem, limit, size = 0, 4, 8, 12, 16, 20, 24, 32 // in a kernel.Lookup
	c.begin(name, "func(dst *int32, entries *uint64, lookups *int32, count int) int")
	dst, entries, lookup, last := c.param("dst"), c.param("entries"), c.param("lookups"), c.param("count")
	field := func(at int) operand.Mem { return operand.Mem{Base: lookup, Disp: at} }
	entry := func(i reg.Register, at int) operand.Mem {
		return operand.Mem{Base: entries, Index: i, Scale: 8, Disp: at}
	}
	below := isa(c)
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
	wanted, bound, x := c.vector(), c.vector(), c.XMM()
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
	c.PREFETCHT0(entry(i, 512))
	c.PREFETCHT0(entry(i, 576))
	below(entry(i, 0), wanted, bound, mask)
	c.TESTL(mask.As32(), mask.As32())
	c.JNE(operand.LabelRef("keep"))
	c.Label("advance")
	c.ADDQ(operand.U8(lookupStep), i)
	c.CMPL(i.As32(), field(to))
	c.JCS(operand.LabelRef("step"))
	c.ADDQ(operand.U8(size), lookup)
	c.CMPQ(lookup, last)
	c.JNE(operand.LabelRef("lookup"))
	c.leave(found)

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
