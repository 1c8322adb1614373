package kernel

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNearBits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		n, query := random.IntN(200), make([]uint64, 1+random.IntN(5))
		columns := make([]uint64, len(query)*n+BitsPadding)
		for _, words := range [][]uint64{query, columns} {
			for i := range words {
				words[i] = random.Uint64()
			}
		}
		limit := []int{-1, 32*len(query) - 6, 32 * len(query), 1 << 30}[random.IntN(4)]
		spans, want, total := make([]Span, random.IntN(6)), []int32{-1}, 0
		for i := range spans {
			from := random.IntN(n + 1)
			to := from + random.IntN(n-from+1)
			spans[i], total = Span{int32(from), int32(to)}, total+to-from
			for item := from; item < to; item++ {
				d := 0
				for j, q := range query {
					d += bits.OnesCount64(columns[j*n+item] ^ q)
				}
				if d <= limit {
					want = append(want, int32(item))
				}
			}
		}
		eachLevel(func(l level) {
			guarded := slices.Repeat([]int32{-1}, total+2)
			got := NearBits(guarded[:1:total+1], columns, n, spans, query, limit)
			if !slices.Equal(got, want) || guarded[total+1] != -1 {
				t.Fatalf("level %d, %d words, spans %v, limit %d: got %v, want %v", l, len(query), spans, limit, got, want)
			}
		})
	}
}

func TestNearBitsChecksItsSpans(t *testing.T) {
	for _, span := range []Span{{-1, 2}, {3, 2}, {0, 5}} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("the span %v of 4 items was accepted", span)
				}
			}()
			NearBits(nil, make([]uint64, 2*4+BitsPadding), 4, []Span{span}, []uint64{0, 0}, 1)
		}()
	}
}
