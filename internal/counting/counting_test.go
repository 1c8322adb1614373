package counting_test

import (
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
