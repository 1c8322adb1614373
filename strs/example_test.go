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

func ExampleRatio() {
	towns := []string{"san andres", "san andreas", "santander", "st andrews"}
	x, err := nearby.New(towns, strs.Ratio{})
	if err != nil {
		log.Fatal(err)
	}
	hits, err := x.Within("san andrés", 0.15) // fuzz.ratio is 85 or more
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Printf("%s %.1f\n", hit.Item, 100*(1-hit.Distance))
	}
	// Output:
	// san andres 90.0
	// san andreas 85.7
}

func ExampleNormalized() {
	fmt.Println(strs.Normalized{}.Distance("paris", "parís"))
	fmt.Println(strs.Normalized{}.Distance("copenhagen", "kopenhagen"))
	// Output:
	// 0.2
	// 0.1
}

func ExampleJaroWinkler() {
	fmt.Printf("%.3f\n", strs.JaroWinkler{}.Distance("martha", "marthe"))
	fmt.Printf("%.3f\n", strs.JaroWinkler{}.Distance("martha", "bartha"))
	// Output:
	// 0.067
	// 0.111
}

func ExamplePrefix() {
	commonestFirst := []string{"restaurant", "rest", "restore", "forest", "restart"}
	x, err := nearby.New(commonestFirst, strs.Prefix{})
	if err != nil {
		log.Fatal(err)
	}
	hits, err := x.Nearest("rsta", 2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(hits)
	// Output:
	// [{0 restaurant 1} {4 restart 1}]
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
