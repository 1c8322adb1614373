package metric_test

import (
	"errors"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/strs"
)

func ExampleFunc() {
	// The shorter way around a clock.
	hours := func(a, b int) int { return min((a-b+24)%24, (b-a+24)%24) }
	x, err := nearby.New([]int{1, 6, 12, 18, 22}, metric.Func(hours))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Nearest(23, 2))
	// Output: [{4 22 1} {0 1 2}] <nil>
}

func ExampleFunc_notAMetric() {
	squared := func(a, b float64) float64 { return (a - b) * (a - b) }
	_, err := nearby.New([]float64{0, 1, 2}, metric.Func(squared))
	fmt.Println(errors.Is(err, bnb.ErrNotMetric))
	fmt.Println(err)
	// Output:
	// true
	// items 0, 1, 2: not a metric: they break the triangle inequality: from the first to the third is 4, but by way of the second 1 + 1; mend the function, or declare it with metric.NonMetric
}

func ExampleBy() {
	type city struct {
		name   string
		people int
	}
	byName := metric.By(func(c city) string { return c.name }, strs.Levenshtein{})
	x, err := nearby.New([]city{{"Lyon", 520_000}, {"León", 120_000}, {"Oslo", 720_000}}, byName)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Within(city{name: "Lyons"}, 1))
	// Output: [{0 {Lyon 520000} 1}] <nil>
}

func common(a, b []string) (n int) {
	for _, name := range a {
		if slices.Contains(b, name) {
			n++
		}
	}
	return n
}

// Who has the most friends in common with ann?
func ExampleSimilarity_jointFriends() {
	people := []string{"ann", "bo", "cy", "di", "ed"}
	friends := map[string][]string{
		"ann": {"bo", "cy"}, "bo": {"ann", "di", "ed"}, "cy": {"ann", "di"}, "di": {"bo", "cy"}, "ed": {"bo"},
	}
	joint := metric.Similarity(func(a, b string) int { return common(friends[a], friends[b]) })
	x, err := nearby.New(people, joint)
	if err != nil {
		log.Fatal(err)
	}
	hits, err := x.Search("ann", index.Nearest(2).Where(func(id int) bool { return people[id] != "ann" }))
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Println(hit.Item, -hit.Distance)
	}
	// Output:
	// di 2
	// ed 1
}

// Which books are cited together with a given one by at least two papers?
func ExampleSimilarity_coCitation() {
	citedBy := map[string][]string{
		"Algebra": {"p1", "p2", "p3"}, "Botany": {"p4"}, "Calculus": {"p1", "p3", "p4"}, "Dynamics": {"p2", "p4"},
	}
	coCited := metric.Similarity(func(a, b string) int { return common(citedBy[a], citedBy[b]) })
	x, err := nearby.New([]string{"Botany", "Calculus", "Dynamics"}, coCited)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Within("Algebra", -2))
	// Output: [{1 Calculus -2}] <nil>
}

// Chord is the straight way between two points of a circle, given by their angles.
type Chord struct{}

func (Chord) Distance(a, b float64) float64 { return 2 * math.Abs(math.Sin((a-b)/2)) }

func (m Chord) Traits() metric.Traits[float64] {
	return metric.Traits[float64]{Owner: m, Name: "chord", FourPoint: true}
}

func ExampleTraits() {
	fmt.Println(metric.TraitsOf(Chord{}).FourPoint)
	// Output: true
}
