package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["sums"] = func(c *emitter) {
		addProducts(c, "addProductsAVX2")
		addProducts(c, "addProductsNEON")
		collectSums(c, "collectSumsAVX2", func(scores, below reg.VecVirtual, mask reg.GPVirtual) {
			above := c.YMM()
			c.VPCMPGTW(below, scores, above)
			c.VPMOVMSKB(above, mask.As32())
		})
		collectSums(c, "collectSumsAVX512", func(scores, below reg.VecVirtual, mask reg.GPVirtual) {
			above := c.K()
			c.VPCMPGTW(below, scores, above)
			c.KMOVD(above, mask.As32())
		})
		collectSums(c, "collectSumsNEON", func(scores, below reg.VecVirtual, mask reg.GPVirtual) {
			above := c.YMM()
			c.VPCMPGTW(below, scores, above)
			packFlags(c, above, mask)
		})
	}
}

// addProducts multiplies eight postings at once, and adds them one by one, which beats a scatter.
func addProducts(c *emitter, name string) {
	const (
		lanes       = 8
		sums        = 1 << 14
		productBits = 14
		ahead       = 512 // bytes; the next block's postings often lie that close
	)
	c.begin(name, "func(sums *[16384]int16, postings []int32, weight int)")
	base, weight := c.param("sums"), c.param("weight")
	at, left := c.Load(c.Param("postings").Base(), c.GP64()), c.Load(c.Param("postings").Len(), c.GP64())
	place, product := c.GP64(), c.GP64()
	broadcast := func(r reg.GPVirtual) reg.VecVirtual {
		v := c.YMM()
		c.VMOVQ(r, v.AsX())
		c.VPBROADCASTD(v.AsX(), v)
		return v
	}
	c.MOVQ(weight, product)
	c.SHLQ(operand.U8(16), product)
	weights := broadcast(product)
	c.MOVL(operand.U32(2), product.As32())
	twos := broadcast(product)
	spilled := c.AllocLocal(4 * lanes)
	add := func() {
		c.ANDL(operand.U32(sums-1), place.As32())
		c.ADDW(product.As16(), operand.Mem{Base: base, Index: place, Scale: 2})
	}

	c.SUBQ(operand.U8(lanes), left)
	c.JLT(operand.LabelRef("rest"))
	c.Label("eight")
	c.PREFETCHT0(operand.Mem{Base: at, Disp: ahead})
	products := c.YMM()
	c.VPMADDWD(operand.Mem{Base: at}, weights, products)
	c.VPSRAD(operand.U8(productBits), products, products)
	c.VPADDD(twos, products, products)
	c.VMOVDQU(products, spilled)
	for i := range lanes {
		c.MOVL(operand.Mem{Base: at, Disp: 4 * i}, place.As32())
		c.MOVL(spilled.Offset(4*i), product.As32())
		add()
	}
	c.ADDQ(operand.U8(4*lanes), at)
	c.SUBQ(operand.U8(lanes), left)
	c.JGE(operand.LabelRef("eight"))

	c.Label("rest")
	c.ADDQ(operand.U8(lanes), left)
	c.JEQ(operand.LabelRef("done"))
	c.PREFETCHT0(operand.Mem{Base: at, Disp: 128})
	c.Label("one")
	c.MOVL(operand.Mem{Base: at}, place.As32())
	c.MOVWQSX(operand.Mem{Base: at, Disp: 2}, product)
	c.IMULQ(weight, product)
	c.SARQ(operand.U8(productBits), product)
	c.ADDL(operand.U8(2), product.As32())
	add()
	c.ADDQ(operand.U8(4), at)
	c.DECQ(left)
	c.JNE(operand.LabelRef("one"))
	c.Label("done")
	c.leave()
}

// collectSums takes 64 sums a step, and looks at single ones only if their highest score is a hit.
// compare sets a bit of the mask for each lane that is above, or two under AVX2.
func collectSums(c *emitter, name string, compare func(scores, below reg.VecVirtual, mask reg.GPVirtual)) {
	const step = 64
	c.begin(name, "func(hits *uint32, most int, sums *int16, extras *uint8, from, end, weight, below int) (found, to int)")
	lanes := c.lanesOf(2)
	broadcast := func(param string) reg.VecVirtual {
		v := c.vector()
		c.VMOVQ(c.param(param), v.AsX())
		c.VPBROADCASTW(v.AsX(), v)
		return v
	}
	hits, most := c.param("hits"), c.param("most")
	sums, extras := c.param("sums"), c.param("extras")
	at, end := c.param("from"), c.param("end")
	weight, below := broadcast("weight"), broadcast("below")
	spilled := c.AllocLocal(2 * step)
	zero := c.vector()
	c.VPXOR(zero.AsX(), zero.AsX(), zero.AsX())
	found, mask := c.GP64(), c.GP64()
	c.XORL(found.As32(), found.As32())

	// With no weight, the first extras stand in for all, and leave the cache to the sums.
	stride := c.GP64()
	c.MOVL(operand.U32(step), stride.As32())
	c.Load(c.Param("weight"), mask)
	c.TESTQ(mask, mask)
	c.CMOVQEQ(mask, stride)
	c.ADDQ(at, extras)

	c.Label("step")
	scores := make([]reg.VecVirtual, step/lanes)
	for i := range scores {
		sum := operand.Mem{Base: sums, Index: at, Scale: 2, Disp: 2 * lanes * i}
		scores[i] = c.vector()
		c.VPMOVZXBW(operand.Mem{Base: extras, Disp: lanes * i}, scores[i])
		c.VPMULLW(weight, scores[i], scores[i])
		c.VPADDSW(sum, scores[i], scores[i])
		c.moveIntegers(zero, sum)
	}
	highest := c.vector()
	c.VPMAXSW(scores[0], scores[1], highest)
	for _, score := range scores[2:] {
		c.VPMAXSW(score, highest, highest)
	}
	c.ADDQ(operand.U8(step), at)
	c.ADDQ(stride, extras)
	compare(highest, below, mask)
	c.TESTL(mask.As32(), mask.As32())
	c.JNE(operand.LabelRef("hits"))
	c.Label("next")
	c.CMPQ(at, end)
	c.JLT(operand.LabelRef("step"))
	c.JMP(operand.LabelRef("done"))

	c.Label("hits")
	above, spare := c.GP64(), c.GP64() // above gets a bit for each sum
	c.XORL(above.As32(), above.As32())
	for i, score := range scores {
		c.moveIntegers(score, spilled.Offset(2*lanes*i))
		compare(score, below, mask)
		if !c.wide() && !c.onNEON() {
			c.MOVL(operand.U32(0x55555555), spare.As32())
			c.PEXTL(spare.As32(), mask.As32(), mask.As32())
		}
		c.SHLQ(operand.U8(lanes*i), mask)
		c.ORQ(mask, above)
	}
	c.Label("hit")
	c.TZCNTQ(above, spare)
	c.MOVWLZX(spilled.Idx(spare, 2), mask.As32())
	c.SHLL(operand.U8(16), mask.As32())
	c.LEAQ(operand.Mem{Base: at, Index: spare, Scale: 1, Disp: -step}, spare)
	c.ORL(spare.As32(), mask.As32())
	c.MOVL(mask.As32(), operand.Mem{Base: hits, Index: found, Scale: 4})
	c.INCQ(found)
	c.BLSRQ(above, above)
	c.JNE(operand.LabelRef("hit"))
	c.CMPQ(found, most)
	c.JLE(operand.LabelRef("next"))

	c.Label("done")
	c.leave(found, at)
}
