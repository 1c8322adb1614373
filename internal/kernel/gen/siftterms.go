package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// load emits a move, unless its result is still in a register.
func (s sifter) load(move func(...operand.Op), from operand.Mem) reg.VecVirtual {
	if s.loaded[from] == nil {
		s.loaded[from] = s.vector()
		move(from, s.loaded[from])
	}
	return s.loaded[from]
}

func (s sifter) items(column, row int) reg.VecVirtual {
	return s.load(s.VMOVUPS, operand.Mem{Base: s.row, Disp: row*siftRow + 4*column*s.lanes})
}

func (s sifter) query(broadcast func(...operand.Op), sieve, row int) reg.VecVirtual {
	return s.load(broadcast, operand.Mem{Base: s.queries[sieve], Index: s.dim, Scale: 1, Disp: 4 * row})
}

// addProducts stays in 16 bits for all the rows under AVX2; see kernel.SieveScale.
func (s sifter) addProducts(column, rows int) {
	for q, sums := range s.sums {
		if s.lanes == 16 {
			s.VPDPBUSD(s.query(s.VPBROADCASTD, q, 0), s.items(column, 0), sums[column])
			continue
		}
		var pairs reg.VecVirtual
		for row := range rows {
			v := s.vector()
			if s.VPMADDUBSW(s.query(s.VPBROADCASTD, q, row), s.items(column, row), v); row > 0 {
				s.VPADDW(pairs, v, v)
			}
			pairs = v
		}
		s.VPMADDWD(s.ones, pairs, pairs)
		s.VPADDD(pairs, sums[column], sums[column])
	}
}

// addGaps brings each item's eight codes together, as VPSADBW needs, and packs its sums back in order.
func (s sifter) addGaps(column, _ int) {
	low, high := s.vector(), s.vector()
	s.VPUNPCKLDQ(s.items(column, 1), s.items(column, 0), low)
	s.VPUNPCKHDQ(s.items(column, 1), s.items(column, 0), high)
	for q, sums := range s.sums {
		query, a, b := s.query(s.VPBROADCASTQ, q, 0), s.vector(), s.vector()
		s.VPSADBW(query, low, a)
		s.VPSADBW(query, high, b)
		s.VPACKUSDW(b, a, a)
		s.VPADDD(a, sums[column], sums[column])
	}
}

// keepLargest has a largest gap in each of a lane's four bytes.
func (s sifter) keepLargest(column, _ int) {
	for q, sums := range s.sums {
		query, items, high, low := s.query(s.VPBROADCASTD, q, 0), s.items(column, 0), s.vector(), s.vector()
		s.VPMAXUB(query, items, high)
		s.VPMINUB(query, items, low)
		s.VPSUBB(low, high, high)
		s.VPMAXUB(high, sums[column], sums[column])
	}
}

// eachScore emits the arithmetic of a kernel.Test, for each sum.
func (s sifter) eachScore(use func(sieve, column int, score reg.VecVirtual)) {
	words, seconds := s.GP64(), make([]reg.VecVirtual, len(s.sums[0]))
	s.MOVQ(s.ofStage(stageWords), words)
	s.LEAQ(operand.Mem{Base: words, Index: s.item, Scale: 4}, words)
	for at := 0; len(s.sums) == 1 && at < siftRow; at += 64 {
		s.PREFETCHT0(operand.Mem{Base: words, Disp: 2*siftRow + at})
	}
	for q, sums := range s.sums {
		scale, margin := s.field(q, testScale), s.field(q, testMargin)
		for column, sum := range sums {
			v, word := s.vector(), operand.Mem{Base: words, Disp: 4 * column * s.lanes}
			if q == 0 {
				seconds[column] = s.vector()
				s.VMOVUPS(word, v)
				s.VPSLLD(operand.U8(20), v, seconds[column])
			}
			if s.VCVTDQ2PS(sum, v); s.term == product {
				s.VFMADD213PS(margin, scale, v)
				s.VFNMADD213PS(word, seconds[column], v)
			} else {
				gap, join := s.vector(), s.VADDPS
				if s.term == largestGap {
					join = s.VMAXPS
				}
				s.VSUBPS(word, scale, gap)
				s.VPADDD(gap, gap, gap) // drop the sign
				s.VPSRLD(operand.U8(1), gap, gap)
				join(gap, v, v)
				s.VSUBPS(seconds[column], v, v)
			}
			use(q, column, v)
		}
	}
}
