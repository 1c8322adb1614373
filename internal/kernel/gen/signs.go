package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["signs"] = func(c *emitter) {
		for _, level := range everyLevel {
			estimate(c, "estimate"+level)
		}
	}
}

const (
	// signRow is the bytes of a row of a group: signs, offsets, factors or tags.
	signRow = 64
	// signsAhead is how far the loop fetches ahead, in bytes.
	signsAhead = 24 * signRow
	// The layout of a kernel.Gauge.
	gaugeBase, gaugeScale, gaugeMargin, gaugeLimit = 0, 4, 8, 12
)

// estimate emits kernel.Estimate: a loop over the groups, around one over their rows.
func estimate(c *emitter, name string) {
	c.begin(name, "func(keys *uint64, signs *uint32, groups int, tables *byte, rows int, gauge *float32) int")
	lanes := c.lanes()
	signs, groups, gauge, count := c.param("signs"), c.param("groups"), c.param("gauge"), c.GP64()
	broadcast := func(from operand.Mem) reg.VecVirtual {
		v := c.vector()
		c.VBROADCASTSS(from, v)
		return v
	}
	field := func(offset int) reg.VecVirtual { return broadcast(operand.Mem{Base: gauge, Disp: offset}) }
	base, scale, margin := field(gaugeBase), field(gaugeScale), field(gaugeMargin)
	nibble := broadcast(c.table("nibble", []uint32{0x0f0f0f0f}))
	c.XORQ(count, count)
	keep := keeper(c, field(gaugeLimit), c.param("keys"), count)

	c.Label("group")
	words, odd := c.vector(), c.vector() // sums of pairs of bytes, and of their upper ones
	c.VXORPS(words, words, words)
	c.VXORPS(odd, odd, odd)
	tables, rows := c.param("tables"), c.param("rows")
	c.Label("row")
	c.PREFETCHT0(operand.Mem{Base: signs, Disp: signsAhead})
	for at := 0; at < signRow; at += 4 * lanes {
		low, high := c.vector(), c.vector()
		c.VMOVUPS(operand.Mem{Base: signs, Disp: at}, low)
		c.VPSRLW(operand.U8(4), low, high)
		for half, v := range []reg.VecVirtual{low, high} {
			entries := c.vector()
			c.VANDPS(nibble, v, v)
			c.VMOVUPS(operand.Mem{Base: tables, Disp: half*signRow + at}, entries)
			c.VPSHUFB(v, entries, v)
		}
		c.VPADDB(high, low, low)
		c.VPADDW(low, words, words)
		c.VPSRLW(operand.U8(8), low, low)
		c.VPADDW(low, odd, odd)
	}
	c.ADDQ(operand.U8(signRow), signs)
	c.ADDQ(operand.U32(2*signRow), tables)
	c.DECQ(rows)
	c.JNE(operand.LabelRef("row"))

	zero := c.vector()
	c.VXORPS(zero, zero, zero)
	for i, sums := range itemSums(c, words, odd) {
		at := operand.Mem{Base: signs, Disp: 4 * lanes * i}
		squares, tags := c.vector(), c.vector()
		c.VCVTDQ2PS(sums, sums)
		c.VMULPS(scale, sums, sums)
		c.VADDPS(margin, sums, sums)
		c.VMULPS(at.Offset(signRow), sums, sums)
		c.VADDPS(at, base, squares)
		c.VSUBPS(sums, squares, squares)
		c.VMAXPS(squares, zero, squares) // a NaN stays
		c.VSQRTPS(squares, squares)
		c.VMOVUPS(at.Offset(2*signRow), tags)
		keep(squares, tags)
	}
	for row := range 3 {
		c.PREFETCHT0(operand.Mem{Base: signs, Disp: signsAhead + row*signRow})
	}
	c.ADDQ(operand.U32(3*signRow), signs)
	c.DECQ(groups)
	c.JNE(operand.LabelRef("group"))
	c.leave(count)
}

// itemSums adds up the 16-byte lanes, and returns each item's sum in 32 bits: even bytes first.
func itemSums(c *emitter, words, odd reg.VecVirtual) []reg.VecVirtual {
	upper := c.YMM()
	if c.wide() {
		for _, v := range []reg.VecVirtual{words, odd} {
			c.VEXTRACTI64X4(operand.U8(1), v, upper)
			c.VPADDW(upper, v.AsY(), v.AsY())
		}
	}
	both := c.YMM()
	c.VPSLLW(operand.U8(8), odd.AsY(), upper)
	c.VPSUBW(upper, words.AsY(), words.AsY()) // leaves the even bytes' sums
	c.VPERM2I128(operand.U8(0x20), odd.AsY(), words.AsY(), both)
	c.VPERM2I128(operand.U8(0x31), odd.AsY(), words.AsY(), upper)
	c.VPADDW(upper, both, both)
	if c.wide() {
		c.VPMOVZXWD(both, words)
		return []reg.VecVirtual{words}
	}
	c.VPMOVZXWD(both.AsX(), words)
	c.VEXTRACTI128(operand.U8(1), both, both.AsX())
	c.VPMOVZXWD(both.AsX(), odd)
	return []reg.VecVirtual{words, odd}
}
