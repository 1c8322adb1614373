package kernel

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestNear(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		term := rapid.SampledFrom([]Term{SquaredGap, AbsoluteGap, LargestGap}).Draw(t, "term")
		shape := rapid.SampledFrom([]Shape{Points, Boxes}).Draw(t, "shape")
		// Small whole numbers are exact in float32, and often tie with the limit.
		number := rapid.Map(rapid.IntRange(-6, 6), func(i int) float32 { return float32(i) })
		query := rapid.SliceOfN(number, 1, 5).Draw(t, "query")
		groups, limit := rapid.IntRange(1, 3).Draw(t, "groups"), float32(rapid.IntRange(0, 60).Draw(t, "limit"))
		const first = 1000
		stride := Group * (int(shape)*len(query) + 1)
		rows := make([]uint32, groups*stride)
		var want []Key
		for row := range groups * Group {
			var sum float64
			for axis, q := range query {
				low := number.Draw(t, "low")
				high, at := low+float32(shape-1)*float32(row%4), row/Group*stride+axis*int(shape)*Group+row%Group
				rows[at], rows[at+int(shape-1)*Group] = math.Float32bits(low), math.Float32bits(high)
				sum = term.add(sum, float64(max(low-q, q-high, 0)), 0)
			}
			if float32(sum) <= limit {
				want = append(want, Key(math.Float32bits(float32(sum)))<<32|Key(first+row))
			}
		}
		eachLevel(func(l level) {
			keys := slices.Repeat([]Key{7}, groups*Group+2)
			n := Near(term, shape, query, rows, groups, limit, first, keys[1:len(keys)-1])
			if !slices.Equal(keys[1:n+1], want) || keys[0] != 7 || keys[len(keys)-1] != 7 {
				t.Fatalf("level %d wrote %d keys in %x, want %x", l, n, keys, want)
			}
		})
	})
}

func TestMerge(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := 8 * rapid.IntRange(1, 5).Draw(t, "size")
		rounds := rapid.SliceOfN(rapid.SliceOfN(rapid.Uint64Max(NoKey-1), 1, 40), 1, 4).Draw(t, "keys")
		want := append(slices.Concat(rounds...), slices.Repeat([]Key{NoKey}, size)...)
		slices.Sort(want)
		eachLevel(func(l level) {
			best := slices.Concat([]Key{7}, slices.Repeat([]Key{NoKey}, size), []Key{7})
			for _, keys := range rounds {
				Merge(best[1:size+1], append(slices.Clone(keys), 0, 0, 0), len(keys))
			}
			if !slices.Equal(best[1:size+1], want[:size]) || best[0] != 7 || best[size+1] != 7 {
				t.Fatalf("level %d has %x, want %x", l, best, want[:size])
			}
		})
	})
}
