package strs_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/strs"
)

func ExampleLevenshtein() {
	words := []string{"bitten", "kitchen", "kitten", "mitten", "sitting"}
	x, err := nearby.New(words, strs.Levenshtein{})
	if err != nil {
		log.Fatal(err)
	}
	hits, err := x.Nearest("kiten", 3)
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Println(hit.Item, hit.Distance)
	}
	// Output:
	// kitten 1
	// bitten 2
	// kitchen 2
}

func ExampleDamerau() {
	fmt.Println(strs.Levenshtein{}.Distance("form", "from"))
	fmt.Println(strs.Damerau{}.Distance("form", "from"))
	fmt.Println(strs.Damerau{}.Distance("on", "neo"))
	// Output:
	// 2
	// 1
	// 2
}

func ExampleHamming() {
	x, err := nearby.New([]string{"ACGTAC", "TTGACA", "GGCATT"}, strs.Hamming{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Within("TTGACC", 1))
	fmt.Println(x.Within("TTGA", 1))
	// Output:
	// [{1 TTGACA 1}] <nil>
	// [] query: it has 4 runes, but the Hamming distance needs the 6 of the other items
}

func Example_ignoreCase() {
	caseless := metric.By(strings.ToLower, strs.Damerau{})
	x, err := nearby.New([]string{"Zürich", "Київ", "São Paulo"}, caseless)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Nearest("ZURICH", 1))
	// Output:
	// [{0 Zürich 1}] <nil>
}

func Example_closePairs() {
	streets := []string{"12 Mill Lane", "3 High Street", "12 Mil Lane", "3 High Stret"}
	x, err := nearby.New(streets, strs.Levenshtein{})
	if err != nil {
		log.Fatal(err)
	}
	for pair, err := range join.Pairs(context.Background(), x, 1) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%q and %q\n", streets[pair.Left], streets[pair.Right])
	}
	// Unordered output:
	// "12 Mill Lane" and "12 Mil Lane"
	// "3 High Street" and "3 High Stret"
}
