package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/metric"
)

// A spread is a sorted sample of the distances from queries to items.
type spread []float64

// distances measures from each query to its own stretch of the shuffled items.
func distances[T any](m metric.Metric[T], items, queries []T) (s spread) {
	each := min(len(items), sampledPairs/len(queries))
	for i, q := range queries {
		for n := range each {
			s = append(s, m.Distance(q, items[(i*each+n)%len(items)]))
		}
	}
	slices.Sort(s)
	return s
}

// String gives the intrinsic dimension mean²/(2·variance) of Chávez et al. (2001).
func (s spread) String() string {
	var mean, variance float64
	for _, d := range s {
		mean += d / float64(len(s))
	}
	for _, d := range s {
		variance += (d - mean) * (d - mean) / float64(len(s))
	}
	if s[0] == s[len(s)-1] {
		return fmt.Sprintf("all %d sampled distances are %.3g", len(s), s[0])
	}
	return fmt.Sprintf("the distances have mean %v and deviation %v, so the intrinsic dimension is %v; above about 20, trees prune little",
		rounded(mean, 3), rounded(math.Sqrt(variance), 3), rounded(mean*mean/(2*variance), 3))
}

var histogramColumns = slices.Concat(report.Floats("from"), report.Ints("pairs"), report.Texts("share"))

const (
	sampledPairs = 20_000
	mostBins     = 20 // and one more where the ends fall between round numbers
	longestBar   = 40
)

// roundUp returns the least of 1, 2, 5, 10, 20 and so on that is at least x.
func roundUp(x float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(x)))
	for _, times := range []float64{1, 2, 5} {
		if math.Ceil(x/unit) <= times {
			return times * unit
		}
	}
	return 10 * unit
}

// write counts the distances in bins of a round width.
func (s spread) write(w *report.Writer) error {
	low, high := s[0], s[len(s)-1]
	least := max((high-low)/mostBins, math.Abs(low)/1e3, 1e-300)
	if !slices.ContainsFunc(s, func(d float64) bool { return d != math.Round(d) }) {
		least = max(least, 1)
	}
	width := roundUp(least)
	bin := func(d float64) float64 { return math.Floor(d/width + 1e-9) } // 0.3/0.1 is below 3
	if math.IsInf(high-low, 0) || math.IsNaN(low) {
		return errors.New("the distances are too large to count")
	}
	counts := make([]int, int(bin(high)-bin(low))+1)
	for _, d := range s {
		counts[int(bin(d)-bin(low))]++
	}
	for i, count := range counts {
		w.Float(rounded((bin(low)+float64(i))*width, 10))
		w.Int(count)
		w.Text(strings.Repeat("#", ceil.Div(longestBar*count, slices.Max(counts))))
		w.End()
	}
	return w.Flush()
}
