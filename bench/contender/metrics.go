package main

import (
	"math"
	"strconv"
	"strings"

	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/vector"
)

// These are distances as a user would write them.

func euclid(a, b []float32) float64 {
	var sum float64
	for i := range a {
		d := float64(a[i]) - float64(b[i])
		sum += d * d
	}
	return math.Sqrt(sum)
}

// road runs along a meridian, and along the parallel that is nearer to a pole. The great circle is its lower bound.
func road(a, b vector.LatLon) float64 {
	if math.Abs(a.Lat) > math.Abs(b.Lat) {
		a, b = b, a
	}
	corner := vector.LatLon{Lat: b.Lat, Lon: a.Lon}
	return vector.Haversine{}.Distance(a, corner) + vector.Haversine{}.Distance(corner, b)
}

type shop struct {
	Name  string
	Place vector.LatLon
}

func parseShop(line string) shop {
	cells := strings.Split(line, "\t")
	return shop{cells[0], vector.LatLon{Lat: must(strconv.ParseFloat(cells[1], 64)), Lon: must(strconv.ParseFloat(cells[2], 64))}}
}

var shopMetric = metric.Sum(
	metric.Capped(5, metric.By(func(s shop) string { return s.Name }, strs.Levenshtein{})),
	metric.Scaled(0.4, metric.Capped(10, metric.By(func(s shop) vector.LatLon { return s.Place }, vector.Haversine{}))),
)
