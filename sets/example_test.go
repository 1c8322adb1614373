package sets_test

import (
	"fmt"
	"log"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/vector"
)

func Example() {
	titles := []string{"the art of programming", "the art of war", "a programming primer"}
	items := make([]sets.Set[string], len(titles))
	for i, title := range titles {
		items[i] = sets.Grams(title, 3)
	}
	x, err := nearby.New(items, sets.Jaccard[string]{})
	if err != nil {
		log.Fatal(err)
	}
	hits, err := x.Within(sets.Grams("art of programing", 3), 0.5)
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Printf("%s %.2f\n", titles[hit.ID], hit.Distance)
	}
	// Output: the art of programming 0.33
}

func ExampleOf() {
	fmt.Println(sets.Of("go", "c", "go"))
	// Output: [c go]
}

func ExampleGrams() {
	fmt.Println(sets.Grams("banana", 3), sets.Grams("go", 3))
	// Output: [ana ban nan] [go]
}

func ExampleJaccard() {
	fmt.Println(sets.Jaccard[int]{}.Distance(sets.Of(1, 2, 3), sets.Of(1, 2, 3, 4)))
	// Output: 0.25
}

func ExampleHausdorff() {
	m := sets.Hausdorff(vector.L2[float64]{})
	line := [][]float64{{0, 0}, {1, 0}, {2, 0}}
	hook := [][]float64{{0, 0}, {2, 0}, {5, 4}}
	fmt.Println(m.Distance(line, hook))
	// Output: 5
}
