package engine

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Hits come one by one and in bulk, in order and not, and with many ties.
func TestResultsKeepTheLeast(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var r results
		var all []Hit
		k := rapid.SampledFrom([]int{1, 10, 20, few, few + 1, 2 * few, math.MaxInt}).Draw(t, "k")
		r.reset(&Goal{K: k, Radius: math.Inf(1)})
		for range rapid.IntRange(1, 6).Draw(t, "runs") {
			n, low := rapid.SampledFrom([]int{1, 5, 30, 2 * few, 130}).Draw(t, "n"), rapid.Float64Range(0, 9).Draw(t, "low")
			run := make([]Hit, n)
			for i := range run {
				id := (len(all) + i) * 389 % 1009
				run[i] = Hit{Distance: math.Floor(low) + float64(id%23)/2, ID: id}
			}
			if rapid.Bool().Draw(t, "ordered") {
				slices.SortFunc(run, Hit.compare)
			}
			if all = append(all, run...); rapid.Bool().Draw(t, "bulk") {
				r.hits = append(r.hits, run...)
				r.absorb(len(r.hits) - n)
				continue
			}
			for _, h := range run {
				r.add(h)
			}
		}
		slices.SortFunc(all, Hit.compare)
		if len(all) >= k && r.radius != all[k-1].Distance {
			t.Fatalf("the radius is %v, want %v", r.radius, all[k-1].Distance)
		}
		if got, want := r.sorted(), all[:min(k, len(all))]; !slices.Equal(got, want) {
			t.Fatalf("the hits are %v, want %v", got, want)
		}
	})
}
