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
		fold(c, "foldNEON", 4)
		widen(c, "widenAVX2")
		widen(c, "widenNEON")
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

// An element is a kind of kernel.Element.
type element struct{ kind, size int }

var (
	float32s = element{4, 4}
	float64s = element{8, 8}
	uint8s   = element{1, 1}
	int8s    = element{3, 1}
	halves   = element{2, 2}
	elements = []element{float32s, float64s, uint8s, int8s, halves}
)

// load fills a vector with the float64s of the elements from a place on.
func (e element) load(c *build.Context, from reg.Register, at int, v reg.VecVirtual) reg.VecVirtual {
	source := operand.Mem{Base: from, Disp: at * e.size}
	narrow := v.AsX()
	if v.Size() == 64 {
		narrow = v.AsY()
	}
	switch e {
	case float32s:
		c.VCVTPS2PD(source, v)
	case float64s:
		c.VMOVUPD(source, v)
	case uint8s:
		c.VPMOVZXBD(source, narrow)
		c.VCVTDQ2PD(narrow, v)
	case int8s:
		c.VPMOVSXBD(source, narrow)
		c.VCVTDQ2PD(narrow, v)
	case halves:
		c.VCVTPH2PS(source, narrow)
		c.VCVTPS2PD(narrow, v)
	}
	return v
}

// widen emits kernel.Widen: one loop for each kind of element, 16 at a time.
func widen(c *build.Context, name string) {
	begin(c, name, "func(dst *float64, src *byte, n, kind int)")
	param := func(name string) reg.Register { return c.Load(c.Param(name), c.GP64()) }
	dst, src, n, kind := param("dst"), param("src"), param("n"), param("kind")
	label := func(e element) string { return fmt.Sprint("kind", e.kind) }
	for _, e := range elements {
		c.CMPQ(kind, operand.U8(e.kind))
		c.JEQ(operand.LabelRef(label(e)))
	}
	for _, e := range elements {
		c.Label(label(e))
		for at := 0; at < 16; at += 4 {
			c.VMOVUPD(e.load(c, src, at, c.YMM()), operand.Mem{Base: dst, Disp: 8 * at})
		}
		c.ADDQ(operand.U32(16*e.size), src)
		c.ADDQ(operand.U32(16*8), dst)
		c.SUBQ(operand.U8(16), n)
		c.JGT(operand.LabelRef(label(e)))
		c.VZEROUPPER()
		c.RET()
	}
}

// fold emits one loop for each term and kind of element, and a choice among them.
func fold(c *build.Context, name string, lanes int) {
	begin(c, name, "func(a, b *byte, n, variant int) float64")
	a, b := c.Load(c.Param("a"), c.GP64()), c.Load(c.Param("b"), c.GP64())
	n, variant := c.Load(c.Param("n"), c.GP64()), c.Load(c.Param("variant"), c.GP64())
	vector := c.ZMM
	if lanes == 4 {
		vector = c.YMM
	}
	magnitude, bits := vector(), c.GP64()
	c.MOVQ(operand.U64(1<<63-1), bits)
	c.VMOVQ(bits, magnitude.AsX())
	c.VBROADCASTSD(magnitude.AsX(), magnitude)

	label := func(term int, e element) string { return fmt.Sprintf("term%d_kind%d", term, e.kind) }
	sums := make([]reg.VecVirtual, 16/lanes)
	for i := range sums {
		sums[i] = vector()
		c.VXORPD(sums[i], sums[i], sums[i])
	}
	for term := range terms {
		for _, e := range elements {
			c.CMPQ(variant, operand.U8(term<<4|e.kind))
			c.JEQ(operand.LabelRef(label(term, e)))
		}
	}
	for term := range terms {
		combine := c.VADDPD
		if term == largestGap {
			combine = c.VMAXPD
		}
		reduce := fmt.Sprintf("reduce%d", term)
		for _, e := range elements {
			c.Label(label(term, e))
			for i, sum := range sums {
				x, y := e.load(c, a, i*lanes, vector()), e.load(c, b, i*lanes, vector())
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
			c.ADDQ(operand.U32(16*e.size), a)
			c.ADDQ(operand.U32(16*e.size), b)
			c.SUBQ(operand.U8(16), n)
			c.JGT(operand.LabelRef(label(term, e)))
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
