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
		const guard = 0x5a5a5a5a
		n := rapid.IntRange(1, 2*Tile+1).Draw(t, "sieves")
		blank := make([]Sieve, n+1)
		for q := range blank {
			s := &blank[q]
			s.Codes, s.Scale, s.Margin = draw(dims), float32(random.IntN(4)), float32(random.IntN(99))
			copy(s.Masks[:], slices.Repeat([]uint64{guard}, Blocks))
			copy(s.Sums[:], slices.Repeat([]int32{guard}, len(s.Sums)))
			for i := 0; term == Product && i < dims; i++ {
				s.Codes[i] -= 128
				s.Offset -= 128 * int32(int8(s.Codes[i]))
			}
		}
		want := slices.Clone(blank)
		for q := range n {
			s, scores := &want[q], make([]float32, len(base))
			for i := range scores {
				s.Sums[i], scores[i] = score(term, s, codes[i/Block*stride:], i%Block, base[i], scale[i])
			}
			blank[q].Limit = scores[random.IntN(len(scores))]
			clear(s.Masks[:blocks])
			for i, score := range scores {
				if score <= blank[q].Limit {
					s.Masks[i/Block] |= 1 << (i % Block)
				}
			}
		}
		eachLevel(func(l level) {
			got := slices.Clone(blank)
			Sift(term, codes, stride, dims, base, scale, got[:n])
			for q := range got {
				if got[q].Masks != want[q].Masks || got[q].Sums != want[q].Sums {
					t.Fatalf("sieve %d at level %d has\n%x %v, want\n%x %v", q, l, got[q].Masks, got[q].Sums, want[q].Masks, want[q].Sums)
				}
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
