package vector_test

import (
	"fmt"
	"log"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/vector"
)

func ExampleCosine() {
	embeddings := [][]float32{{1, 0, 0}, {0, 2, 0}, {3, 3, 0}}
	x, err := nearby.New(embeddings, vector.Cosine[float32]{})
	if err != nil {
		log.Fatal(err)
	}
	hits, err := x.Nearest([]float32{1, 1, 0}, 2)
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Printf("%d %.3f\n", hit.ID, hit.Distance)
	}
	// Output:
	// 2 0.000
	// 0 0.293
}

func ExampleHaversine() {
	type city struct {
		name string
		at   vector.LatLon
	}
	cities := []city{
		{"Lisbon", vector.LatLon{Lat: 38.72, Lon: -9.14}},
		{"Paris", vector.LatLon{Lat: 48.86, Lon: 2.35}},
		{"Oslo", vector.LatLon{Lat: 59.91, Lon: 10.75}},
	}
	x, err := nearby.New(cities, metric.By(func(c city) vector.LatLon { return c.at }, vector.Haversine{}))
	if err != nil {
		log.Fatal(err)
	}
	hits, err := x.Within(city{at: vector.LatLon{Lat: 51.51, Lon: -0.13}}, 500)
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Printf("%s, %.0f km\n", hit.Item.name, hit.Distance)
	}
	// Output: Paris, 343 km
}

func ExampleMahalanobis() {
	// The two dimensions rise together, so a step along the diagonal is the shorter one.
	m, err := vector.Mahalanobis[float64]([][]float64{{2, -1}, {-1, 2}})
	if err != nil {
		log.Fatal(err)
	}
	origin := []float64{0, 0}
	fmt.Printf("%.2f %.2f\n", m.Distance(origin, []float64{1, 1}), m.Distance(origin, []float64{1, -1}))
	// Output: 1.41 2.45
}
