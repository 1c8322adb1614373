package kernel

import (
	"math/rand/v2"
	"testing"
)

func TestAddBitmaps(t *testing.T) {
	const guard = 0xfeed
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct{ words, planes, bitmaps int }{{0, 4, 3}, {8, 4, 0}, {8, 4, 40}, {24, 6, 63}, {520, 5, 17}} {
		bitmaps, want := make([][]uint64, c.bitmaps), make([]int, 64*c.words)
		for b := range bitmaps {
			for i := range c.words {
				word := random.Uint64() | random.Uint64()
				bitmaps[b] = append(bitmaps[b], word)
				for bit := range 64 {
					want[64*i+bit] += int(word >> bit & 1)
				}
			}
		}
		eachLevel(func(l level) {
			n := c.planes * c.words
			guarded := make([]uint64, n+2)
			guarded[0], guarded[n+1] = guard, guard
			AddBitmaps(guarded[1:n+1], c.words, bitmaps)
			if guarded[0] != guard || guarded[n+1] != guard {
				t.Fatalf("level %d, %+v: wrote outside the counters", l, c)
			}
			for i, count := range want {
				for p := range c.planes {
					if int(guarded[1+p*c.words+i/64]>>(i%64)&1) != count>>p&1 {
						t.Fatalf("level %d, %+v: bit %d of counter %d is not that of %d", l, c, p, i, count)
					}
				}
			}
		})
	}
}
