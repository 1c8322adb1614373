//go:build !race

package index_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/vector"
)

// The race detector makes pools forget, so this file is left out under it.
func TestAWarmSearchAllocatesNothing(t *testing.T) {
	everyStructure(t, func(t *testing.T, build maker) {
		items := uniform(2000, 20)
		checkAllocations(t, must(build(items)), items[0], 1)
	})
	var (
		words  []string
		hashes []uint64
		grams  []sets.Set[string]
		places []vector.LatLon
	)
	for _, p := range uniform(5000, 2) {
		word := fmt.Sprint(int(p[0] * 1e8))
		words, hashes, grams = append(words, word), append(hashes, uint64(p[0]*(1<<40))), append(grams, sets.Of(word[:2], word[1:3], word[2:]))
		places = append(places, vector.LatLon{Lat: p[0], Lon: p[1]})
	}
	checkAllocations(t, must(nearby.New(words, strs.Levenshtein{})), "1234567", 2)
	checkAllocations(t, must(nearby.New(words, metric.By(func(s string) string { return s[1:] }, strs.Damerau{}))), "1234567", 2)
	checkAllocations(t, must(nearby.New(hashes, vector.Hamming64{})), hashes[0], 9)
	checkAllocations(t, must(nearby.New(grams, sets.Jaccard[string]{})), slices.Repeat(grams[0], 2), 0.6) // out of order
	checkAllocations(t, must(nearby.New(places, vector.Haversine{})), places[0], 5)
}

func checkAllocations[T any](t *testing.T, x *index.Index[T], q T, radius float64) {
	t.Helper()
	var r index.Result[T]
	for range 2 { // fresh, and then with a dead slot and a tail
		for _, query := range []index.Query{index.Nearest(10), index.Nearest(300), index.Within(radius)} {
			n := math.Inf(1)
			for try := 0; try < 5 && n > 0; try++ { // the count includes the rebuilds of other tests' indexes
				time.Sleep(time.Duration(try) * 100 * time.Millisecond)
				n = testing.AllocsPerRun(5, func() {
					must(x.Count(q, query))
					must(0, x.SearchInto(&r, q, query))
				})
			}
			if n > 0 {
				t.Errorf("%s: %v allocations for %d results", x.Structure(), n, len(r.Neighbors))
			}
		}
		must(0, x.Update(1, q))
	}
}
