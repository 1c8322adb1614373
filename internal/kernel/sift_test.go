package kernel

import (
	"maps"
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
		items, dims := Block*rapid.IntRange(1, 4).Draw(t, "blocks"), 4*rapid.IntRange(1, 10).Draw(t, "rows")
		if term != Product {
			dims = (dims + 4) &^ 7
		}
		sieves, seed := make([]Sieve, rapid.IntRange(1, 2*tile+1).Draw(t, "sieves")), rapid.Uint64().Draw(t, "seed")
		stages := [2]Stage{{Dims: min(Stretch*rapid.IntRange(1, 3).Draw(t, "predicted"), dims)}, {Dims: dims}}
		extreme := rapid.Bool().Draw(t, "extreme") // to overflow 16 bits, if anything can
		eachLevel(func(l level) {
			random := rand.New(rand.NewPCG(seed, 0))
			draw := func(n int) []byte {
				codes := make([]byte, n)
				for i := range codes {
					if codes[i] = byte(1 + random.IntN(255)); extreme {
						codes[i] = 1 + min(codes[i]%8, 1)*254
					}
				}
				return codes
			}
			codes := draw(items * dims)
			for i := range stages {
				stages[i].Words = make([]Word, items)
				for item := range items { // the last bit of such a word is worth 1
					stages[i].Words[item] = NewWord(float32(1<<23+1<<22+random.IntN(1<<16)), float32(1+random.IntN(3)))
				}
			}
			// An item that passes only the last test may or may not come through with a neighbour.
			must, may, failures := map[[2]int]bool{}, map[[2]int]int32{}, 0
			for q := range sieves {
				s := &sieves[q]
				if s.Codes = draw((dims + Stretch - 1) &^ (Stretch - 1)); term == Product {
					makeSigned(s.Codes, float64(2*random.IntN(2)-1))
				}
				rejected, read := make([]bool, items), 0
				for i, stage := range stages {
					test := &s.Tests[i]
					*test = Test{Scale: float32(1 + random.IntN(2)), Margin: float32(random.IntN(99))}
					if term != Product {
						test.Scale = float32(stage.Words[random.IntN(items)])
					}
					for ; term == Product && read < stage.Dims; read++ {
						test.Offset -= 128 * int32(int8(s.Codes[read]))
					}
					sums, scores := make([]int32, items), make([]float32, items)
					for item := range scores {
						sums[item], scores[item] = score(term, s.Codes[:stage.Dims], test, codes[item&-Block*dims:], item%Block, stage.Words[item])
					}
					// Mostly few items pass, and sometimes none.
					test.Limit = slices.Sorted(slices.Values(scores))[random.IntN(items)>>random.IntN(9)] - float32(random.IntN(2))
					for item, score := range scores {
						switch pair := [2]int{q, item}; {
						case score > test.Limit:
							rejected[item] = true
						case stage.Dims < dims:
							failures++
						case !rejected[item]:
							must[pair] = true
							fallthrough
						default:
							may[pair] = sums[item]
						}
					}
					if stage.Dims == dims {
						break
					}
				}
			}

			guard := Survivors{Sums: [16]int32{0: 1, 15: 2}, Mask: 3, First: 4, Sieve: 5}
			room := slices.Repeat([]Survivors{guard}, 2+len(sieves)*items/8)
			out, failed := Sift(room[:1:len(room)-1], term, codes, &stages, sieves)
			if room[0] != guard || room[len(room)-1] != guard {
				t.Fatalf("level %d wrote outside its room", l)
			}
			if failed < failures || failed > min(failures*tile*Block, len(sieves)*items) {
				t.Fatalf("level %d counts %d failures where %d pairs pass the first test", l, failed, failures)
			}
			for _, s := range out[1:] {
				for i, sum := range s.Sums {
					if pair := [2]int{int(s.Sieve), int(s.First) + i}; s.Mask>>i&1 == 1 {
						if want, ok := may[pair]; !ok || sum != want {
							t.Fatalf("level %d passes the sieve and item %v with the sum %d; want %v, %d", l, pair, sum, ok, want)
						}
						delete(may, pair)
						delete(must, pair)
					}
				}
			}
			if len(must) > 0 {
				t.Fatalf("level %d loses the sieves and items %v", l, slices.Collect(maps.Keys(must)))
			}
		})
	})
}

// makeSigned turns some bytes into the codes of a sieve for a Product, as fine as the level allows.
func makeSigned(codes []byte, sign float64) {
	point, centre := make([]float64, len(codes)), make([]float64, len(codes))
	for i, code := range codes {
		point[i] = sign * (float64(code) - 128.5)
	}
	Quantize(codes, make([]Total, len(codes)/Stretch), point, centre, 1/SieveScale(point, centre))
}

func score(term Term, query []byte, t *Test, block []byte, item int, word Word) (int32, float32) {
	var product, total, largest float64
	for dim, q := range query {
		x := float64(block[CodeIndex(item, dim)])
		product += (x - 128) * float64(int8(q))
		total, largest = total+math.Abs(x-float64(q)), max(largest, math.Abs(x-float64(q)))
	}
	switch gap := max(float32(word)-t.Scale, t.Scale-float32(word)); term {
	case Product:
		return int32(product), float32(word) - word.Second()*(t.Scale*float32(product)+t.Margin)
	case AbsoluteGap:
		return int32(total), float32(total) + gap - word.Second()
	default:
		return int32(largest), max(float32(largest), gap) - word.Second()
	}
}
