package parallel

import (
	"fmt"
	"slices"
	"testing"
)

func TestForRunsEachTaskOnce(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		runs, busy := make([]int, n), make([]int, 4) // the race detector watches both
		err := For(t.Context(), 4, n, func(worker, i int) error { runs[i]++; busy[worker]++; return nil })
		if err != nil || !slices.Equal(runs, slices.Repeat([]int{1}, n)) {
			t.Errorf("%d tasks ran %v times, with the error %v", n, runs, err)
		}
	}
}

func TestForReturnsTheFirstError(t *testing.T) {
	for range 100 {
		err := For(t.Context(), 4, 1000, func(_, i int) error {
			if i >= 500 {
				return fmt.Errorf("task %d", i)
			}
			return nil
		})
		if err == nil || err.Error() != "task 500" {
			t.Fatalf("got the error %v", err)
		}
	}
}

func TestChunksCoverEachItemOnce(t *testing.T) {
	for _, n := range []int{0, 1, 8, 9, 1000} {
		runs := make([]int, n)
		Chunks(n, 8, func(from, to int) {
			for i := from; i < to; i++ {
				runs[i]++
			}
			if from%8 != 0 || to != min(from+8, n) {
				t.Errorf("a chunk of %d items is from %d to %d", n, from, to)
			}
		})
		if !slices.Equal(runs, slices.Repeat([]int{1}, n)) {
			t.Errorf("%d items were met %v times", n, runs)
		}
	}
}
