package ceil

import (
	"math"
	"testing"
)

func TestDiv(t *testing.T) {
	for _, c := range [][3]int{{0, 4, 0}, {1, 4, 1}, {4, 4, 1}, {5, 4, 2}, {math.MaxInt, 2, math.MaxInt/2 + 1}, {9, math.MaxInt, 1}} {
		if got := Div(c[0], c[1]); got != c[2] {
			t.Errorf("%d items take %d runs of %d, want %d", c[0], got, c[1], c[2])
		}
	}
}
