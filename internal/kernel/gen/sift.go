package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["sift"] = func(c *build.Context) {
		sift(c, "siftAVX2", 8)
		sift(c, "siftAVX512", 16)
	}
}

// The constants of kernel.Sift, and the layouts of a kernel.Sieve and a kernel.Sifted.
const (
	siftBlock, siftBlocks, siftTile, siftRow = 64, 32, 4, 4 * 64

	sieveCodes, sieveOffset, sieveScale, sieveMargin, sieveLimit = 0, 24, 28, 32, 36

	siftedMasks, siftedSums, siftedSize = 8, 8 + 8*siftBlocks, 8 + (8+siftRow)*siftBlocks
)

// A sifter emits the loops of one instruction set.
type sifter struct {
	*build.Context
	lanes                                   int
	codes, stride, dims, words, sieves, out reg.Register
	blocks, block                           reg.Register
}

// sift emits one loop for each term and number of sieves, and a choice among them.
func sift(c *build.Context, name string, lanes int) {
	begin(c, name, "func(variant int, codes *byte, stride, dims, blocks int, words *float32, sieves **byte, out *uint64)")
	load := func(param string) reg.Register { return c.Load(c.Param(param), c.GP64()) }
	variant := load("variant")
	each := func(do func(term, tile int, label string)) {
		for _, term := range []int{product, absoluteGap, largestGap} {
			for _, tile := range []int{1, siftTile} {
				do(term, tile, fmt.Sprintf("term%d_tile%d", term, tile))
			}
		}
	}
	s := sifter{Context: c, lanes: lanes, block: c.GP64()}
	s.codes, s.stride, s.dims, s.blocks = load("codes"), load("stride"), load("dims"), load("blocks")
	s.words, s.sieves, s.out = load("words"), load("sieves"), load("out")
	c.XORQ(s.block, s.block)
	each(func(term, tile int, label string) {
		c.CMPQ(variant, operand.U8(term<<4|tile))
		c.JEQ(operand.LabelRef(label))
	})
	each(s.loop)
}

func (s sifter) vector() reg.VecVirtual {
	if s.lanes == 16 {
		return s.ZMM()
	}
	return s.YMM()
}

func (s sifter) constant(word uint32) reg.VecVirtual {
	v, bits := s.vector(), s.GP32()
	s.MOVL(operand.U32(word), bits)
	s.VMOVD(bits, v.AsX())
	s.VPBROADCASTD(v.AsX(), v)
	return v
}

func (s sifter) sieve(q int) operand.Mem {
	address := s.GP64()
	s.MOVQ(operand.Mem{Base: s.sieves, Disp: 8 * q}, address)
	return operand.Mem{Base: address}
}

func (s sifter) broadcast(from operand.Mem) reg.VecVirtual {
	v := s.vector()
	s.VPBROADCASTD(from, v)
	return v
}

// loop reads each block in as few passes as the registers allow: half of them hold sums.
func (s sifter) loop(term, tile int, label string) {
	s.Label(label)
	columns := min(siftBlock/s.lanes, s.lanes/tile)
	for first := 0; first < siftBlock; first += columns * s.lanes {
		sums := s.accumulate(term, tile, columns, first, fmt.Sprintf("%s_item%d", label, first))
		for q := range sums {
			s.compare(term, q, first, sums[q], fmt.Sprintf("%s_item%d_sieve%d", label, first, q))
		}
	}
	s.ADDQ(s.stride, s.codes)
	s.ADDQ(operand.U32(4*siftBlock), s.words)
	s.INCQ(s.block)
	s.CMPQ(s.block, s.blocks)
	s.JLT(operand.LabelRef(label))
	s.VZEROUPPER()
	s.RET()
}

// accumulate returns, for each sieve, the sums of some columns of items.
func (s sifter) accumulate(term, tile, columns, first int, label string) [][]reg.VecVirtual {
	sums, queries := make([][]reg.VecVirtual, tile), make([]reg.Register, tile)
	for q := range sums {
		sieve := s.sieve(q)
		for i := range columns {
			switch sum := s.vector(); {
			case i > 0:
				s.VMOVAPS(sums[q][0], sum)
				sums[q] = append(sums[q], sum)
			case term == product: // Σ(x-128)q = Σxq - 128Σq
				sums[q] = append(sums[q], s.broadcast(sieve.Offset(sieveOffset)))
			default:
				s.VXORPS(sum, sum, sum)
				sums[q] = append(sums[q], sum)
			}
		}
		queries[q] = sieve.Base
		s.MOVQ(sieve.Offset(sieveCodes), queries[q])
	}
	add := s.operation(term)
	row, dim := s.GP64(), s.GP64()
	s.MOVQ(s.codes, row)
	s.XORQ(dim, dim)
	prefetch := func(from operand.Mem) { // what will be read of the next block; a tile finds it in the cache
		for at := 0; tile == 1 && at < siftRow; at += 64 {
			s.PREFETCHT0(from.Offset(at))
		}
	}
	prefetch(operand.Mem{Base: s.words, Disp: siftRow})
	ahead := s.GP64()
	if tile == 1 { // the last block has no next, so look ahead within it
		s.LEAQ(operand.Mem{Base: s.block, Disp: 1}, ahead)
		s.CMPQ(ahead, s.blocks)
		s.MOVL(operand.U32(8*siftRow), ahead.As32())
		s.CMOVQLT(s.stride, ahead)
	}
	s.Label(label)
	prefetch(operand.Mem{Base: row, Index: ahead, Scale: 1})
	items := make([]reg.VecVirtual, columns)
	for q := range sums {
		query := s.broadcast(operand.Mem{Base: queries[q], Index: dim, Scale: 1})
		for i := range items {
			if q == 0 {
				items[i] = s.vector()
				s.VMOVUPS(operand.Mem{Base: row, Disp: 4 * (first + i*s.lanes)}, items[i])
			}
			add(items[i], query, sums[q][i])
		}
	}
	s.ADDQ(operand.U32(siftRow), row)
	s.ADDQ(operand.U8(4), dim)
	s.CMPQ(dim, s.dims)
	s.JLT(operand.LabelRef(label))
	return sums
}

// operation returns how to add the terms of four codes of each item.
func (s sifter) operation(term int) func(items, query, sum reg.VecVirtual) {
	dot := func(unsigned, signed, sum reg.VecVirtual) { s.VPDPBUSD(signed, unsigned, sum) }
	if s.lanes == 8 {
		pairs := s.constant(0x00010001)
		dot = func(unsigned, signed, sum reg.VecVirtual) {
			v := s.vector()
			s.VPMADDUBSW(signed, unsigned, v)
			s.VPMADDWD(pairs, v, v)
			s.VPADDD(v, sum, sum)
		}
	}
	if term == product {
		return dot
	}
	ones := s.constant(0x01010101)
	return func(items, query, sum reg.VecVirtual) {
		gap, low := s.vector(), s.vector()
		s.VPMAXUB(query, items, gap)
		s.VPMINUB(query, items, low)
		s.VPSUBB(low, gap, gap)
		if term == absoluteGap {
			dot(gap, ones, sum)
		} else {
			s.VPMAXUB(gap, sum, sum)
		}
	}
}

// compare stores a bit for each item whose score is within the limit, and the sums if there is any.
func (s sifter) compare(term, q, first int, sums []reg.VecVirtual, done string) {
	sieve, least := s.sieve(q), s.vector()
	for i := 0; term == largestGap && i < len(sums); i++ { // the largest of each lane's four bytes
		for _, bits := range []operand.U8{16, 8} {
			s.VPSLLD(bits, sums[i], least)
			s.VPMAXUB(least, sums[i], sums[i])
		}
		s.VPSRLD(operand.U8(24), sums[i], sums[i])
	}
	scale, margin := s.broadcast(sieve.Offset(sieveScale)), s.broadcast(sieve.Offset(sieveMargin))
	score := func(i int) reg.VecVirtual { return s.score(term, first+i*s.lanes, sums[i], scale, margin) }
	least = score(0)
	for i := 1; i < len(sums); i++ {
		s.VMINPS(score(i), least, least)
	}
	bits := s.GP32()
	within := func(scores reg.VecVirtual) {
		const lessOrEqual = operand.U8(2)
		if limit := s.broadcast(sieve.Offset(sieveLimit)); s.lanes == 16 {
			k := s.K()
			s.VCMPPS(lessOrEqual, limit, scores, k)
			s.KMOVW(k, bits)
		} else {
			s.VCMPPS(lessOrEqual, limit, scores, scores)
			s.VMOVMSKPS(scores, bits)
		}
	}
	within(least)
	s.TESTL(bits, bits)
	s.JEQ(operand.LabelRef(done))
	blocks := operand.Mem{Base: s.out, Disp: q * siftedSize}
	mask := blocks.Offset(siftedMasks).Idx(s.block, 8)
	s.MOVQ(blocks, bits.As64())
	s.BTSQ(s.block, bits.As64())
	s.MOVQ(bits.As64(), blocks)
	if len(sums)*s.lanes < siftBlock { // unless an earlier pass has begun the mask
		s.JCS(operand.LabelRef(done + "_begun"))
		s.MOVQ(operand.U32(0), mask)
		s.Label(done + "_begun")
	}
	for i, sum := range sums {
		item := first + i*s.lanes
		if within(score(i)); s.lanes == 16 {
			s.MOVW(bits.As16(), mask.Offset(item/8))
		} else {
			s.MOVB(bits.As8(), mask.Offset(item/8))
		}
		s.IMUL3Q(operand.U32(siftRow), s.block, bits.As64())
		s.VMOVUPS(sum, blocks.Offset(siftedSums+4*item).Idx(bits.As64(), 1))
	}
	s.Label(done)
}

func (s sifter) score(term, item int, sum, scale, margin reg.VecVirtual) reg.VecVirtual {
	v, word, low := s.vector(), s.vector(), s.vector()
	s.VMOVUPS(operand.Mem{Base: s.words, Disp: 4 * item}, word)
	s.VPSLLD(operand.U8(20), word, low)
	s.VCVTDQ2PS(sum, v)
	if term == product {
		s.VFMADD213PS(margin, scale, v)
		s.VFNMADD231PS(low, v, word)
		return word
	}
	s.VSUBPS(scale, word, word)
	s.VPADDD(word, word, word) // drop the sign
	s.VPSRLD(operand.U8(1), word, word)
	if term == absoluteGap {
		s.VADDPS(v, word, word)
	} else {
		s.VMAXPS(v, word, word)
	}
	s.VSUBPS(low, word, word)
	return word
}
