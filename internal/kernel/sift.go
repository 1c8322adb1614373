package kernel

import (
	"math"
	"slices"
	"unsafe"
)

// Block is the number of items whose codes are interleaved.
const Block = 64

// tile is the number of sieves that share each load of codes.
const tile = 4

// CodeIndex returns the place of an item's code within its block, which holds
// four dimensions of each item, then the next four.
func CodeIndex(item, dim int) int { return dim&^3*Block + item*4 + dim&3 }

// A Stage is a point at which [Sift] tests the items. The generator knows the
// layouts of the four types here.
type Stage struct {
	Dims  int    // the codes that have been read by then
	Words []Word // for each item
}

// A Test is passed by an item whose score is at most the limit. In float32, that is
//
//	word - second·(Scale·sum + Margin)    for a Product
//	sum + |word - Scale| - second         for AbsoluteGap
//	max(sum, |word - Scale|) - second     for LargestGap
//
// Levels differ in the last bits of the first, as some fuse the arithmetic.
type Test struct {
	Offset               int32 // joins the sum, along with the stage's terms
	Scale, Margin, Limit float32
}

// A Sieve is one query's codes, and its test for each stage. For a Product the
// codes are int8s, from [Quantize] at a scale of at least [SieveScale].
type Sieve struct {
	Codes []byte
	Tests [2]Test
}

// Survivors is some items in a row, of which at least one passed a sieve.
type Survivors struct {
	Sums         [16]int32
	Mask         uint32 // a bit for each that passed
	First, Sieve uint16
}

// Sift sums the terms of each sieve and each item of some whole blocks, up to the
// first stage. It takes several pairs at a time, and if any passes, it takes them
// on to the second stage, which is the whole code. Those pairs count as failures.
// Sift appends to out what passes there.
//
// The first stage is the whole code too, or a multiple of [Stretch] dimensions. The
// whole is a multiple of 4 for a Product, and otherwise of 8.
func Sift(out []Survivors, term Term, codes []byte, stages *[2]Stage, sieves []Sieve) (_ []Survivors, failures int) {
	items, dims := len(stages[0].Words), stages[1].Dims
	if items%Block != 0 || max(items, len(sieves)) > math.MaxUint16 || stages[0].Dims > dims {
		panic("kernel: the blocks or stages to sift are out of range")
	}
	_, _ = codes[items*dims-1], stages[1].Words[items-1]
	for first, n := 0, tile; first < len(sieves); first += n {
		if first+n > len(sieves) || active < avx2 {
			n = 1
		}
		for i := range n {
			_ = sieves[first+i].Codes[dims-1]
		}
		out = slices.Grow(out, n*items/8)
		room, found, failed := out[len(out):cap(out)], 0, 0
		switch variant, some := int(term)<<4|n, (*byte)(unsafe.Pointer(&sieves[first])); active {
		case avx512:
			found, failed = siftAVX512(variant, &codes[0], &stages[0].Dims, some, first, &room[0].Sums[0])
		case avx2:
			found, failed = siftAVX2(variant, &codes[0], &stages[0].Dims, some, first, &room[0].Sums[0])
		default:
			found, failed = siftPortable(term, codes, stages, &sieves[first], first, room)
		}
		out, failures = out[:len(out)+found], failures+failed
	}
	return out, failures
}

func siftPortable(term Term, codes []byte, stages *[2]Stage, sieve *Sieve, number int, out []Survivors) (found, failures int) {
	const width = len(Survivors{}.Sums)
	for first, dims := 0, stages[1].Dims; first < len(stages[0].Words); first += width {
		s, block, dim := Survivors{First: uint16(first), Sieve: uint16(number)}, codes[first&-Block*dims:], 0
		for i, stage := range stages {
			for ; dim < stage.Dims; dim += 4 {
				s.add(term, (*[4 * width]byte)(block[CodeIndex(first%Block, dim):]), [4]byte(sieve.Codes[dim:]))
			}
			if s.test(term, sieve.Tests[i], stage.Words[first:]); s.Mask == 0 || dim == dims {
				break
			}
			failures += width
		}
		if s.Mask != 0 {
			out[found] = s
			found++
		}
	}
	return found, failures
}

func (s *Survivors) add(term Term, row *[64]byte, q [4]byte) {
	gap := func(a, b byte) int32 { d := int32(a) - int32(b); return d ^ d>>31 - d>>31 }
	switch sums := &s.Sums; term {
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

func (s *Survivors) test(term Term, t Test, words []Word) {
	s.Mask = 0
	for i := range s.Sums {
		s.Sums[i] += t.Offset
		var score float32
		sum, word, second := float32(s.Sums[i]), float32(words[i]), words[i].Second()
		switch gap := float32(math.Abs(float64(word - t.Scale))); term {
		case Product:
			score = word - second*(t.Scale*sum+t.Margin)
		case AbsoluteGap:
			score = sum + gap - second
		default:
			score = max(sum, gap) - second
		}
		if score <= t.Limit {
			s.Mask |= 1 << i
		}
	}
}
