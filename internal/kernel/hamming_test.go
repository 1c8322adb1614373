package kernel

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNearBits(t *testing.T) {
	guard := Match{-1, -1}
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		n, query := random.IntN(200), make([]uint64, 1+random.IntN(5))
		columns := make([]uint64, len(query)*n+BitsPadding)
		for _, words := range [][]uint64{query, columns} {
			for i := range words {
				words[i] = random.Uint64()
			}
		}
		for item := 0; item < n; item += 1 + random.IntN(40) { // near ones, which a small limit keeps
			for j, q := range query {
				columns[j*n+item] = q ^ random.Uint64()&random.Uint64()&random.Uint64()
			}
		}
		mask := ^uint64(0) << max(random.IntN(60)-30, 0)
		mean := bits.OnesCount64(mask)/2 + 32*(len(query)-1)
		limit := []int{-1, 8 * len(query), mean - 6, mean, 1 << 30}[random.IntN(5)]
		spans, want, total := make([]Span, random.IntN(6)), []Match{guard}, 0
		for i := range spans {
			from := random.IntN(n + 1)
			to := from + random.IntN(n-from+1)
			spans[i], total = Span{int32(from), int32(to)}, total+to-from
			for item := from; item < to; item++ {
				d := -bits.OnesCount64((columns[item] ^ query[0]) &^ mask)
				for j, q := range query {
					d += bits.OnesCount64(columns[j*n+item] ^ q)
				}
				if d <= limit {
					want = append(want, Match{int32(item), int32(d)})
				}
			}
		}
		eachLevel(func(l level) {
			room := 1 + total + BitsPadding
			guarded := slices.Repeat([]Match{guard}, room+1)
			got := NearBits(guarded[:1:room], columns, n, spans, query, mask, limit)
			if !slices.Equal(got, want) || guarded[room] != guard {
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
			NearBits(nil, make([]uint64, 2*4+BitsPadding), 4, []Span{span}, []uint64{0, 0}, 1, 1)
		}()
	}
}
