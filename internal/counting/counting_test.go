package counting_test

import (
	"math"
	"slices"
	"testing"

	"github.com/nearby-go/nearby/internal/counting"
)

func TestOrder(t *testing.T) {
	if got, want := counting.Order([]int{7, 0, 7, 2, 0}), []int32{1, 4, 3, 0, 2}; !slices.Equal(got, want) {
		t.Errorf("the order is %v, want %v", got, want)
	}
	if got := counting.Order(nil); len(got) > 0 {
		t.Errorf("the order of no keys is %v", got)
	}
}

func TestCeilDiv(t *testing.T) {
	for _, c := range [][3]int{{0, 4, 0}, {1, 4, 1}, {4, 4, 1}, {5, 4, 2}, {math.MaxInt, 2, math.MaxInt/2 + 1}, {9, math.MaxInt, 1}} {
		if got := counting.CeilDiv(c[0], c[1]); got != c[2] {
			t.Errorf("%d items take %d runs of %d, want %d", c[0], got, c[1], c[2])
		}
	}
}
