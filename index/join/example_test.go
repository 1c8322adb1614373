package join_test

import (
	"context"
	"fmt"
	"log"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/index/medoids"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/vector"
)

func must[V any](v V, err error) V {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func check(err error) { must(0, err) }

type place struct {
	name     string
	lat, lon float64
}

// The questions around nearest-neighbour search, asked about Paris.
func Example_hotelsAndMuseums() {
	museumList := []place{
		{"Louvre", 48.8606, 2.3376}, {"Orsay", 48.8600, 2.3266}, {"Pompidou", 48.8607, 2.3522},
		{"Rodin", 48.8553, 2.3158}, {"Picasso", 48.8599, 2.3623}, {"Marmottan", 48.8593, 2.2673},
	}
	hotelList := []place{{"Marais", 48.8575, 2.3580}, {"Tuileries", 48.8650, 2.3280}, {"Passy", 48.8570, 2.2800}}
	km := metric.By(func(p place) vector.LatLon { return vector.LatLon{Lat: p.lat, Lon: p.lon} }, vector.Haversine{})
	museums, hotels := must(nearby.New(museumList, km)), must(nearby.New(hotelList, km))
	ctx, mine := context.Background(), 0
	list := func(hits []index.Neighbor[place]) {
		for _, hit := range hits {
			fmt.Printf("  %s, %.1f km\n", hit.Item.name, hit.Distance)
		}
	}
	show := func(p join.Pair, err error) {
		check(err)
		fmt.Printf("  %s and %s, %.1f km\n", hotelList[p.Left].name, museumList[p.Right].name, p.Distance)
	}

	fmt.Println("The museum nearest to my hotel:")
	list(must(museums.Nearest(hotelList[mine], 1)))

	fmt.Println("The museums whose nearest hotel is mine:")
	list(must(join.NewReverse(ctx, museums, hotels, 1)).Of(mine))

	fmt.Println("The museums within 2 km of my hotel:")
	list(must(museums.Within(hotelList[mine], 2)))

	fmt.Println("The closest pair of a hotel and a museum:")
	for pair, err := range join.Closest(ctx, hotels, museums, 1) {
		show(pair, err)
	}

	fmt.Println("Hotels and museums at most 1 km apart:")
	for pair, err := range join.Between(ctx, hotels, museums, index.Within(1)) {
		show(pair, err)
	}

	fmt.Println("The nearest museum to each hotel:")
	for pair, err := range join.Between(ctx, hotels, museums, index.Nearest(1)) {
		show(pair, err)
	}

	fmt.Println("Where to build two hotels, for the least walking from all museums:")
	choice := must(medoids.Find(ctx, museums, 2))
	fmt.Printf("  at %s and %s, %.1f km in all\n", museumList[choice.IDs[0]].name, museumList[choice.IDs[1]].name, choice.Cost)

	// Output:
	// The museum nearest to my hotel:
	//   Picasso, 0.4 km
	// The museums whose nearest hotel is mine:
	//   Picasso, 0.4 km
	//   Pompidou, 0.6 km
	// The museums within 2 km of my hotel:
	//   Picasso, 0.4 km
	//   Pompidou, 0.6 km
	//   Louvre, 1.5 km
	// The closest pair of a hotel and a museum:
	//   Marais and Picasso, 0.4 km
	// Hotels and museums at most 1 km apart:
	//   Marais and Picasso, 0.4 km
	//   Marais and Pompidou, 0.6 km
	//   Tuileries and Orsay, 0.6 km
	//   Tuileries and Louvre, 0.9 km
	//   Passy and Marmottan, 1.0 km
	// The nearest museum to each hotel:
	//   Marais and Picasso, 0.4 km
	//   Tuileries and Orsay, 0.6 km
	//   Passy and Marmottan, 1.0 km
	// Where to build two hotels, for the least walking from all museums:
	//   at Louvre and Marmottan, 5.4 km in all
}

var names = []string{"Meyer", "Maier", "Meier", "Smith", "Smyth", "Jones", "Meyer"}

func ExamplePairs() {
	ctx, x := context.Background(), must(nearby.New([]string{"colour", "flavour", "color"}, strs.Levenshtein{}))
	for pair, err := range join.Pairs(ctx, x, 1) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(pair.Left, pair.Right, pair.Distance)
	}
	// Output: 0 2 1
}

func ExampleGraph() {
	ctx, x := context.Background(), must(nearby.New(names, strs.Levenshtein{}))
	for pair, err := range join.Graph(ctx, x, index.Nearest(1).Within(2)) {
		check(err)
		fmt.Println(names[pair.Left], "->", names[pair.Right])
	}
	// Output:
	// Meyer -> Meyer
	// Maier -> Meier
	// Meier -> Meyer
	// Smith -> Smyth
	// Smyth -> Smith
	// Meyer -> Meyer
}

func ExampleClosestPairs() {
	ctx, x := context.Background(), must(nearby.New(names, strs.Levenshtein{}))
	for pair, err := range join.ClosestPairs(ctx, x, 2) {
		check(err)
		fmt.Printf("%+v\n", pair)
	}
	// Output:
	// {Left:0 Right:6 Distance:0}
	// {Left:0 Right:2 Distance:1}
}

func ExampleGroups() {
	ctx, x := context.Background(), must(nearby.New(names, strs.Levenshtein{}))
	for ids, err := range join.Groups(ctx, x, 1) {
		check(err)
		fmt.Println(ids)
	}
	// Output:
	// [0 1 2 6]
	// [3 4]
}

// Which homes would have a new shop as their nearest?
func ExampleReverse_Search() {
	ctx, m := context.Background(), vector.L2[float64]{}
	homes := must(nearby.New([][]float64{{1, 0}, {4, 0}, {7, 0}, {12, 0}}, m))
	shops := must(nearby.New([][]float64{{0, 0}, {11, 0}}, m))

	reverse := must(join.NewReverse(ctx, homes, shops, 1))
	for _, home := range must(reverse.Search([]float64{5, 0})) {
		fmt.Println(home.Item, home.Distance)
	}
	// Output:
	// [4 0] 1
	// [7 0] 2
}
