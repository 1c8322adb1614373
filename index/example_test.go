package index_test

import (
	"context"
	"fmt"
	"log"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/trees"
)

func animals() *index.Index[string] {
	x, err := nearby.New([]string{"cat", "bat", "rat", "goat", "stoat", "cow"}, strs.Levenshtein{})
	if err != nil {
		log.Fatal(err)
	}
	return x
}

func ExampleNew() {
	x, err := index.New([]string{"cat", "bat", "cow"}, strs.Levenshtein{}, trees.VP{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Within("hat", 1))
	// Output: [{0 cat 1} {1 bat 1}] <nil>
}

func ExampleIndex_Search() {
	x := animals()
	farmed := map[int]bool{3: true, 5: true}
	query := index.Nearest(10).Within(2).Where(func(id int) bool { return farmed[id] })
	hits, err := x.Search("coat", query)
	fmt.Println(hits, err)
	// Output: [{3 goat 1} {5 cow 2}] <nil>
}

func ExampleIndex_SearchInto() {
	x := animals()
	var r index.Result[string]
	for _, word := range []string{"gaot", "stat"} {
		if err := x.SearchInto(&r, word, index.Nearest(1).Budget(1000)); err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Neighbors[0].Item, r.Exact, r.Calls <= 1000)
	}
	// Output:
	// cat true true
	// stoat true true
}

func ExampleIndex_Count() {
	fmt.Println(animals().Count("hat", index.Within(1)))
	// Output: 3 <nil>
}

func ExampleIndex_Batch() {
	all, err := animals().Batch(context.Background(), []string{"cot", "boat"}, index.Nearest(2))
	fmt.Println(all, err)
	// Output: [[{0 cat 1} {5 cow 1}] [{1 bat 1} {3 goat 1}]] <nil>
}

func ExampleIndex_Stream() {
	x := animals()
	for hit, err := range x.Stream("coat", index.Nearest(x.Len())) {
		if err != nil {
			log.Fatal(err)
		}
		if len(hit.Item) == 5 {
			fmt.Println(hit.Item, hit.Distance)
			break
		}
	}
	// Output: stoat 2
}

func ExampleIndex_Insert() {
	x := animals()
	id, err := x.Insert("gnat")
	if err == nil {
		err = x.Update(id, "gnu")
	}
	if err == nil {
		err = x.Delete(0)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Nearest("gnus", 1))
	// Output: [{6 gnu 1}] <nil>
}

func ExampleIndex_WithMetric() {
	x := animals()
	y, err := x.WithMetric(strs.Damerau{}, nearby.Auto(strs.Damerau{}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(y.Nearest("gaot", 1))
	// Output: [{3 goat 1}] <nil>
}
