package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPivotGaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		n, query := random.IntN(GapBlock+1), make([]int16, random.IntN(20))
		codes, top := make([]int16, len(query)*n+GapBlock), []int{1, 5, MaxCode}[random.IntN(3)]
		for _, some := range [][]int16{query, codes} {
			for i := range some {
				some[i] = int16(random.IntN(top + 1))
			}
		}
		limit, want := int16(top-random.IntN(top/2+2)), make([]int16, n)
		for i := range want {
			for j, q := range query {
				want[i] = max(want[i], q-codes[j*n+i], codes[j*n+i]-q)
			}
		}
		eachLevel(func(l level) {
			guarded := slices.Repeat([]int16{-1}, GapBlock+2)
			gaps := (*[GapBlock]int16)(guarded[1:])
			near := PivotGaps(gaps, query, codes, n, limit)
			for i, gap := range gaps {
				if set := near>>i&1 == 1; set != (i < n && want[i] <= limit) || set && gap != want[i] {
					t.Fatalf("level %d, limit %d: got %b and the gaps %v, want %v", l, limit, near, gaps, want)
				}
			}
			if guarded[0] != -1 || guarded[GapBlock+1] != -1 {
				t.Fatalf("level %d wrote outside the gaps", l)
			}
		})
	}
}
