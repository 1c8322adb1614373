package kernel

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func drawRounded(t *rapid.T, dims int) Rounded {
	weight := rapid.OneOf(rapid.Int32Range(-MaxWeight, MaxWeight), rapid.SampledFrom([]int32{-MaxWeight, MaxWeight}))
	r := Rounded{Step: 0.25}
	for _, w := range rapid.SliceOfN(weight, dims, dims).Draw(t, "weights") {
		r.Weights = append(r.Weights, byte(w))
		r.Sum += w
	}
	return r
}

func TestRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dims, n := 8*rapid.IntRange(1, 3).Draw(t, "dims"), Block*rapid.IntRange(1, 2).Draw(t, "blocks")
		codes := rapid.SliceOfN(rapid.SampledFrom([]int{-128, -77, 0, 1, 127}), n+dims, n+dims).Draw(t, "codes")
		centres := make([]uint32, n/Block*CentresSize(dims))
		for centre := range n {
			block := centres[centre/Block*CentresSize(dims):]
			for dim, code := range codes[centre:][:dims] {
				block[CodeIndex(centre%Block, dim)/4] |= uint32(code+128) << (dim % 4 * 8)
			}
			block[dims/4*Block+centre%Block] = math.Float32bits(float32(centre))
			block[(dims/4+1)*Block+centre%Block] = math.Float32bits(float32(1 + centre%3))
		}
		var points []Rounded
		var want []float32
		for range rapid.IntRange(1, 2*tile+1).Draw(t, "points") {
			point := drawRounded(t, dims)
			points = append(points, point)
			for centre := range n {
				product := 0
				for dim, w := range point.Weights {
					product += int(int8(w)) * codes[centre+dim]
				}
				want = append(want, float32(centre)-2*point.Step*float32(product*(1+centre%3)))
			}
		}
		want = append(want, 7)
		eachLevel(func(l level) {
			got := slices.Repeat([]float32{7}, len(want))
			Rate(got, centres, points)
			if !slices.Equal(got, want) {
				t.Fatalf("level %d gives %v, want %v", l, got, want)
			}
		})
	})
}

func TestLowest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := Block * rapid.IntRange(1, 3).Draw(t, "blocks")
		numbers := rapid.SliceOfN(whole, n, n).Draw(t, "numbers")
		spoilt := slices.Clone(numbers)
		for _, i := range rapid.SliceOf(rapid.IntRange(0, n-1)).Draw(t, "NaNs") {
			spoilt[i] = float32(math.NaN())
		}
		eachLevel(func(l level) {
			if got, want := Lowest(numbers), slices.Index(numbers, slices.Min(numbers)); got != want {
				t.Fatalf("level %d gives %d, want %d", l, got, want)
			}
			if got := Lowest(spoilt); got < 0 || got >= n {
				t.Fatalf("among NaNs, level %d gives %d", l, got)
			}
		})
	})
}
