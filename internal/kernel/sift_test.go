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
		step := Stretch * rapid.IntRange(1, 3).Draw(t, "stretches")
		extreme := rapid.Bool().Draw(t, "extreme") // to overflow 16 bits, if anything can
		eachLevel(func(l level) {
			random := rand.New(rand.NewPCG(seed, 0))
			draw := func(n int) []byte {
				codes := make([]byte, n)
				for i := range codes {
					codes[i] = byte(1 + random.IntN(255))
					if extreme {
						codes[i] = 1 + min(codes[i]%8, 1)*254
					}
				}
				return codes
			}
			for q := range sieves {
				sieves[q].Codes = draw((dims + Stretch - 1) &^ (Stretch - 1))
				if term == Product {
					makeSigned(sieves[q].Codes, float64(2*random.IntN(2)-1))
				}
			}
			guard := Survivors{Sums: [16]int32{0: 1, 15: 2}, Mask: 3, First: 4, Sieve: 5}
			room := slices.Repeat([]Survivors{guard}, 2+len(sieves)*items/SiftLanes())
			var survivors []Survivors
			for stage := (Stage{Codes: draw(items * dims), Width: dims}); stage.To < dims; stage.From = stage.To {
				stage.To = min(stage.From+step, dims)
				want := drawTests(random, term, &stage, items, sieves)
				if stage.From == 0 {
					survivors = Sift(room[:1:len(room)-1], term, &stage, sieves)[1:]
				} else {
					maps.DeleteFunc(want, func(p sifted, _ int32) bool { return !slices.ContainsFunc(survivors, p.isIn) })
					survivors = Resift(survivors, term, &stage, sieves)
				}
				if room[0] != guard || room[len(room)-1] != guard {
					t.Fatalf("level %d wrote outside its room", l)
				}
				if got := passedBy(t, survivors); !maps.Equal(got, want) {
					t.Fatalf("level %d passes %v after %d dimensions, want %v", l, got, stage.To, want)
				}
			}
		})
	})
}

// A sifted is a pair of a sieve and an item.
type sifted struct{ sieve, item int }

func (p sifted) isIn(s Survivors) bool {
	return int(s.Sieve) == p.sieve && int(s.First) == p.item-p.item%SiftLanes()
}

// passedBy returns the sum of each pair that has its bit.
func passedBy(t *rapid.T, survivors []Survivors) map[sifted]int32 {
	sums := map[sifted]int32{}
	for _, s := range survivors {
		if s.Mask == 0 || s.Mask>>SiftLanes() != 0 {
			t.Fatalf("a mask is %b", s.Mask)
		}
		for i, sum := range s.Sums {
			if s.Mask>>i&1 == 1 {
				sums[sifted{int(s.Sieve), int(s.First) + i}] = sum
			}
		}
	}
	return sums
}

// drawTests gives a stage its words and the sieves their tests. It returns the sum of each pair that passes.
func drawTests(random *rand.Rand, term Term, stage *Stage, items int, sieves []Sieve) map[sifted]int32 {
	stage.Words = make([]Word, items)
	for item := range items { // the last bit of such a word is worth 1
		stage.Words[item] = NewWord(float32(1<<23+1<<22+random.IntN(1<<16)), float32(1+random.IntN(3)))
	}
	passing := map[sifted]int32{}
	for q := range sieves {
		codes, test := sieves[q].Codes[:stage.To], &sieves[q].Test
		*test = Test{Scale: float32(stage.Words[random.IntN(items)])}
		if term == Product {
			*test = Test{Scale: float32(1 + random.IntN(2)), Margin: float32(random.IntN(99))}
			for _, code := range codes[stage.From:] {
				test.Offset -= 128 * int32(int8(code))
			}
		}
		sums, scores := make([]int32, items), make([]float32, items)
		for item := range scores {
			sums[item], scores[item] = score(term, codes, test, stage.Codes[item&-Block*stage.Width:], item%Block, stage.Words[item])
		}
		// Mostly few items pass, and sometimes none.
		test.Limit = slices.Sorted(slices.Values(scores))[random.IntN(items)>>random.IntN(9)] - float32(random.IntN(2))
		for item, score := range scores {
			if score <= test.Limit {
				passing[sifted{q, item}] = sums[item]
			}
		}
	}
	return passing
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
