package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["centres"] = func(c *emitter) {
		for _, level := range levelsWithDot {
			rater{c}.function("rate" + level)
		}
		lowest(c, "lowestAVX2")
		lowest(c, "lowestNEON")
	}
}

// The layout of a kernel.Rounded.
const roundedSum, roundedStep, roundedSize = 24, 28, 32

// A rater emits kernel.Rate for one instruction set. A block of centres has the rows of a block to sift.
type rater struct{ *emitter }

func (r rater) function(name string) {
	r.begin(name, "func(ratings *float32, centres *uint32, blocks, dims int, points *byte, n int)")
	r.CMPQ(r.param("n"), operand.U8(1))
	r.JEQ(operand.LabelRef("points1"))
	r.loop(tile)
	r.loop(1)
}

// loop takes as many centres of a block at a time as the registers allow: half of them hold sums.
func (r rater) loop(points int) {
	label := fmt.Sprint("points", points)
	r.Label(label)
	ratings, block, blocks := r.param("ratings"), r.param("centres"), r.param("blocks")
	weights := pointers(r.emitter, r.param("points"), points, roundedSize)
	columns := min(siftBlock/r.lanes(), r.lanes()/points)
	row := r.GP64()

	r.Label(label + "_block")
	for first := 0; first < siftBlock; first += columns * r.lanes() {
		r.LEAQ(operand.Mem{Base: block, Disp: 4 * first}, row)
		sums := r.products(fmt.Sprint(label, "_centre", first), row, weights, columns)
		r.write(operand.Mem{Base: ratings, Disp: 4 * first}, row, sums)
	}
	r.LEAQ(operand.Mem{Base: row, Disp: siftRow + 4*columns*r.lanes()}, block)
	r.ADDQ(operand.U32(4*siftBlock), ratings)
	r.DECQ(blocks)
	r.JNE(operand.LabelRef(label + "_block"))
	r.leave()
}

// products sums some columns of centres with each point, two rows at a time. It leaves row past the codes.
func (r rater) products(label string, row reg.Register, weights []reg.Register, columns int) [][]reg.VecVirtual {
	sums := make([][]reg.VecVirtual, len(weights))
	for i := range sums {
		for range columns {
			sum := r.vector()
			r.VXORPS(sum, sum, sum)
			sums[i] = append(sums[i], sum)
		}
	}
	dim, dims := r.GP64(), r.param("dims")
	r.XORQ(dim, dim)
	var eights []operand.Mem // each point's next weights
	for _, point := range weights {
		eights = append(eights, operand.Mem{Base: point, Index: dim, Scale: 1})
	}
	if r.onNEON() {
		signs := signBits(r.emitter)
		r.Label(label)
		r.addSignedRows(sums, row, eights, signs)
	} else {
		r.Label(label)
		r.addRows(sums, row, eights)
	}
	r.ADDQ(operand.U32(2*siftRow), row)
	r.ADDQ(operand.U8(8), dim)
	r.CMPQ(dim, dims)
	r.JLT(operand.LabelRef(label))
	return sums
}

func (r rater) addRows(sums [][]reg.VecVirtual, row reg.Register, weights []operand.Mem) {
	for i, eight := range weights {
		upper, lower := r.vector(), r.vector()
		r.VPBROADCASTD(eight, upper)
		r.VPBROADCASTD(eight.Offset(4), lower)
		for column, sum := range sums[i] {
			r.add(sum, operand.Mem{Base: row, Disp: 4 * column * r.lanes()}, upper, lower)
		}
	}
}

// addSignedRows is addRows for NEON, whose sums have no excess.
func (r rater) addSignedRows(sums [][]reg.VecVirtual, row reg.Register, weights []operand.Mem, signs reg.VecVirtual) {
	eights := make([]reg.VecVirtual, len(weights))
	for i, eight := range weights {
		eights[i] = r.XMM()
		r.VMOVQ(eight, eights[i])
	}
	addDots(r.emitter, sums, eights, row, 2, signs)
}

func (r rater) add(sum reg.VecVirtual, codes operand.Mem, upper, lower reg.VecVirtual) {
	a, b := r.vector(), r.vector()
	r.VMOVUPS(codes, a)
	r.VMOVUPS(codes.Offset(siftRow), b)
	if r.wide() {
		r.VPDPBUSD(upper, a, sum)
		r.VPDPBUSD(lower, b, sum)
		return
	}
	r.VPMADDUBSW(upper, a, a)
	r.VPMADDUBSW(lower, b, b)
	r.VPADDW(b, a, a)
	r.VPMADDWD(r.table("pairs", slices.Repeat([]uint32{0x00010001}, 8)), a, a)
	r.VPADDD(a, sum, sum)
}

// write turns the sums into ratings. The centres' squares and steps are the two rows from row on.
func (r rater) write(ratings operand.Mem, row reg.Register, sums [][]reg.VecVirtual) {
	points, stride, out := r.param("points"), r.param("blocks"), r.GP64()
	r.IMUL3Q(operand.U32(4*siftBlock), stride, stride)
	r.LEAQ(ratings, out)
	for i := range sums {
		excess, step := r.vector(), r.vector()
		r.VPBROADCASTD(operand.Mem{Base: points, Disp: i*roundedSize + roundedSum}, excess)
		r.VPSLLD(operand.U8(7), excess, excess) // a centre's bytes are its codes plus 128
		r.VBROADCASTSS(operand.Mem{Base: points, Disp: i*roundedSize + roundedStep}, step)
		r.VADDPS(step, step, step)
		for column, sum := range sums[i] {
			at := 4 * column * r.lanes()
			square := r.vector()
			if !r.onNEON() {
				r.VPSUBD(excess, sum, sum)
			}
			r.VCVTDQ2PS(sum, sum)
			r.VMULPS(operand.Mem{Base: row, Disp: siftRow + at}, sum, sum)
			r.VMULPS(step, sum, sum)
			r.VMOVUPS(operand.Mem{Base: row, Disp: at}, square)
			r.VSUBPS(sum, square, square)
			r.VMOVUPS(square, operand.Mem{Base: out, Disp: at})
		}
		r.ADDQ(stride, out)
	}
}

// lowest emits kernel.Lowest: one pass for the least number, and one for its place.
func lowest(c *emitter, name string) {
	const lanes, notGreater = 8, operand.U8(0x1a) // true of a NaN too, so that the second pass ends
	c.begin(name, "func(numbers *float32, n int) int")
	numbers, n := c.param("numbers"), c.param("n")
	at := c.GP64()
	next := operand.Mem{Base: numbers, Index: at, Scale: 4}
	c.XORQ(at, at)
	mins := []reg.VecVirtual{c.YMM(), c.YMM(), c.YMM(), c.YMM()}
	for _, v := range mins {
		c.VMOVUPS(next, v)
	}
	c.Label("value")
	for i, v := range mins {
		c.VMINPS(next.Offset(4*lanes*i), v, v)
	}
	c.ADDQ(operand.U8(lanes*len(mins)), at)
	c.CMPQ(at, n)
	c.JLT(operand.LabelRef("value"))

	least, v := mins[0], c.YMM()
	for _, other := range mins[1:] {
		c.VMINPS(other, least, least)
	}
	c.VPERM2F128(operand.U8(1), least, least, v)
	c.VMINPS(v, least, least)
	for _, swap := range []operand.U8{0b01_00_11_10, 0b10_11_00_01} {
		c.VPERMILPS(swap, least, v)
		c.VMINPS(v, least, least)
	}
	c.VBROADCASTSS(least.AsX(), least) // one of the numbers, whatever NaNs did to the other lanes

	bits := c.GP64()
	c.MOVQ(operand.I32(-lanes), at)
	c.Label("place")
	c.ADDQ(operand.U8(lanes), at)
	c.VMOVUPS(next, v)
	c.VCMPPS(notGreater, least, v, v)
	c.VMOVMSKPS(v, bits.As32())
	c.TZCNTL(bits.As32(), bits.As32())
	c.JCS(operand.LabelRef("place"))
	c.ADDQ(bits, at)
	c.leave(at)
}
