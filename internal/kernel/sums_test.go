package kernel

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestCollectSums(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const guard = 0x7eed
		n := SumsStep * rapid.IntRange(0, 4).Draw(t, "steps")
		sums := rapid.SliceOfN(rapid.Int16(), n, n).Draw(t, "sums")
		extras := rapid.SliceOfN(rapid.Uint8(), n, n).Draw(t, "extras")
		weight := rapid.IntRange(0, 128).Draw(t, "weight")
		least := rapid.IntRange(1, 1<<16).Draw(t, "least")
		room := SumsStep + rapid.IntRange(0, 100).Draw(t, "room")
		var want []uint32
		for i, sum := range sums {
			if score := min(int(sum)+weight*int(extras[i]), math.MaxInt16); score >= least {
				want = append(want, uint32(score<<16|i))
			}
		}
		eachLevel(func(l level) {
			left := append(slices.Clone(sums), guard)
			hits := append(make([]uint32, room), guard)
			var got []uint32
			for found, from := 0, 0; from < n; {
				found, from = CollectSums(hits[:room], left[:n], extras, from, weight, least)
				got = append(got, hits[:found]...)
			}
			if !slices.Equal(got, want) || hits[room] != guard || !slices.Equal(left, append(make([]int16, n), guard)) {
				t.Fatalf("level %d: the hits are %x, want %x; the sums are now %v", l, got, want, left)
			}
		})
	})
}

func TestAddProducts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		postings := rapid.SliceOfN(rapid.Int32(), 0, 40).Draw(t, "postings")
		weight := rapid.Int16().Draw(t, "weight")
		var want [Sums]int16
		for _, p := range postings {
			want[uint16(p)%Sums] += int16(int64(math.Floor(float64(p>>16)*float64(weight)/(1<<ProductBits))) + 2)
		}
		eachLevel(func(l level) {
			var got [Sums]int16
			AddProducts(&got, postings, weight)
			if got != want {
				t.Fatalf("level %d: the sums differ", l)
			}
		})
	})
}
