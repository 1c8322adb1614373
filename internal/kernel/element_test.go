package kernel

import (
	"math"
	"testing"

	"github.com/x448/float16"
	"pgregory.net/rapid"
)

func TestWiden(t *testing.T) {
	t.Run("float32", rapid.MakeCheck(widenProperty(rapid.Float32())))
	t.Run("float64", rapid.MakeCheck(widenProperty(rapid.Float64())))
	t.Run("uint8", rapid.MakeCheck(widenProperty(rapid.Uint8())))
	t.Run("int8", rapid.MakeCheck(widenProperty(rapid.Int8())))
}

func widenProperty[F Element](element *rapid.Generator[F]) func(*rapid.T) {
	return func(t *rapid.T) {
		v := rapid.SliceOfN(element, 0, 70).Draw(t, "v")
		eachLevel(func(l level) {
			got := make([]float64, len(v)+1)
			Widen(got, v)
			for i, x := range append(v, 0) {
				if got[i] != float64(x) {
					t.Fatalf("level %d gives %v for %v", l, got[i], x)
				}
			}
		})
	}
}

func TestWidenEveryHalf(t *testing.T) {
	halves := make([]float16.Float16, 1<<16)
	for bits := range halves {
		halves[bits] = float16.Frombits(uint16(bits))
	}
	eachLevel(func(l level) {
		got := make([]float64, len(halves))
		Widen(got, halves)
		for bits, half := range halves {
			if want := float64(half.Float32()); got[bits] != want && !(half.IsNaN() && math.IsNaN(got[bits])) {
				t.Fatalf("level %d gives %v for %#x, want %v", l, got[bits], bits, want)
			}
		}
	})
}
