package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["fold"] = func(c *emitter) {
		for _, level := range everyLevel {
			fold(c, "fold"+level)
			foldRows(c, "foldRows"+level)
		}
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
func (e element) load(c *emitter, from reg.Register, at int, v reg.VecVirtual) reg.VecVirtual {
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
func widen(c *emitter, name string) {
	c.begin(name, "func(dst *float64, src *byte, n, kind int)")
	dst, src, n, kind := c.param("dst"), c.param("src"), c.param("n"), c.param("kind")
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
		c.leave()
	}
}

// A folder emits the arithmetic of kernel.Fold, whose 16 sums lie in some vectors.
type folder struct {
	*emitter
	magnitude reg.VecVirtual // all bits but the sign
	sums      []reg.VecVirtual
}

func beginFold(c *emitter, name, signature string) folder {
	c.begin(name, signature)
	f := folder{emitter: c}
	f.magnitude = f.vector()
	bits := c.GP64()
	c.MOVQ(operand.U64(1<<63-1), bits)
	c.VMOVQ(bits, f.magnitude.AsX())
	c.VBROADCASTSD(f.magnitude.AsX(), f.magnitude)
	for range 16 / c.lanesOf(8) {
		f.sums = append(f.sums, f.vector())
	}
	return f
}

// eachVariant emits a loop for each term and kind of element, and a choice among them.
func (f folder) eachVariant(loop func(term int, e element, label string)) {
	label := func(term int, e element) string { return fmt.Sprintf("term%d_kind%d", term, e.kind) }
	variant := f.param("variant")
	for term := range terms {
		for _, e := range elements {
			f.CMPQ(variant, operand.U8(term<<4|e.kind))
			f.JEQ(operand.LabelRef(label(term, e)))
		}
	}
	for term := range terms {
		for _, e := range elements {
			f.Label(label(term, e))
			loop(term, e, label(term, e))
		}
	}
}

func (f folder) clear() {
	for _, sum := range f.sums {
		f.VXORPD(sum, sum, sum)
	}
}

func (f folder) combine(term int, operands ...operand.Op) {
	if term == largestGap {
		f.VMAXPD(operands...)
	} else {
		f.VADDPD(operands...)
	}
}

// add takes in 16 elements of two vectors, and moves past them.
func (f folder) add(term int, first, second element, a, b reg.Register) {
	for i, sum := range f.sums {
		x, y := first.load(f.emitter, a, i*f.lanesOf(8), f.vector()), second.load(f.emitter, b, i*f.lanesOf(8), f.vector())
		switch term {
		case product:
			f.VMULPD(y, x, x)
		case squaredGap:
			f.VSUBPD(y, x, x)
			f.VMULPD(x, x, x)
		default:
			f.VSUBPD(y, x, x)
			f.VANDPD(f.magnitude, x, x)
		}
		f.combine(term, x, sum, sum)
	}
	f.ADDQ(operand.U32(16*first.size), a)
	f.ADDQ(operand.U32(16*second.size), b)
}

// reduce combines the halves of the sums until one is left.
func (f folder) reduce(term int) reg.Register {
	for half := len(f.sums) / 2; half > 0; half /= 2 {
		for i := range half {
			f.combine(term, f.sums[i+half], f.sums[i], f.sums[i])
		}
	}
	return reduceLanes(f.emitter, f.sums[0], func(operands ...operand.Op) { f.combine(term, operands...) })
}

// fold emits kernel.Fold.
func fold(c *emitter, name string) {
	f := beginFold(c, name, "func(a, b *byte, n, variant int) float64")
	a, b, n := f.param("a"), f.param("b"), f.param("n")
	f.clear()
	f.eachVariant(func(term int, e element, label string) {
		f.add(term, e, e, a, b)
		f.SUBQ(operand.U8(16), n)
		f.JGT(operand.LabelRef(label))
		c.leave(f.reduce(term))
	})
}

// foldRows emits kernel.FoldRows. While it folds a row, it fetches the one that is so many ahead, or else the last.
func foldRows(c *emitter, name string) {
	const signature = "func(query *float64, flat *byte, size, n int, rows *int32, count, ahead, variant int, out *float64)"
	f := beginFold(c, name, signature)
	flat, size, rows, left, out := f.param("flat"), f.param("size"), f.param("rows"), f.param("count"), f.param("out")
	f.eachVariant(func(term int, e element, label string) {
		row, coming := f.GP64(), f.param("ahead")
		f.DECQ(left)
		f.CMPQ(left, coming)
		f.CMOVQLT(left, coming)
		f.MOVLQSX(operand.Mem{Base: rows, Index: coming, Scale: 4}, coming)
		f.MOVLQSX(operand.Mem{Base: rows}, row)
		for _, r := range []reg.Register{row, coming} {
			f.IMULQ(size, r)
			f.ADDQ(flat, r)
		}
		query, n := f.param("query"), f.param("n")
		f.clear()

		f.Label(label + "_stretch")
		for at := 0; at < 16*e.size; at += 64 {
			f.PREFETCHT0(operand.Mem{Base: coming, Disp: at})
		}
		f.ADDQ(operand.U32(16*e.size), coming)
		f.add(term, float64s, e, query, row)
		f.SUBQ(operand.U8(16), n)
		f.JGT(operand.LabelRef(label + "_stretch"))

		f.PREFETCHT0(operand.Mem{Base: coming}) // the rest, which may lie across two lines
		f.PREFETCHT0(operand.Mem{Base: coming, Disp: 15 * e.size})
		f.VMOVQ(f.reduce(term), operand.Mem{Base: out})
		f.ADDQ(operand.U8(8), out)
		f.ADDQ(operand.U8(4), rows)
		f.TESTQ(left, left)
		f.JNE(operand.LabelRef(label))
		f.leave()
	})
}

// reduceLanes combines the halves of a vector of float64s until one is left.
func reduceLanes(c *emitter, v reg.VecVirtual, combine func(...operand.Op)) reg.Register {
	upper := c.YMM()
	if v.Size() == 64 {
		c.VEXTRACTF64X4(operand.U8(1), v, upper)
		combine(upper, v.AsY(), v.AsY())
	}
	c.VEXTRACTF128(operand.U8(1), v.AsY(), upper.AsX())
	combine(upper.AsX(), v.AsX(), v.AsX())
	c.VUNPCKHPD(v.AsX(), v.AsX(), upper.AsX())
	combine(upper.AsX(), v.AsX(), v.AsX())
	return v.AsX()
}

// returnLanes returns what [reduceLanes] leaves.
func returnLanes(c *emitter, v reg.VecVirtual, combine func(...operand.Op)) {
	c.leave(reduceLanes(c, v, combine))
}
