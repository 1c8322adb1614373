package kernel

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.Float32Range(0x1p-120, 0x1p120)
		first, x := size.Draw(t, "first")*rapid.SampledFrom([]float32{1, -1}).Draw(t, "sign"), size.Draw(t, "second")
		second := Coarse(x)
		if second < x || second > 1.125*x {
			t.Fatalf("Coarse(%v) = %v", x, second)
		}
		w := NewWord(first, second)
		if loss := float64(first) - float64(w); w.Second() != second || loss < 0 || loss > math.Abs(float64(first))*0x1p-11 {
			t.Fatalf("NewWord(%v, %v) holds %v and %v", first, second, w, w.Second())
		}
	})
}
