package main

import (
	"slices"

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
	return s.load(s.VMOVUPS, operand.Mem{Base: s.row, Disp: row*siftRow + 4*column*s.lanes()})
}

func (s sifter) query(broadcast func(...operand.Op), sieve, row int) reg.VecVirtual {
	return s.load(broadcast, operand.Mem{Base: s.queries[sieve], Index: s.dim, Scale: 1, Disp: 4 * row})
}

// addProducts is for AVX-512. A lone sum takes its rows apart, so that they do not wait for those before.
func (s sifter) addProducts(rows int) {
	for column := range s.sums[0] {
		for q, sums := range s.sums {
			sum := sums[column]
			if rows > 1 {
				sum = s.vector()
				s.VXORPS(sum, sum, sum)
			}
			for row := range rows {
				s.VPDPBUSD(s.query(s.VPBROADCASTD, q, row), s.items(column, row), sum)
			}
			if rows > 1 {
				s.VPADDD(sum, sums[column], sums[column])
			}
		}
	}
}

// addShortProducts is for AVX2, and stays in 16 bits for all the rows; see kernel.SieveScale. Loads
// bound it, and the registers that the sums leave are best spent on two sieves and two columns at a time.
func (s sifter) addShortProducts(rows int) {
	type pair struct{ sieve, column int }
	var pairs []pair
	for q, sums := range s.sums {
		for column := range sums {
			pairs = append(pairs, pair{q, column})
		}
	}
	for some := range slices.Chunk(pairs, 4) {
		if rows > 1 {
			clear(s.loaded)
		}
		shorts := make([]reg.VecVirtual, len(some))
		for row := range rows {
			for i, p := range some {
				v := s.vector()
				s.VPMADDUBSW(s.query(s.VPBROADCASTD, p.sieve, row), s.items(p.column, row), v)
				if row == 0 {
					shorts[i] = v
				} else {
					s.VPADDW(v, shorts[i], shorts[i])
				}
			}
		}
		ones := s.load(s.VPBROADCASTD, s.table("pairs", []uint32{0x00010001}))
		for i, p := range some {
			sum := s.sums[p.sieve][p.column]
			s.VPMADDWD(ones, shorts[i], shorts[i])
			s.VPADDD(shorts[i], sum, sum)
		}
	}
}

// addGaps brings each item's eight codes together, as VPSADBW needs, and packs its sums back in order.
func (s sifter) addGaps(int) {
	for column := range s.sums[0] {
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
}

// keepLargest has a largest gap in each of a lane's four bytes.
func (s sifter) keepLargest(int) {
	for column := range s.sums[0] {
		for q, sums := range s.sums {
			query, items, high, low := s.query(s.VPBROADCASTD, q, 0), s.items(column, 0), s.vector(), s.vector()
			s.VPMAXUB(query, items, high)
			s.VPMINUB(query, items, low)
			s.VPSUBB(low, high, high)
			s.VPMAXUB(high, sums[column], sums[column])
		}
	}
}

// eachScore emits the arithmetic of a kernel.Test, for each sum.
func (s sifter) eachScore(use func(sieve, column int, score reg.VecVirtual)) {
	address := s.GP64()
	s.MOVQ(s.ofStage(stageWords), address)
	s.LEAQ(operand.Mem{Base: address, Index: s.item, Scale: 4}, address)
	for at := 0; s.ahead != nil && at < siftRow; at += 64 {
		s.PREFETCHT0(operand.Mem{Base: address, Disp: 2*siftRow + at})
	}
	seconds := make([]reg.VecVirtual, len(s.sums[0]))
	for q, sums := range s.sums {
		scale, margin := s.field(q, testScale), s.field(q, testMargin)
		for column, sum := range sums {
			v, word := s.vector(), operand.Mem{Base: address, Disp: 4 * column * s.lanes()}
			if q == 0 {
				seconds[column] = s.vector()
				s.VMOVUPS(word, v)
				s.VPSLLD(operand.U8(20), v, seconds[column])
			}
			s.VCVTDQ2PS(sum, v)
			if s.term == product {
				s.VFMADD213PS(margin, scale, v)
				s.VFNMADD213PS(word, seconds[column], v)
			} else {
				s.joinExcess(word, scale, v)
				s.VSUBPS(seconds[column], v, v)
			}
			use(q, column, v)
		}
	}
}

// joinExcess adds |word - scale| to a sum of gaps, or takes the greater of the two.
func (s sifter) joinExcess(word operand.Mem, scale, sum reg.VecVirtual) {
	gap := s.vector()
	if s.onNEON() {
		s.native("fabd d.4s, a.4s, b.4s", gap, scale, word)
	} else {
		s.VSUBPS(word, scale, gap)
		s.VPADDD(gap, gap, gap) // drop the sign
		s.VPSRLD(operand.U8(1), gap, gap)
	}
	if s.term == largestGap {
		s.VMAXPS(gap, sum, sum)
	} else {
		s.VADDPS(gap, sum, sum)
	}
}
