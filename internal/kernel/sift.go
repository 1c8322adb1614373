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

// A Stage is some dimensions of some whole blocks, after which the items are tested. Its
// start is a multiple of [Stretch]. Its end and the width are multiples of 4 for a
// Product, and otherwise of 8. The generator knows the layouts of the four types here.
type Stage struct {
	Codes    []byte
	Words    []Word // for each item
	From, To int
	Width    int // of a whole code
}

func (s *Stage) check(sieves []Sieve) {
	items := len(s.Words)
	if items%Block != 0 || max(items, len(sieves)) > math.MaxUint16 || s.From < 0 || s.From >= s.To || s.To > s.Width {
		panic("kernel: the blocks or dimensions to sift are out of range")
	}
	_ = s.Codes[items*s.Width-1]
	for i := range sieves {
		_ = sieves[i].Codes[s.To-1]
	}
}

// A Test is passed by an item whose score is at most the limit. In float32, that is
//
//	word - second·(Scale·sum + Margin)    for a Product
//	sum + |word - Scale| - second         for AbsoluteGap
//	max(sum, |word - Scale|) - second     for LargestGap
//
// Levels differ in the last bits of the first, as some fuse the arithmetic.
type Test struct {
	// Offset joins the sum. For a Product it must be -128 times the sum of the sieve's codes in
	// the stage, which takes an item's bytes less 128; NEON does that to the bytes instead.
	Offset               int32
	Scale, Margin, Limit float32
}

// A Sieve is one query's codes, and its test for a stage. For a Product the
// codes are int8s, from [Quantize] at a scale of at least [SieveScale].
type Sieve struct {
	Codes []byte
	Test  Test
}

// Survivors is some items in a row, of which at least one passed a sieve. There are [SiftLanes] of them.
type Survivors struct {
	Sums         [16]int32
	Mask         uint32 // a bit for each that passed the latest test
	First, Sieve uint16
}

// SiftLanes returns the number of items in a [Survivors]: as many as have their sums in one vector.
func SiftLanes() int {
	if active == avx2 || active == neon {
		return 8
	}
	return len(Survivors{}.Sums)
}

// Sift sums the terms of each sieve and each item, over a stage that starts at 0.
// It appends to out what passes the test.
func Sift(out []Survivors, term Term, stage *Stage, sieves []Sieve) []Survivors {
	stage.check(sieves)
	out = slices.Grow(out, len(sieves)*len(stage.Words)/SiftLanes())
	for first, n := 0, tile; first < len(sieves); first += n {
		if first+n > len(sieves) || active == portable {
			n = 1
		}
		room, found := out[len(out):cap(out)], 0
		variant := int(term)<<4 | n
		layout, some := (*byte)(unsafe.Pointer(stage)), (*byte)(unsafe.Pointer(&sieves[first]))
		switch {
		case active == avx512:
			found = siftAVX512(variant, layout, some, first, &room[0].Sums[0])
		case active == avx2:
			found = siftAVX2(variant, layout, some, first, &room[0].Sums[0])
		case hasDot():
			found = siftNEONDot(variant, layout, some, first, &room[0].Sums[0])
		case active == neon:
			found = siftNEON(variant, layout, some, first, &room[0].Sums[0])
		default:
			found = siftPortable(term, stage, sieves, first, room)
		}
		out = out[:len(out)+found]
	}
	return out
}

// Resift takes what [Sift] has found, for the same items and sieves, through the next stage.
// It returns those of which any item passes, in the same memory.
func Resift(survivors []Survivors, term Term, stage *Stage, sieves []Sieve) []Survivors {
	stage.check(sieves)
	if len(survivors) == 0 {
		return survivors
	}
	layout, first := (*byte)(unsafe.Pointer(stage)), (*byte)(unsafe.Pointer(&sieves[0]))
	switch sums := &survivors[0].Sums[0]; {
	case active == avx512:
		return survivors[:resiftAVX512(int(term), layout, first, sums, len(survivors))]
	case active == avx2:
		return survivors[:resiftAVX2(int(term), layout, first, sums, len(survivors))]
	case hasDot():
		return survivors[:resiftNEONDot(int(term), layout, first, sums, len(survivors))]
	case active == neon:
		return survivors[:resiftNEON(int(term), layout, first, sums, len(survivors))]
	}
	return survivors[:resiftPortable(term, stage, sieves, survivors)]
}

func siftPortable(term Term, stage *Stage, sieves []Sieve, number int, out []Survivors) int {
	out = out[:len(stage.Words)/SiftLanes()]
	for i := range out {
		out[i] = Survivors{First: uint16(i * SiftLanes()), Sieve: uint16(number)}
	}
	return resiftPortable(term, stage, sieves, out)
}

func resiftPortable(term Term, stage *Stage, sieves []Sieve, survivors []Survivors) (found int) {
	for _, s := range survivors {
		sieve, first := &sieves[s.Sieve], int(s.First)
		block := stage.Codes[first&-Block*stage.Width:]
		for dim := stage.From; dim < stage.To; dim += 4 {
			s.add(term, (*[4 * len(s.Sums)]byte)(block[CodeIndex(first%Block, dim):]), [4]byte(sieve.Codes[dim:]))
		}
		s.test(term, sieve.Test, stage.Words[first:])
		if s.Mask != 0 {
			survivors[found] = s
			found++
		}
	}
	return found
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
