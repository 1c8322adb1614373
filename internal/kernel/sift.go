package kernel

import "math"

// The shape of the work of [Sift].
const (
	Block  = 64 // items whose codes are interleaved
	Blocks = 4  // the most blocks in one call
	Tile   = 4  // sieves that share each load of codes
)

// CodeIndex returns the place of an item's code within its block, which holds
// four dimensions of each item, then the next four.
func CodeIndex(item, dim int) int { return dim&^3*Block + item*4 + dim&3 }

// A Sieve is one query's input to [Sift], and its output.
// The generator knows this layout.
type Sieve struct {
	Masks [Blocks]uint64        // a bit for each item whose score is at most Limit
	Sums  [Blocks * Block]int32 // each item's terms, combined

	Codes                []byte
	Offset               int32 // for a Product, -128 times the sum of the codes that are read
	Scale, Margin, Limit float32
}

// Sift combines the terms of the first dims codes, a multiple of 4, of each
// sieve and each item of len(base)/Block blocks that lie stride bytes apart.
// An item's score is, in float32,
//
//	base - scale·(Scale·sum + Margin)    for a Product
//	base + sum + |scale - Scale|         for AbsoluteGap
//	base + max(sum, |scale - Scale|)     for LargestGap
//
// A Product is of an item's byte less 128, and a sieve's byte as an int8; neither
// may be -128. Levels differ in the last bits of its score, as some fuse the arithmetic.
func Sift(term Term, codes []byte, stride, dims int, base, scale []float32, sieves []Sieve) {
	blocks := len(base) / Block
	_, _, _ = codes[(blocks-1)*stride+dims*Block-1], scale[blocks*Block-1], sieves[0].Masks[blocks-1]
	for len(sieves) > 0 {
		n := 1
		if len(sieves) >= Tile && active != portable {
			n = Tile
		}
		for i := range n {
			_ = sieves[i].Codes[(dims-1)|3]
		}
		switch variant := int(term)<<4 | n; active {
		case avx512:
			siftAVX512(variant, &codes[0], stride, dims, blocks, &base[0], &scale[0], &sieves[0].Masks[0])
		case avx2:
			siftAVX2(variant, &codes[0], stride, dims, blocks, &base[0], &scale[0], &sieves[0].Masks[0])
		default:
			for b := range blocks {
				sieves[0].sift(term, b, codes[b*stride:][:dims*Block], base[b*Block:], scale[b*Block:])
			}
		}
		sieves = sieves[n:]
	}
}

func (s *Sieve) sift(term Term, block int, codes []byte, base, scale []float32) {
	sums := (*[Block]int32)(s.Sums[block*Block:])
	clear(sums[:])
	for dim := 0; dim*Block < len(codes); dim += 4 {
		addTerms(term, sums, (*[4 * Block]byte)(codes[dim*Block:]), [4]byte(s.Codes[dim:]))
	}
	s.Masks[block] = 0
	for i, sum := range sums {
		var score float32
		switch gap := float32(math.Abs(float64(scale[i] - s.Scale))); term {
		case Product:
			score = base[i] - scale[i]*(s.Scale*float32(sum+s.Offset)+s.Margin)
			sums[i] += s.Offset
		case AbsoluteGap:
			score = base[i] + (float32(sum) + gap)
		default:
			score = base[i] + max(float32(sum), gap)
		}
		if score <= s.Limit {
			s.Masks[block] |= 1 << i
		}
	}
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
