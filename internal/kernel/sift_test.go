package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The scores are whole numbers below 2²⁴, so that fusing changes none.
func TestSift(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		term := rapid.SampledFrom([]Term{Product, AbsoluteGap, LargestGap}).Draw(t, "term")
		blocks, dims := rapid.IntRange(1, Blocks).Draw(t, "blocks"), 4*rapid.IntRange(1, 10).Draw(t, "rows")
		stride := (dims + 4*rapid.IntRange(0, 2).Draw(t, "unread")) * Block
		extreme := rapid.Bool().Draw(t, "extreme")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		draw := func(n int) []byte {
			codes := make([]byte, n)
			for i := range codes {
				if codes[i] = byte(1 + random.IntN(255)); extreme {
					codes[i] = 1 + codes[i]%2*254
				}
			}
			return codes
		}
		codes, words := draw(blocks*stride), make([]Word, blocks*Block)
		for i := range words { // the last bit of such a word is worth 1
			words[i] = NewWord(float32(1<<23+1<<22+random.IntN(1<<16)), float32(1+random.IntN(3)))
		}
		reach := rapid.SampledFrom([]int{64, 127}).Draw(t, "range")
		sieves := make([]*Sieve, rapid.IntRange(1, 2*Tile+1).Draw(t, "sieves"))
		want := make([]Sifted, len(sieves))
		for q := range sieves {
			s := &Sieve{Codes: draw(dims), Scale: float32(1 + random.IntN(2)), Margin: float32(random.IntN(99))}
			if term != Product {
				s.Scale = float32(words[random.IntN(len(words))])
			}
			for i := 0; term == Product && i < dims; i++ {
				s.Codes[i] = byte((int(s.Codes[i]) - 128) * reach / 127)
				s.Offset -= 128 * int32(int8(s.Codes[i]))
			}
			sums, scores := make([]int32, len(words)), make([]float32, len(words))
			for i := range scores {
				sums[i], scores[i] = score(term, s, codes[i/Block*stride:], i%Block, words[i])
			}
			// Mostly few items pass, and sometimes none.
			s.Limit = slices.Sorted(slices.Values(scores))[random.IntN(len(scores))>>random.IntN(9)] - float32(random.IntN(2))
			for i, score := range scores {
				if sieves[q] = s; score <= s.Limit {
					want[q].Masks[i/Block] |= 1 << (i % Block)
					want[q].Blocks |= 1 << (i / Block)
					want[q].Sums[i/Block][i%Block] = sums[i]
				}
			}
		}
		eachLevel(func(l level) {
			if term == Product && float64(reach) > SieveRange() {
				return
			}
			guard := Sifted{Blocks: 5, Masks: [Blocks]uint64{1, 2, 3, 4}, Sums: [Blocks][Block]int32{Blocks - 1: {Block - 1: 6}}}
			got, out := make([]Sifted, len(sieves)), slices.Repeat([]Sifted{guard}, Tile+2)
			Sift(term, codes, stride, dims, words, sieves, (*[Tile]Sifted)(out[1:]), func(q int, passed *Sifted) {
				got[q].Blocks = passed.Blocks
				for b, sums := range passed.Sums {
					got[q].Masks[b] = passed.Masks[b] * (passed.Blocks >> b & 1)
					for i, sum := range sums {
						got[q].Sums[b][i] = sum * int32(got[q].Masks[b]>>i&1)
					}
				}
			})
			if !slices.Equal(got, want) || out[0] != guard || out[Tile+1] != guard {
				t.Fatalf("level %d gives\n%x, want\n%x, and the guards untouched", l, got, want)
			}
		})
	})
}

func score(term Term, s *Sieve, block []byte, item int, word Word) (int32, float32) {
	var product, total, largest float64
	for dim, q := range s.Codes {
		x := float64(block[CodeIndex(item, dim)])
		product += (x - 128) * float64(int8(q))
		total, largest = total+math.Abs(x-float64(q)), max(largest, math.Abs(x-float64(q)))
	}
	switch gap := max(float32(word)-s.Scale, s.Scale-float32(word)); term {
	case Product:
		return int32(product), float32(word) - word.Second()*(s.Scale*float32(product)+s.Margin)
	case AbsoluteGap:
		return int32(total), float32(total) + gap - word.Second()
	default:
		return int32(largest), max(float32(largest), gap) - word.Second()
	}
}

func TestWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.Float32Range(0x1p-120, 0x1p120)
		first, x := size.Draw(t, "first")*rapid.SampledFrom([]float32{1, -1}).Draw(t, "sign"), size.Draw(t, "second")
		second := Coarse(x)
		if second < x || second > 1.125*x {
			t.Fatalf("Coarse(%v) = %v", x, second)
		}
		w := NewWord(first, second)
		if loss := float64(first) - float64(w); w.Second() != second || loss < 0 || loss > math.Abs(float64(first))*0x1p-11 {
			t.Fatalf("NewWord(%v, %v) holds %v and %v", first, second, w, w.Second())
		}
	})
}
