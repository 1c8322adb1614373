package medoids_test

import (
	"context"
	"fmt"
	"log"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index/medoids"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/vector"
)

// The two spellings that best stand for all.
func ExampleFind() {
	names := []string{"Meyer", "Maier", "Meier", "Smith", "Smyth", "Smythe"}
	x, err := nearby.New(names, strs.Levenshtein{})
	if err != nil {
		log.Fatal(err)
	}
	choice, err := medoids.Find(context.Background(), x, 2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(names[choice.IDs[0]], names[choice.IDs[1]], choice.Cost)
	// Output: Meier Smyth 4
}

// One depot, on the plot that is best for the people of three villages.
func ExampleAmong() {
	ctx, m := context.Background(), vector.L2[float64]{}
	villages, err := nearby.New([][]float64{{0, 0}, {2, 0}, {10, 0}}, m)
	if err != nil {
		log.Fatal(err)
	}
	plots, err := nearby.New([][]float64{{1, 0}, {5, 0}, {9, 0}}, m)
	if err != nil {
		log.Fatal(err)
	}
	people := []float64{100, 200, 900}
	choice, err := medoids.Among(ctx, villages, plots, 1, medoids.Weights(func(id int) float64 { return people[id] }))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(choice.IDs, choice.Cost)
	// Output: [2] 3200
}
