package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["sift"] = func(c *build.Context) {
		sifter{Context: c, lanes: 8, vector: c.YMM}.function("siftAVX2")
		sifter{Context: c, lanes: 16, vector: c.ZMM}.function("siftAVX512")
	}
}

// The constants of kernel.Sift, and the layouts of its types. A row is four codes of each item of a block.
const (
	siftBlock, siftRow, tile = 64, 4 * 64, 4

	stageDims, stageWords, stageItems, stageSize           = 0, 8, 16, 32
	testOffset, testScale, testMargin, testLimit, testSize = 24, 28, 32, 36, 16 // within a sieve
	sieveSize                                              = 56
	survivorsMask, survivorsFirst, survivorsSize           = 64, 68, 72
)

// A sifter emits the loops of one instruction set.
type sifter struct {
	*build.Context
	lanes  int
	vector func() reg.VecVirtual

	// The state of one loop.
	term                                  int
	stages, sieves, item, row, dim, stage reg.Register // stage is the offset of its test
	queries                               []reg.Register
	sums                                  [][]reg.VecVirtual // for each sieve, some columns of items
	ones                                  reg.VecVirtual     // in 16 bits
	loaded                                map[operand.Mem]reg.VecVirtual
}

// function emits one loop for each term and number of sieves, and a choice among them.
func (s sifter) function(name string) {
	begin(s.Context, name, "func(variant int, codes *byte, stages *int, sieves *byte, first int, out *int32) (found, failures int)")
	each := func(do func(term, sieves int, label string)) {
		for _, term := range []int{product, absoluteGap, largestGap} {
			for _, sieves := range []int{1, tile} {
				do(term, sieves, fmt.Sprintf("term%d_sieves%d", term, sieves))
			}
		}
	}
	s.MOVQ(operand.U32(0), s.result(0))
	s.MOVQ(operand.U32(0), s.result(1))
	each(func(term, sieves int, label string) {
		s.CMPQ(s.param("variant"), operand.U8(term<<4|sieves))
		s.JEQ(operand.LabelRef(label))
	})
	each(s.loop)
}

func (s sifter) param(name string) reg.Register { return s.Load(s.Param(name), s.GP64()) }

func (s sifter) result(i int) operand.Mem {
	basic, _ := s.ReturnIndex(i).Resolve()
	return basic.Addr
}

func (s sifter) ofStage(offset int) operand.Mem {
	return operand.Mem{Base: s.stages, Index: s.stage, Scale: stageSize / testSize, Disp: offset}
}

// field broadcasts a number from a sieve's test for the stage.
func (s sifter) field(sieve, offset int) reg.VecVirtual {
	v := s.vector()
	s.VPBROADCASTD(operand.Mem{Base: s.sieves, Index: s.stage, Scale: 1, Disp: sieve*sieveSize + offset}, v)
	return v
}

// loop takes as many items at a time as the registers allow: half of them hold sums.
func (s sifter) loop(term, sieves int, label string) {
	s.Label(label)
	s.item, s.row, s.dim, s.stage = s.GP64(), s.GP64(), s.GP64(), s.GP64()
	s.term, s.stages, s.sieves, s.loaded = term, s.param("stages"), s.param("sieves"), map[operand.Mem]reg.VecVirtual{}
	s.queries = pointers(s.Context, s.sieves, sieves, sieveSize)
	columns, total := min(siftBlock/s.lanes, s.lanes/sieves), operand.Mem{Base: s.stages, Disp: stageSize + stageDims}
	s.XORQ(s.item, s.item)

	s.Label(label + "_items")
	s.MOVQ(s.item, s.row) // to be the address of its first code
	s.ANDQ(operand.I8(-siftBlock), s.row)
	s.MOVQ(s.item, s.dim)
	s.SUBQ(s.row, s.dim)
	s.IMULQ(total, s.row)
	s.LEAQ(operand.Mem{Base: s.row, Index: s.dim, Scale: 4}, s.row)
	s.ADDQ(s.param("codes"), s.row)
	s.XORQ(s.dim, s.dim)
	s.XORQ(s.stage, s.stage)
	for q := range sieves {
		s.sums = append(s.sums, []reg.VecVirtual{s.field(q, testOffset)})
		for i := 1; i < columns; i++ {
			s.sums[q] = append(s.sums[q], s.vector())
			s.VMOVAPS(s.sums[q][0], s.sums[q][i])
		}
	}

	s.Label(label + "_stage")
	switch {
	case term == absoluteGap:
		s.read(2, label, s.addGaps)
	case term == largestGap:
		s.read(1, label, s.keepLargest)
	case s.lanes == 8:
		s.ones = s.vector()
		s.VPCMPEQW(s.sums[0][0], s.sums[0][0], s.ones)
		s.VPABSW(s.ones, s.ones)
		s.read(4, label, s.addProducts)
		fallthrough
	default:
		s.read(1, label, s.addProducts)
	}
	s.jumpIfNonePass(label + "_next")
	s.CMPQ(s.dim, total)
	s.JEQ(operand.LabelRef(label + "_write"))
	s.ADDQ(operand.U32(sieves*columns*s.lanes), s.result(1))
	s.MOVQ(operand.U32(testSize), s.stage)
	for q, sums := range s.sums {
		offset := s.field(q, testOffset)
		for _, sum := range sums {
			s.VPADDD(offset, sum, sum)
		}
	}
	s.JMP(operand.LabelRef(label + "_stage"))

	s.Label(label + "_write")
	s.writeSurvivors()

	s.Label(label + "_next")
	s.ADDQ(operand.U8(columns*s.lanes), s.item)
	s.CMPQ(s.item, operand.Mem{Base: s.stages, Disp: stageItems})
	s.JLT(operand.LabelRef(label + "_items"))
	s.VZEROUPPER()
	s.RET()
}

// read adds so many rows at a time, while they are within the stage.
func (s sifter) read(rows int, label string, add func(column, rows int)) {
	label = fmt.Sprintf("%s_rows%d", label, rows)
	last, ahead := s.GP64(), s.GP64()
	// One sieve fetches the same rows of the next block, or after a failure the next
	// rows of this one. A tile finds them in the cache.
	if len(s.sums) == 1 {
		s.MOVQ(operand.Mem{Base: s.stages, Disp: stageSize + stageDims}, ahead)
		s.SHLQ(operand.U8(6), ahead)
		s.MOVQ(operand.U32(8*siftRow), last)
		s.TESTQ(s.stage, s.stage)
		s.CMOVQNE(last, ahead)
	}
	s.MOVQ(s.ofStage(stageDims), last)
	s.SUBQ(operand.U8(4*rows), last)
	s.CMPQ(s.dim, last)
	s.JGT(operand.LabelRef(label + "_done"))
	s.Label(label)
	for column := range s.sums[0] {
		if column == 0 || rows*len(s.sums) > 8 { // too many to stay in registers
			clear(s.loaded)
		}
		for at, share := 0, 4*rows*s.lanes; len(s.sums) == 1 && at < share && column*share%64 == 0; at += 64 {
			s.PREFETCHT0(operand.Mem{Base: s.row, Index: ahead, Scale: 1, Disp: column*share + at})
		}
		add(column, rows)
	}
	s.ADDQ(operand.U32(rows*siftRow), s.row)
	s.ADDQ(operand.U8(4*rows), s.dim)
	s.CMPQ(s.dim, last)
	s.JLE(operand.LabelRef(label))
	s.Label(label + "_done")
}

func (s sifter) jumpIfNonePass(label string) {
	for _, sum := range slices.Concat(s.sums...) {
		if v := s.vector(); s.term == largestGap { // the largest of each lane's bytes
			for _, bits := range []operand.U8{16, 8} {
				s.VPSLLD(bits, sum, v)
				s.VPMAXUB(v, sum, sum)
			}
			s.VPSRLD(operand.U8(24), sum, sum)
		}
	}
	var least, excess reg.VecVirtual // among one sieve's scores, and among all less their limits
	s.eachScore(func(q, column int, score reg.VecVirtual) {
		if column > 0 {
			s.VMINPS(least, score, score)
		}
		if least = score; column == len(s.sums[q])-1 {
			if s.VSUBPS(s.field(q, testLimit), least, least); q > 0 {
				s.VMINPS(excess, least, least)
			}
			excess = least
		}
	})
	zero := s.vector()
	s.VXORPS(zero, zero, zero)
	bits := s.atMost(excess, zero)
	s.TESTL(bits, bits)
	s.JEQ(operand.LabelRef(label))
}

// writeSurvivors writes every column, and moves on from those that have any.
func (s sifter) writeSurvivors() {
	found, out := s.GP64(), s.param("out")
	s.MOVQ(s.result(0), found)
	s.eachScore(func(q, column int, score reg.VecVirtual) {
		bits, place, v := s.atMost(score, s.field(q, testLimit)), s.GP64(), s.GP64()
		s.IMUL3Q(operand.U32(survivorsSize), found, place)
		to := operand.Mem{Base: out, Index: place, Scale: 1}
		s.VMOVUPS(s.sums[q][column], to)
		s.MOVL(bits, to.Offset(survivorsMask))
		s.Load(s.Param("first"), v)
		s.SHLQ(operand.U8(16), v)
		s.LEAQ(operand.Mem{Base: v, Index: s.item, Scale: 1, Disp: q<<16 + column*s.lanes}, v)
		s.MOVL(v.As32(), to.Offset(survivorsFirst))
		s.CMPL(bits, operand.U8(1))
		s.SBBQ(operand.I8(-1), found)
	})
	s.MOVQ(found, s.result(0))
}

func (s sifter) atMost(v, limit reg.VecVirtual) (bits reg.Register) {
	const lessOrEqual = operand.U8(2)
	if bits = s.GP32(); s.lanes == 16 {
		k := s.K()
		s.VCMPPS(lessOrEqual, limit, v, k)
		s.KMOVW(k, bits)
	} else {
		s.VCMPPS(lessOrEqual, limit, v, v)
		s.VMOVMSKPS(v, bits)
	}
	return bits
}
