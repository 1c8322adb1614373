package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func editDistance(a, b []Symbol) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i, x := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j, y := range b {
			if x != y {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// Package strs tests that the bound with swaps keeps every text that it should.
func TestAligner(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	word := func(n int) []Symbol {
		w := make([]Symbol, n)
		for i := range w {
			w[i] = []Symbol{{0, 8}, {8, 56}, {0, 56}, {24, 32}}[random.IntN(4)]
		}
		return w
	}
	for range 200 {
		const blocks = 3
		query, n := word(random.IntN(14)), 1+random.IntN(12)
		from := random.Int32N(blocks * TextBlock)
		span := Span{from, from + 1 + random.Int32N(blocks*TextBlock-from)}
		last, growth := len(query)-n, random.IntN(7)
		band := Band{Low: min(last, 0) - growth/2, High: max(last, 0) + growth/2, Last: last, Growth: growth}
		planes, columns := make([]uint64, n*blocks*BlockWords), make([]int64, n)
		var want []int32
		for text := range int32(blocks * TextBlock) {
			w := word(n)
			for j, s := range w {
				columns[j] = int64(j * blocks * BlockWords)
				at := planes[columns[j]+int64(text/TextBlock*BlockWords+text%TextBlock/64):]
				at[s[0]] |= 1 << (text % 64)
				at[s[1]] |= 1 << (text % 64)
			}
			if span.From <= text && text < span.To && editDistance(query, w) <= max(last, -last)+growth {
				want = append(want, text)
			}
		}
		for _, band.Swaps = range []bool{false, true} {
			eachLevel(func(l level) {
				const guard = 0x5a5a5a5a
				size := (band.High-band.Low+2)*diagonalWords + 64*PlaneWords
				guarded := slices.Repeat([]uint64{guard}, size+2)
				a := Aligner{state: guarded[1 : size+1]}
				var got []int32
				for rest := span; rest.From < rest.To; {
					got, rest = a.Next(got, planes, columns, rest, query, band)
				}
				if band.Swaps && l == portable {
					want = slices.Compact(slices.Sorted(slices.Values(append(want, got...))))
				}
				if !slices.Equal(got, want) || guarded[0] != guard || guarded[size+1] != guard {
					t.Fatalf("level %d, %+v, span %v: got %v, want %v", l, band, span, got, want)
				}
			})
		}
	}
}
