package kernel

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func drawPoints(t *rapid.T) (a, b []float64) {
	n := Stretch * rapid.IntRange(1, 5).Draw(t, "stretches")
	points := rapid.SliceOfN(rapid.Float64Range(-1e6, 1e6), n, n)
	return points.Draw(t, "a"), points.Draw(t, "b")
}

func TestMix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src, factors := drawPoints(t)
		want := 0.0
		for i, x := range src {
			want += 4 * (x * factors[i]) * (x * factors[i])
		}
		var twin []float64
		eachLevel(func(l level) {
			dst := slices.Repeat([]float64{7}, len(src)+1)
			Mix(dst, src, factors)
			if l == portable {
				twin = dst
			}
			square := Fold(Product, dst[:len(src)], dst)
			if !slices.Equal(dst, twin) || dst[len(src)] != 7 || math.Abs(square-want) > 1e-12*want+1e-300 {
				t.Fatalf("level %d gives %v, and the twin %v; the square is %v, want %v", l, dst, twin, square, want)
			}
		})
	})
}

func TestTakeSigns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		point, centre := drawPoints(t)
		want := make([]byte, len(point)/8+1)
		var product, twin float64
		for i, c := range centre {
			product += c * math.Copysign(1, point[i]-c)
			if !math.Signbit(point[i] - c) {
				want[i/8] |= 1 << (i % 8)
			}
		}
		eachLevel(func(l level) {
			signs := make([]byte, len(want))
			got := TakeSigns(signs[:len(signs)-1], point, centre)
			if l == portable {
				twin = got
			}
			if !slices.Equal(signs, want) || got != twin || math.Abs(got-product) > 1e-6 {
				t.Fatalf("level %d gives %x and %v; want %x, and the twin's %v near %v", l, signs, got, want, twin, product)
			}
		})
	})
}
