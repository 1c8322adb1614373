package nearby_test

import (
	"fmt"
	"log"
	"math"
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/vector"
)

// window is how far a point of one series may shift to meet one of another.
const window = 5

// A series has an envelope: its least and greatest values within the window of each point.
type series struct{ Values, Low, High []float64 }

func newSeries(values []float64) series {
	s := series{Values: values}
	for i := range values {
		near := values[max(i-window, 0):min(i+window+1, len(values))]
		s.Low = append(s.Low, slices.Min(near))
		s.High = append(s.High, slices.Max(near))
	}
	return s
}

// warping is dynamic time warping, between series of one length.
func warping(a, b series) float64 {
	n := len(a.Values)
	above, row := slices.Repeat([]float64{math.Inf(1)}, n+1), slices.Repeat([]float64{math.Inf(1)}, n+1)
	above[0] = 0
	for i, x := range a.Values {
		from := max(i-window, 0)
		row[from] = math.Inf(1)
		for j := from; j < min(i+window+1, n); j++ {
			row[j+1] = math.Abs(x-b.Values[j]) + min(row[j], above[j], above[j+1])
		}
		above, row = row, above
	}
	return above[n]
}

// keogh is LB_Keogh: each point of b costs at least its distance from a's envelope.
func keogh(a, b series) (sum float64) {
	for i, x := range b.Values {
		sum += max(x-a.High[i], a.Low[i]-x, 0)
	}
	return sum
}

func Example_dynamicTimeWarping() {
	wave := func(period, shift float64) series {
		values := make([]float64, 64)
		for i := range values {
			values[i] = math.Sin((float64(i) + shift) / period)
		}
		return newSeries(values)
	}
	var waves []series
	for i := range 100 {
		waves = append(waves, wave(4+float64(i)/2, 0))
	}

	x, err := nearby.New(waves, metric.Bounded(metric.NonMetric(warping), metric.NonMetric(keogh)))
	if err != nil {
		log.Fatal(err)
	}
	var r index.Result[series]
	if err := x.SearchInto(&r, wave(9, 2), index.Nearest(1)); err != nil {
		log.Fatal(err)
	}
	fmt.Println("wave", r.Neighbors[0].ID, "after", r.Calls, "warpings")
	// Output: wave 10 after 3 warpings
}

// A cloud is a few points of equal weight.
type cloud [][2]float64

// earthMover is the least mean distance that moves the points of a onto those of b.
func earthMover(a, b cloud) float64 {
	least := make([]float64, 1<<len(b)) // to fill a subset of b with the first points of a
	for filled := 1; filled < len(least); filled++ {
		from := a[bits.OnesCount(uint(filled))-1]
		least[filled] = math.Inf(1)
		for i, to := range b {
			if filled>>i&1 != 0 {
				least[filled] = min(least[filled], least[filled^1<<i]+math.Hypot(from[0]-to[0], from[1]-to[1]))
			}
		}
	}
	return least[len(least)-1] / float64(len(b))
}

func centroid(c cloud) []float64 {
	mean := make([]float64, 2)
	for _, p := range c {
		mean[0] += p[0] / float64(len(c))
		mean[1] += p[1] / float64(len(c))
	}
	return mean
}

func Example_earthMoversDistance() {
	clouds := []cloud{{{0, 0}, {4, 0}}, {{2, 2}, {2, -2}}, {{9, 9}, {9, 8}}}

	x, err := nearby.New(clouds, metric.Bounded(metric.Func(earthMover), metric.By(centroid, vector.L2[float64]{})))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Nearest(cloud{{2, -1}, {2, 1}}, 1))
	// Output: [{1 [[2 2] [2 -2]] 1}] <nil>
}

func Example_weightedFields() {
	type shop struct {
		Name, Phone string
		Place       vector.LatLon
	}
	shops := []shop{
		{"Corner Bakery", "555 0100", vector.LatLon{Lat: 48.85, Lon: 2.35}},
		{"Corner Bakery", "555 0199", vector.LatLon{Lat: 45.76, Lon: 4.84}},
		{"Harbour Books", "", vector.LatLon{Lat: 45.76, Lon: 4.84}},
	}

	name := metric.By(func(s shop) string { return s.Name }, strs.Levenshtein{})
	place := metric.By(func(s shop) vector.LatLon { return s.Place }, vector.Haversine{})
	phone := func(s shop) (string, bool) { return s.Phone, s.Phone != "" }
	x, err := nearby.New(shops, metric.Sum(
		metric.Capped(5, name),
		metric.Scaled(0.4, metric.Capped(10, place)),
		metric.Optional(1, phone, metric.Capped(3, strs.Levenshtein{})),
	))
	if err != nil {
		log.Fatal(err)
	}
	hits, err := x.Nearest(shop{"Corner Bakrey", "", vector.LatLon{Lat: 45.76, Lon: 4.84}}, 3)
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Println(hit.ID, hit.Distance)
	}
	// Output:
	// 1 3
	// 2 6
	// 0 7
}
