package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearby-go/nearby/internal/kernel/gen/neon"
)

// readStageNEON is readStage for NEON, which has other instructions for each term.
func (s sifter) readStageNEON(label string) {
	switch s.term {
	case absoluteGap:
		ones := s.vector()
		s.native("movi d.16b, #1", ones)
		s.read(2, label, func(rows int) { s.addGapsNEON(rows, ones) })
	case largestGap:
		s.read(1, label, s.keepLargestNEON)
		s.joinBytes()
	default:
		signs := signBits(s.emitter)
		for _, rows := range []int{4, 1} {
			s.read(rows, label, func(rows int) { s.addSignedProducts(rows, signs) })
		}
	}
}

func (s sifter) addSignedProducts(rows int, signs reg.VecVirtual) {
	var weights []reg.VecVirtual
	for _, query := range s.queries {
		v, codes := s.XMM(), operand.Mem{Base: query, Index: s.dim, Scale: 1}
		if rows == 1 {
			s.VMOVD(codes, v)
		} else {
			s.VMOVDQU(codes, v)
		}
		weights = append(weights, v)
	}
	addDots(s.emitter, s.sums, weights, s.row, rows, signs)
}

func (s sifter) addGapsNEON(rows int, ones reg.VecVirtual) {
	for column := range s.sums[0] {
		for q, sums := range s.sums {
			var gaps []operand.Op
			for row := range rows {
				gaps = append(gaps, s.gaps(q, column, row))
			}
			if !s.has(neon.DotProduct) {
				s.native("uaddlp t.8h, a.16b; uadalp t.8h, b.16b; mov d.16b, o.16b; uadalp d.4s, t.8h", sums[column], gaps...)
				continue
			}
			for _, v := range gaps {
				s.native("mov d.16b, o.16b; udot d.4s, a.16b, b.16b", sums[column], v, ones)
			}
		}
	}
}

func (s sifter) keepLargestNEON(int) {
	for column := range s.sums[0] {
		for q, sums := range s.sums {
			s.VPMAXUB(s.gaps(q, column, 0), sums[column], sums[column])
		}
	}
}

// gaps returns those between a sieve's bytes and some items'.
func (s sifter) gaps(sieve, column, row int) reg.VecVirtual {
	v := s.vector()
	s.native("uabd d.16b, a.16b, b.16b", v, s.items(column, row), s.query(s.VPBROADCASTD, sieve, row))
	return v
}
