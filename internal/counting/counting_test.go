package counting

import (
	"slices"
	"testing"
)

func TestOrder(t *testing.T) {
	if got, want := Order([]int{7, 0, 7, 2, 0}), []int32{1, 4, 3, 0, 2}; !slices.Equal(got, want) {
		t.Errorf("the order is %v, want %v", got, want)
	}
	if got := Order[int](nil); len(got) > 0 {
		t.Errorf("the order of no keys is %v", got)
	}
}

func TestStartsAndEnds(t *testing.T) {
	starts, ends := []int{2, 0, 3}, []int{2, 0, 3}
	if end := Starts(starts, 10); end != 15 || !slices.Equal(starts, []int{10, 12, 12}) {
		t.Errorf("the starts are %v, up to %d", starts, end)
	}
	if end := Ends(ends, 10); end != 15 || !slices.Equal(ends, []int{12, 12, 15}) {
		t.Errorf("the ends are %v, up to %d", ends, end)
	}
}
