package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["fold"] = func(c *build.Context) {
		fold(c, "foldAVX2", 4)
		fold(c, "foldAVX512", 8)
	}
}

// The terms of kernel.Fold.
const (
	squaredGap = iota
	absoluteGap
	largestGap
	product
	terms
)

// fold emits one loop for each term and element size, and a choice among them.
func fold(c *build.Context, name string, lanes int) {
	begin(c, name, "func(a, b *byte, n, variant int) float64")
	a, b := c.Load(c.Param("a"), c.GP64()), c.Load(c.Param("b"), c.GP64())
	n, variant := c.Load(c.Param("n"), c.GP64()), c.Load(c.Param("variant"), c.GP64())
	vector, narrow := c.ZMM, reg.VecVirtual.AsY
	if lanes == 4 {
		vector, narrow = c.YMM, reg.VecVirtual.AsX
	}
	magnitude, bits := vector(), c.GP64()
	c.MOVQ(operand.U64(1<<63-1), bits)
	c.VMOVQ(bits, magnitude.AsX())
	c.VBROADCASTSD(magnitude.AsX(), magnitude)

	load := func(from reg.Register, size, at int) reg.VecVirtual {
		v, source := vector(), operand.Mem{Base: from, Disp: at * size}
		switch size {
		case 1:
			c.VPMOVZXBD(source, narrow(v))
			c.VCVTDQ2PD(narrow(v), v)
		case 4:
			c.VCVTPS2PD(source, v)
		case 8:
			c.VMOVUPD(source, v)
		}
		return v
	}
	sizes := []int{4, 8, 1}
	label := func(term, size int) string { return fmt.Sprintf("term%d_size%d", term, size) }
	sums := make([]reg.VecVirtual, 16/lanes)
	for i := range sums {
		sums[i] = vector()
		c.VXORPD(sums[i], sums[i], sums[i])
	}
	for term := range terms {
		for _, size := range sizes {
			c.CMPQ(variant, operand.U8(term<<4|size))
			c.JEQ(operand.LabelRef(label(term, size)))
		}
	}
	for term := range terms {
		combine := c.VADDPD
		if term == largestGap {
			combine = c.VMAXPD
		}
		reduce := fmt.Sprintf("reduce%d", term)
		for _, size := range sizes {
			c.Label(label(term, size))
			for i, sum := range sums {
				x, y := load(a, size, i*lanes), load(b, size, i*lanes)
				switch term {
				case product:
					c.VMULPD(y, x, x)
				case squaredGap:
					c.VSUBPD(y, x, x)
					c.VMULPD(x, x, x)
				default:
					c.VSUBPD(y, x, x)
					c.VANDPD(magnitude, x, x)
				}
				combine(x, sum, sum)
			}
			c.ADDQ(operand.U32(16*size), a)
			c.ADDQ(operand.U32(16*size), b)
			c.SUBQ(operand.U8(16), n)
			c.JGT(operand.LabelRef(label(term, size)))
			c.JMP(operand.LabelRef(reduce))
		}
		c.Label(reduce)
		for half := len(sums) / 2; half > 0; half /= 2 {
			for i := range half {
				combine(sums[i+half], sums[i], sums[i])
			}
		}
		returnLanes(c, sums[0], combine)
	}
}

// returnLanes combines the halves of a vector of float64s until one is left, and returns it.
func returnLanes(c *build.Context, v reg.VecVirtual, combine func(...operand.Op)) {
	upper := c.YMM()
	if v.Size() == 64 {
		c.VEXTRACTF64X4(operand.U8(1), v, upper)
		combine(upper, v.AsY(), v.AsY())
	}
	c.VEXTRACTF128(operand.U8(1), v.AsY(), upper.AsX())
	combine(upper.AsX(), v.AsX(), v.AsX())
	c.VUNPCKHPD(v.AsX(), v.AsX(), upper.AsX())
	combine(upper.AsX(), v.AsX(), v.AsX())
	c.VZEROUPPER()
	c.Store(v.AsX(), c.ReturnIndex(0))
	c.RET()
}
