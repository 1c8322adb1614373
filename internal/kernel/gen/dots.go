package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearby-go/nearby/internal/kernel/gen/neon"
)

// addDots is for NEON. It adds to sums[i] the products of weights[i], four int8s for each row, with some columns
// of a block's rows. NEON multiplies only bytes of one kind, so it takes the block's less 128, by their signBits.
func addDots(c *emitter, sums [][]reg.VecVirtual, weights []reg.VecVirtual, block reg.Register, rows int, signBits reg.VecVirtual) {
	for row := range rows {
		var adders []func(sum, codes reg.VecVirtual)
		for _, v := range weights {
			adders = append(adders, dotsWith(c, v, row))
		}
		for column := range sums[0] {
			codes := c.YMM()
			c.VPXOR(operand.Mem{Base: block, Disp: row*siftRow + 32*column}, signBits, codes)
			for i, add := range adders {
				add(sums[i][column], codes)
			}
		}
	}
}

// signBits returns a vector of bytes that are 128.
func signBits(c *emitter) reg.VecVirtual {
	v := c.YMM()
	c.native("movi d.16b, #128", v)
	return v
}

// dotsWith returns what adds to each lane of a sum the dot product of its four int8s in codes with
// those in one word of weights. No weight is -128, so two products fit 16 bits.
func dotsWith(c *emitter, weights reg.VecVirtual, word int) func(sum, codes reg.VecVirtual) {
	if c.has(neon.DotProduct) {
		template := neon.Template(fmt.Sprintf("mov d.16b, o.16b; sdot d.4s, a.16b, b.4b[%d]", word))
		return func(sum, codes reg.VecVirtual) { c.native(template, sum, codes, weights) }
	}
	four := c.XMM()
	c.native(neon.Template(fmt.Sprintf("dup d.4s, a.s[%d]", word)), four, weights)
	return func(sum, codes reg.VecVirtual) {
		pairs := c.YMM()
		c.native("smull t.8h, a.8b, b.8b; smull2 u.8h, a.16b, b.16b; addp d.8h, t.8h, u.8h", pairs, codes, four)
		c.native("mov d.16b, o.16b; sadalp d.4s, a.8h", sum, pairs)
	}
}
