package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The factors are small whole numbers, so that fusing changes no score.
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
		codes, base, scale := draw(blocks*stride), make([]float32, blocks*Block), make([]float32, blocks*Block)
		for i := range base {
			base[i], scale[i] = float32(random.IntN(50)), float32(random.IntN(4))
		}
		sieves := make([]*Sieve, rapid.IntRange(1, 2*Tile+1).Draw(t, "sieves"))
		want := make([]Sifted, len(sieves))
		for q := range sieves {
			s := &Sieve{Codes: draw(dims), Scale: float32(random.IntN(4)), Margin: float32(random.IntN(99))}
			for i := 0; term == Product && i < dims; i++ {
				s.Codes[i] -= 128
				s.Offset -= 128 * int32(int8(s.Codes[i]))
			}
			sums, scores := make([]int32, len(base)), make([]float32, len(base))
			for i := range scores {
				sums[i], scores[i] = score(term, s, codes[i/Block*stride:], i%Block, base[i], scale[i])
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
			guard := Sifted{Blocks: 5, Masks: [Blocks]uint64{1, 2, 3, 4}, Sums: [Blocks][Block]int32{Blocks - 1: {Block - 1: 6}}}
			got, out := make([]Sifted, len(sieves)), slices.Repeat([]Sifted{guard}, Tile+2)
			Sift(term, codes, stride, dims, base, scale, sieves, (*[Tile]Sifted)(out[1:]), func(q int, passed *Sifted) {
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

func score(term Term, s *Sieve, block []byte, item int, base, scale float32) (int32, float32) {
	var product, total, largest float64
	for dim, q := range s.Codes {
		x := float64(block[CodeIndex(item, dim)])
		product += (x - 128) * float64(int8(q))
		total, largest = total+math.Abs(x-float64(q)), max(largest, math.Abs(x-float64(q)))
	}
	switch gap := max(scale-s.Scale, s.Scale-scale); term {
	case Product:
		return int32(product), base - scale*(s.Scale*float32(product)+s.Margin)
	case AbsoluteGap:
		return int32(total), base + float32(total) + gap
	default:
		return int32(largest), base + max(float32(largest), gap)
	}
}
