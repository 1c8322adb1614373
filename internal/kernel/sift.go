package kernel

import (
	"math"
	"unsafe"
)

// The shape of the work of [Sift].
const (
	Block  = 64 // items whose codes are interleaved
	Blocks = 32 // the most blocks in one call
	Tile   = 4  // sieves that share each load of codes
)

// CodeIndex returns the place of an item's code within its block, which holds
// four dimensions of each item, then the next four.
func CodeIndex(item, dim int) int { return dim&^3*Block + item*4 + dim&3 }

// A Sieve is one query's input to [Sift]. The generator knows its layout, and that of a Sifted.
type Sieve struct {
	Codes                []byte
	Offset               int32 // for a Product, -128 times the sum of the codes that are read
	Scale, Margin, Limit float32
}

// SieveRange returns the largest code of a sieve for a Product. AVX2 adds two
// products in 16 bits, and so has one bit less.
func SieveRange() float64 {
	if active == avx2 {
		return 64
	}
	return 127
}

// Sifted is what passed a sieve.
type Sifted struct {
	Blocks uint64               // a bit for each block that has an item whose score is at most the limit
	Masks  [Blocks]uint64       // for those blocks, a bit for each such item
	Sums   [Blocks][Block]int32 // for those items, the terms combined
}

// A Word is an item's two numbers in the space of one: itself, and the float32
// whose leading 12 bits are its last 12.
type Word float32

// Coarse rounds x, which is positive, up to a number that can be a word's second.
func Coarse(x float32) float32 {
	return math.Float32frombits((math.Float32bits(x) + 1<<20 - 1) >> 20 << 20)
}

// NewWord returns the greatest word that is at most first, and has a coarse second.
// It is within 2⁻¹¹ of first, which must be a normal number.
func NewWord(first, second float32) Word {
	bits := math.Float32bits(first)&^0xfff | math.Float32bits(second)>>20
	if math.Float32frombits(bits) > first {
		bits += math.Float32bits(first)>>31<<13 - 1<<12 // a step towards -Inf
	}
	return Word(math.Float32frombits(bits))
}

// Second returns the word's second number.
func (w Word) Second() float32 { return math.Float32frombits(math.Float32bits(float32(w)) << 20) }

// Sift combines the terms of the first dims codes, a multiple of 4, of each
// sieve and each item of len(words)/Block blocks that lie stride bytes apart.
// It calls found for each sieve that some item passes, with a part of out.
// An item's score is, in float32,
//
//	word - second·(Scale·sum + Margin)    for a Product
//	sum + |word - Scale| - second         for AbsoluteGap
//	max(sum, |word - Scale|) - second     for LargestGap
//
// A Product is of an item's byte less 128, and a sieve's byte as an int8 within
// ±[SieveRange]. Levels differ in the last bits of its score, as some fuse the arithmetic.
func Sift(term Term, codes []byte, stride, dims int, words []Word, sieves []*Sieve, out *[Tile]Sifted, found func(int, *Sifted)) {
	blocks := len(words) / Block
	_, _ = codes[(blocks-1)*stride+dims*Block-1], out[0].Masks[blocks-1]
	for first, n := 0, Tile; first < len(sieves); first += n {
		if first+n > len(sieves) || active == portable {
			n = 1
		}
		for i, s := range sieves[first : first+n] {
			_, out[i].Blocks = s.Codes[(dims-1)|3], 0
		}
		switch variant, tile := int(term)<<4|n, (**byte)(unsafe.Pointer(&sieves[first])); active {
		case avx512:
			siftAVX512(variant, &codes[0], stride, dims, blocks, (*float32)(&words[0]), tile, &out[0].Blocks)
		case avx2:
			siftAVX2(variant, &codes[0], stride, dims, blocks, (*float32)(&words[0]), tile, &out[0].Blocks)
		default:
			for b := range blocks {
				mask := sieves[first].sift(term, &out[0].Sums[b], codes[b*stride:][:dims*Block], words[b*Block:])
				out[0].Masks[b], out[0].Blocks = mask, out[0].Blocks|min(mask, 1)<<b
			}
		}
		for i := range n {
			if out[i].Blocks != 0 {
				found(first+i, &out[i])
			}
		}
	}
}

func (s *Sieve) sift(term Term, sums *[Block]int32, codes []byte, words []Word) (mask uint64) {
	clear(sums[:])
	for dim := 0; dim*Block < len(codes); dim += 4 {
		addTerms(term, sums, (*[4 * Block]byte)(codes[dim*Block:]), [4]byte(s.Codes[dim:]))
	}
	for i, sum := range sums {
		var score float32
		word, second := float32(words[i]), words[i].Second()
		switch gap := float32(math.Abs(float64(word - s.Scale))); term {
		case Product:
			sums[i] += s.Offset
			score = word - second*(s.Scale*float32(sums[i])+s.Margin)
		case AbsoluteGap:
			score = float32(sum) + gap - second
		default:
			score = max(float32(sum), gap) - second
		}
		if score <= s.Limit {
			mask |= 1 << i
		}
	}
	return mask
}

func addTerms(term Term, sums *[Block]int32, row *[4 * Block]byte, q [4]byte) {
	gap := func(a, b byte) int32 { d := int32(a) - int32(b); return d ^ d>>31 - d>>31 }
	switch term {
	case Product:
		a, b, c, d := int32(int8(q[0])), int32(int8(q[1])), int32(int8(q[2])), int32(int8(q[3]))
		for i := range sums {
			sums[i] += a*int32(row[4*i]) + b*int32(row[4*i+1]) + c*int32(row[4*i+2]) + d*int32(row[4*i+3])
		}
	case AbsoluteGap:
		for i := range sums {
			sums[i] += gap(q[0], row[4*i]) + gap(q[1], row[4*i+1]) + gap(q[2], row[4*i+2]) + gap(q[3], row[4*i+3])
		}
	default:
		for i := range sums {
			sums[i] = max(sums[i], gap(q[0], row[4*i]), gap(q[1], row[4*i+1]), gap(q[2], row[4*i+2]), gap(q[3], row[4*i+3]))
		}
	}
}
