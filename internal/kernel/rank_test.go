package kernel

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestCross(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := rapid.SampledFrom([]Shape{Points, Boxes}).Draw(t, "shape")
		dim, groups := rapid.IntRange(1, 4).Draw(t, "dim"), rapid.IntRange(1, 3).Draw(t, "groups")
		number := rapid.Map(rapid.IntRange(-99, 99), func(i int) uint32 { return math.Float32bits(float32(i)) })
		stride := Group * (int(shape)*dim + 1)
		queries, rows := rapid.SliceOfN(number, dim*Group, dim*Group).Draw(t, "queries"), make([]uint32, groups*stride)
		var limits Lanes
		for lane := range limits {
			limits[lane] = int32(math.Float32bits(float32(rapid.IntRange(0, 20*dim*dim*dim).Draw(t, "limit"))))
		}
		const first = 160
		var want []Lanes
		for row := range groups * Group {
			var sums [Group]float32 // of whole numbers, and so exact
			for axis := range dim {
				low, at := math.Float32frombits(number.Draw(t, "low")), row/Group*stride+axis*int(shape)*Group+row%Group
				high := low + float32(shape-1)*float32(row%7)
				rows[at], rows[at+int(shape-1)*Group] = math.Float32bits(low), math.Float32bits(high)
				for lane := range sums {
					q := math.Float32frombits(queries[axis*Group+lane])
					gap := max(low-q, q-high, 0)
					sums[lane] += gap * gap
				}
			}
			keys, near := Lanes{}, false
			for lane, sum := range sums {
				keys[lane] = int32(math.Float32bits(sum))/Tags*Tags + int32(first+row)
				near = near || keys[lane] < limits[lane]
			}
			if near {
				want = append(want, keys)
			}
		}
		eachLevel(func(l level) {
			keys := make([]Lanes, groups*Group+1)
			n := Cross(shape, dim, queries, rows, groups, &limits, first, keys)
			if !slices.Equal(keys[:n], want) || keys[groups*Group] != (Lanes{}) {
				t.Fatalf("level %d: got %x, want %x", l, keys, want)
			}
		})
	})
}

func TestRank(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, n := 8*rapid.IntRange(1, 3).Draw(t, "eights"), rapid.IntRange(0, 20).Draw(t, "keys")
		// One array holds the list, a guard, the keys and another guard.
		before, want := make([]Lanes, size+n+2), make([]Lanes, size)
		for lane := range Group {
			column := rapid.SliceOfN(rapid.Int32Range(1, 50), size+n, size+n).Draw(t, "column")
			slices.Sort(column[:size])
			for i, key := range column {
				before[i+min(i/size, 1)][lane] = key
			}
			for i, key := range slices.Sorted(slices.Values(column))[:size] {
				want[i][lane] = key
			}
		}
		eachLevel(func(l level) {
			all := slices.Clone(before)
			Rank(all[:size], all[size+1:][:n])
			if !slices.Equal(all[:size], want) || all[size] != (Lanes{}) || all[size+n+1] != (Lanes{}) {
				t.Fatalf("level %d: got %v, want %v", l, all, want)
			}
		})
	})
}
