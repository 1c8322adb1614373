package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["sift"] = func(c *emitter) {
		for _, level := range levelsWithDot {
			sifter{emitter: c}.sift("sift" + level)
			sifter{emitter: c}.resift("resift" + level)
		}
	}
}

// The constants of kernel.Sift, and the layouts of its types. A row is four codes of each item of a block.
const (
	siftBlock, siftRow, tile = 64, 4 * 64, 4

	stageCodes, stageWords, stageItems, stageFrom, stageTo, stageWidth = 0, 24, 32, 48, 56, 64
	testOffset, testScale, testMargin, testLimit, sieveSize            = 24, 28, 32, 36, 40 // within a sieve
	survivorsMask, survivorsFirst, survivorsSieve, survivorsSize       = 64, 68, 70, 72
)

var siftTerms = []int{product, absoluteGap, largestGap}

// A sifter emits the loops of one instruction set.
type sifter struct {
	*emitter

	// The state of one loop.
	term                          int
	stage, sieves, item, row, dim reg.Register
	ahead                         reg.Register // from a row to the one that is prefetched, if any is
	queries                       []reg.Register
	sums                          [][]reg.VecVirtual // for each sieve, some columns of items
	loaded                        map[operand.Mem]reg.VecVirtual
}

// sift emits one loop for each term and number of sieves, and a choice among them.
func (s sifter) sift(name string) {
	s.begin(name, "func(variant int, stage, sieves *byte, first int, out *int32) int")
	each := func(do func(term, sieves int, label string)) {
		for _, term := range siftTerms {
			for _, sieves := range []int{1, tile} {
				do(term, sieves, fmt.Sprintf("term%d_sieves%d", term, sieves))
			}
		}
	}
	s.MOVQ(operand.U32(0), s.result())
	each(func(term, sieves int, label string) {
		s.CMPQ(s.param("variant"), operand.U8(term<<4|sieves))
		s.JEQ(operand.LabelRef(label))
	})
	each(s.siftLoop)
}

// resift emits one loop for each term, and a choice among them.
func (s sifter) resift(name string) {
	s.begin(name, "func(term int, stage, sieves *byte, survivors *int32, n int) int")
	for _, term := range siftTerms {
		s.CMPQ(s.param("term"), operand.U8(term))
		s.JEQ(operand.LabelRef(fmt.Sprint("term", term)))
	}
	for _, term := range siftTerms {
		s.resiftLoop(term, fmt.Sprint("term", term))
	}
}

func (s sifter) result() operand.Mem {
	basic, _ := s.ReturnIndex(0).Resolve()
	return basic.Addr
}

func (s sifter) ofStage(offset int) operand.Mem { return operand.Mem{Base: s.stage, Disp: offset} }

// field broadcasts a number from a sieve's test.
func (s sifter) field(sieve, offset int) reg.VecVirtual {
	v := s.vector()
	s.VPBROADCASTD(operand.Mem{Base: s.sieves, Disp: sieve*sieveSize + offset}, v)
	return v
}

// offset returns what a sieve's sums start from. NEON's products need none; see addDots.
func (s sifter) offset(sieve int) reg.VecVirtual {
	if s.term != product || !s.onNEON() {
		return s.field(sieve, testOffset)
	}
	zero := s.vector()
	s.VXORPS(zero, zero, zero)
	return zero
}

// start returns the sifter for a loop that begins here.
func (s sifter) start(term int, label string) sifter {
	s.Label(label)
	s.term = term
	s.stage = s.param("stage")
	s.item, s.row, s.dim = s.GP64(), s.GP64(), s.GP64()
	s.loaded = map[operand.Mem]reg.VecVirtual{}
	return s
}

// seek points row at the item's first code.
func (s sifter) seek() {
	place := s.GP64()
	s.MOVQ(s.item, s.row)
	s.ANDQ(operand.I8(-siftBlock), s.row)
	s.MOVQ(s.item, place)
	s.SUBQ(s.row, place)
	s.IMULQ(s.ofStage(stageWidth), s.row)
	s.LEAQ(operand.Mem{Base: s.row, Index: place, Scale: 4}, s.row)
	s.ADDQ(s.ofStage(stageCodes), s.row)
}

// siftLoop takes as many items at a time as the registers allow: half of them hold sums.
func (s sifter) siftLoop(term, sieves int, label string) {
	s = s.start(term, label)
	s.sieves = s.param("sieves")
	s.queries = pointers(s.emitter, s.sieves, sieves, sieveSize)
	columns := min(siftBlock/s.lanes(), s.lanes()/sieves)
	if sieves == 1 { // it fetches the same rows of the next block; a tile finds them in the cache
		s.ahead = s.GP64()
		s.IMUL3Q(operand.U32(siftBlock), s.ofStage(stageWidth), s.ahead)
	}
	s.XORQ(s.item, s.item)

	s.Label(label + "_items")
	s.seek()
	s.XORQ(s.dim, s.dim)
	for q := range sieves {
		s.sums = append(s.sums, []reg.VecVirtual{s.offset(q)})
		for i := 1; i < columns; i++ {
			s.sums[q] = append(s.sums[q], s.vector())
			s.VMOVAPS(s.sums[q][0], s.sums[q][i])
		}
	}
	s.readStage(label)
	s.jumpIfNonePass(label + "_next")
	s.writeSurvivors()

	s.Label(label + "_next")
	s.ADDQ(operand.U8(columns*s.lanes()), s.item)
	s.CMPQ(s.item, s.ofStage(stageItems))
	s.JLT(operand.LabelRef(label + "_items"))
	s.leave()
}

// resiftLoop has no branch that depends on a test, so the waits for several survivors' codes overlap.
func (s sifter) resiftLoop(term int, label string) {
	s = s.start(term, label)
	from, left, found := operand.Mem{Base: s.param("survivors")}, s.param("n"), s.GP64()
	s.XORQ(found, found)

	s.Label(label + "_survivors")
	number := s.GP64()
	s.MOVWQZX(from.Offset(survivorsSieve), number)
	s.IMUL3Q(operand.U32(sieveSize), number, number)
	s.sieves = s.param("sieves")
	s.ADDQ(number, s.sieves)
	s.queries = pointers(s.emitter, s.sieves, 1, sieveSize)
	s.MOVWQZX(from.Offset(survivorsFirst), s.item)
	s.seek()
	s.MOVQ(s.ofStage(stageFrom), s.dim)
	s.IMUL3Q(operand.U32(siftBlock), s.dim, number)
	s.ADDQ(number, s.row)
	sum := s.offset(0)
	s.VPADDD(from, sum, sum)
	s.sums = [][]reg.VecVirtual{{sum}}
	s.readStage(label)
	s.eachScore(func(_, _ int, score reg.VecVirtual) {
		place := s.GP64()
		s.MOVL(from.Offset(survivorsFirst), place.As32())
		s.keep(s.param("survivors"), found, sum, s.atMost(score, s.field(0, testLimit)), place.As32())
	})

	s.ADDQ(operand.U8(survivorsSize), from.Base)
	s.DECQ(left)
	s.JNE(operand.LabelRef(label + "_survivors"))
	s.MOVQ(found, s.result())
	s.leave()
}

// readStage brings the sums from dim to the stage's end.
func (s sifter) readStage(label string) {
	if s.onNEON() {
		s.readStageNEON(label)
		return
	}
	switch s.term {
	case absoluteGap:
		s.read(2, label, s.addGaps)
	case largestGap:
		s.read(1, label, s.keepLargest)
		s.joinBytes()
	default:
		add := s.addProducts
		if !s.wide() {
			add = s.addShortProducts
		}
		if !s.wide() || s.isLone() {
			s.read(4, label, add)
		}
		s.read(1, label, add)
	}
}

// isLone reports whether the loop has only one sum.
func (s sifter) isLone() bool { return len(s.sums)*len(s.sums[0]) == 1 }

// read adds so many rows at a time, while they are within the stage.
func (s sifter) read(rows int, label string, add func(rows int)) {
	label = fmt.Sprintf("%s_rows%d", label, rows)
	last := s.GP64()
	s.MOVQ(s.ofStage(stageTo), last)
	s.SUBQ(operand.U8(4*rows), last)
	s.CMPQ(s.dim, last)
	s.JGT(operand.LabelRef(label + "_done"))
	s.Label(label)
	for at := 0; s.ahead != nil && at < rows*siftRow; at += 64 {
		s.PREFETCHT0(operand.Mem{Base: s.row, Index: s.ahead, Scale: 1, Disp: at})
	}
	clear(s.loaded)
	add(rows)
	s.ADDQ(operand.U32(rows*siftRow), s.row)
	s.ADDQ(operand.U8(4*rows), s.dim)
	s.CMPQ(s.dim, last)
	s.JLE(operand.LabelRef(label))
	s.Label(label + "_done")
}

// joinBytes leaves the largest of each lane's bytes.
func (s sifter) joinBytes() {
	for _, sum := range slices.Concat(s.sums...) {
		v := s.vector()
		for _, bits := range []operand.U8{16, 8} {
			s.VPSLLD(bits, sum, v)
			s.VPMAXUB(v, sum, sum)
		}
		s.VPSRLD(operand.U8(24), sum, sum)
	}
}

func (s sifter) jumpIfNonePass(label string) {
	var least, excess reg.VecVirtual // among one sieve's scores, and among all less their limits
	s.eachScore(func(q, column int, score reg.VecVirtual) {
		if column > 0 {
			s.lower(score, least)
		}
		least = score
		if column < len(s.sums[q])-1 {
			return
		}
		s.VSUBPS(s.field(q, testLimit), least, least)
		if q > 0 {
			s.lower(least, excess)
		}
		excess = least
	})
	zero := s.vector()
	s.VXORPS(zero, zero, zero)
	bits := s.atMost(excess, zero)
	s.TESTL(bits, bits)
	s.JEQ(operand.LabelRef(label))
}

// lower sets v to the least of it and another. Under NEON's usual minimum, a NaN would hide the other.
func (s sifter) lower(v, other reg.VecVirtual) {
	if s.onNEON() {
		s.native("fminnm d.4s, a.4s, b.4s", v, v, other)
	} else {
		s.VMINPS(other, v, v)
	}
}

func (s sifter) writeSurvivors() {
	found, out, first := s.GP64(), s.param("out"), s.param("first")
	s.MOVQ(s.result(), found)
	s.SHLQ(operand.U8(16), first)
	s.ADDQ(s.item, first)
	s.eachScore(func(q, column int, score reg.VecVirtual) {
		place := s.GP64()
		s.LEAQ(operand.Mem{Base: first, Disp: q<<16 + column*s.lanes()}, place)
		s.keep(out, found, s.sums[q][column], s.atMost(score, s.field(q, testLimit)), place.As32())
	})
	s.MOVQ(found, s.result())
}

// keep writes a kernel.Survivors after those found, and counts it if its mask has a bit. A place is its last two fields.
func (s sifter) keep(out, found reg.Register, sums reg.VecVirtual, mask, place reg.Register) {
	at := s.GP64()
	s.LEAQ(operand.Mem{Base: found, Index: found, Scale: 8}, at)
	to := operand.Mem{Base: out, Index: at, Scale: survivorsSize / 9}
	s.VMOVUPS(sums, to)
	s.MOVL(mask, to.Offset(survivorsMask))
	s.MOVL(place, to.Offset(survivorsFirst))
	s.CMPL(mask, operand.U8(1))
	s.SBBQ(operand.I8(-1), found)
}

func (s sifter) atMost(v, limit reg.VecVirtual) (bits reg.Register) {
	const lessOrEqual = operand.U8(2)
	bits = s.GP32()
	if s.wide() {
		k := s.K()
		s.VCMPPS(lessOrEqual, limit, v, k)
		s.KMOVW(k, bits)
	} else {
		s.VCMPPS(lessOrEqual, limit, v, v)
		s.VMOVMSKPS(v, bits)
	}
	return bits
}
