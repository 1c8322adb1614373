package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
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

// The constants of kernel.Sift, and the layout of a kernel.Sieve.
const (
	siftBlock, siftTile, siftRow = 64, 4, 4 * 64

	sieveSums   = 32
	sieveCodes  = sieveSums + 1024
	sieveOffset = sieveCodes + 24
	sieveScale  = sieveOffset + 4
	sieveMargin = sieveScale + 4
	sieveLimit  = sieveMargin + 4
	sieveSize   = sieveLimit + 4
)

// A sifter emits the loops of one instruction set.
type sifter struct {
	*build.Context
	lanes                                   int
	codes, stride, dims, base, scale, sieve reg.Register
	blocks, block                           reg.Register
}

// sift emits one loop for each term and number of sieves, and a choice among them.
func sift(c *build.Context, name string, lanes int) {
	c.Function(name)
	c.Attributes(attr.NOSPLIT)
	c.Pragma("noescape")
	c.SignatureExpr("func(variant int, codes *byte, stride, dims, blocks int, base, scale *float32, sieve *uint64)")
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
	s.base, s.scale, s.sieve = load("base"), load("scale"), load("sieve")
	c.XORQ(s.block, s.block)
	c.SHLQ(operand.U8(3), s.blocks) // block counts the bytes of masks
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

func (s sifter) field(sieve, offset int) operand.Mem {
	return operand.Mem{Base: s.sieve, Disp: sieve*sieveSize + offset}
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
			s.compare(term, q, first, sums[q])
		}
	}
	s.ADDQ(s.stride, s.codes)
	s.ADDQ(operand.U32(4*siftBlock), s.base)
	s.ADDQ(operand.U32(4*siftBlock), s.scale)
	s.ADDQ(operand.U8(8), s.block)
	s.CMPQ(s.block, s.blocks)
	s.JLT(operand.LabelRef(label))
	s.VZEROUPPER()
	s.RET()
}

// accumulate returns, for each sieve, the sums of some columns of items.
func (s sifter) accumulate(term, tile, columns, first int, label string) [][]reg.VecVirtual {
	sums, queries := make([][]reg.VecVirtual, tile), make([]reg.Register, tile)
	for q := range sums {
		queries[q] = s.GP64()
		s.MOVQ(s.field(q, sieveCodes), queries[q])
		for range columns {
			sum := s.vector()
			if term == product && s.lanes == 16 {
				s.VPBROADCASTD(s.field(q, sieveOffset), sum) // Σ(x-128)q = Σxq - 128Σq
			} else {
				s.VXORPS(sum, sum, sum)
			}
			sums[q] = append(sums[q], sum)
		}
	}
	prepare, add := s.operations(term)
	row, dim := s.GP64(), s.GP64()
	s.MOVQ(s.codes, row)
	s.XORQ(dim, dim)
	for at := 4 * first; at < 4*(first+columns*s.lanes); at += 64 {
		s.PREFETCHT0(operand.Mem{Base: s.base, Disp: at + siftRow})
		s.PREFETCHT0(operand.Mem{Base: s.scale, Disp: at + siftRow})
	}
	s.Label(label)
	for at := 4 * first; at < 4*(first+columns*s.lanes); at += 64 { // the same dimensions of the next block
		s.PREFETCHT0(operand.Mem{Base: row, Index: s.stride, Scale: 1, Disp: at})
	}
	items := make([]reg.VecVirtual, columns)
	for q := range sums {
		step := add(s.broadcast(operand.Mem{Base: queries[q], Index: dim, Scale: 1}))
		for i := range items {
			if q == 0 {
				items[i] = prepare(operand.Mem{Base: row, Disp: 4 * (first + i*s.lanes)})
			}
			step(items[i], sums[q][i])
		}
	}
	s.ADDQ(operand.U32(siftRow), row)
	s.ADDQ(operand.U8(4), dim)
	s.CMPQ(dim, s.dims)
	s.JLT(operand.LabelRef(label))
	return sums
}

type siftStep func(items, sum reg.VecVirtual)

// operations returns how to load four codes of each item, and how to add their terms.
func (s sifter) operations(term int) (func(operand.Mem) reg.VecVirtual, func(query reg.VecVirtual) siftStep) {
	load := func(from operand.Mem) reg.VecVirtual {
		v := s.vector()
		s.VMOVUPS(from, v)
		return v
	}
	var words reg.VecVirtual
	if s.lanes == 8 && term != largestGap {
		words = s.constant(0x00010001)
	}
	dot := func(unsigned, signed, sum, spare reg.VecVirtual) {
		if s.lanes == 16 {
			s.VPDPBUSD(signed, unsigned, sum)
			return
		}
		s.VPMADDUBSW(signed, unsigned, spare)
		s.VPMADDWD(words, spare, spare)
		s.VPADDD(spare, sum, sum)
	}
	switch {
	case term == product && s.lanes == 16:
		return load, func(query reg.VecVirtual) siftStep {
			return func(items, sum reg.VecVirtual) { dot(items, query, sum, nil) }
		}
	case term == product: // moving the query's signs to the items keeps VPMADDUBSW from saturating
		signs := s.constant(0x80808080)
		signed := func(from operand.Mem) reg.VecVirtual {
			v := s.vector()
			s.VPXOR(from, signs, v)
			return v
		}
		return signed, func(query reg.VecVirtual) siftStep {
			size := s.vector()
			s.VPABSB(query, size)
			return func(items, sum reg.VecVirtual) {
				v := s.vector()
				s.VPSIGNB(query, items, v)
				dot(size, v, sum, v)
			}
		}
	}
	var ones reg.VecVirtual
	if term == absoluteGap {
		ones = s.constant(0x01010101)
	}
	return load, func(query reg.VecVirtual) siftStep {
		return func(items, sum reg.VecVirtual) {
			gap, low := s.vector(), s.vector()
			s.VPMAXUB(query, items, gap)
			s.VPMINUB(query, items, low)
			s.VPSUBB(low, gap, gap)
			if term == absoluteGap {
				dot(gap, ones, sum, gap)
			} else {
				s.VPMAXUB(gap, sum, sum)
			}
		}
	}
}

// compare stores a sieve's sums, and a bit for each whose score is within the limit.
func (s sifter) compare(term, q, first int, sums []reg.VecVirtual) {
	scale, limit := s.broadcast(s.field(q, sieveScale)), s.broadcast(s.field(q, sieveLimit))
	var margin reg.VecVirtual
	if term == product {
		margin = s.broadcast(s.field(q, sieveMargin))
	}
	out := s.GP64()
	s.LEAQ(operand.Mem{Base: s.block, Index: s.block, Scale: 1}, out)
	s.SHLQ(operand.U8(4), out)
	for i, v := range sums {
		item, w := first+i*s.lanes, s.vector()
		base, scales := operand.Mem{Base: s.base, Disp: 4 * item}, operand.Mem{Base: s.scale, Disp: 4 * item}
		if term == largestGap { // the largest of each lane's four bytes
			for _, bits := range []operand.U8{16, 8} {
				s.VPSLLD(bits, v, w)
				s.VPMAXUB(w, v, v)
			}
			s.VPSRLD(operand.U8(24), v, v)
		}
		s.VMOVUPS(v, s.field(q, sieveSums+4*item).Idx(out, 1))
		s.VCVTDQ2PS(v, v)
		if term == product {
			s.VFMADD213PS(margin, scale, v)
			s.VMOVUPS(base, w)
			s.VFNMADD231PS(scales, v, w)
		} else {
			s.VSUBPS(scales, scale, w)
			s.VPADDD(w, w, w) // drop the sign
			s.VPSRLD(operand.U8(1), w, w)
			if term == absoluteGap {
				s.VADDPS(v, w, w)
			} else {
				s.VMAXPS(v, w, w)
			}
			s.VADDPS(base, w, w)
		}
		const lessOrEqual = operand.U8(2)
		if mask := s.field(q, item/8).Idx(s.block, 1); s.lanes == 16 {
			k := s.K()
			s.VCMPPS(lessOrEqual, limit, w, k)
			s.KMOVW(k, mask)
		} else {
			bits := s.GP32()
			s.VCMPPS(lessOrEqual, limit, w, w)
			s.VMOVMSKPS(w, bits)
			s.MOVB(bits.As8(), mask)
		}
	}
}
