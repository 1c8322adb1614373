package link_test

import (
	"context"
	"fmt"
	"log"

	"github.com/nearby-go/nearby/link"
)

func ExampleTables() {
	ctx := context.Background()
	customers := link.Table{
		Columns: []string{"first", "last", "city"},
		Rows:    [][]string{{"John", "Smith", "Boston"}, {"María", "Núñez", "Denver"}, {"Peter", "Brown", "Austin"}},
	}
	orders := link.Table{
		Columns: []string{"buyer", "town"},
		Rows:    [][]string{{"NUNEZ, Maria", "Denver"}, {"Wong, Alice", "Seattle"}, {"Smith, Jon", "Boston"}},
	}
	r, err := link.Tables(ctx, customers, orders, link.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range r.Pairs {
		fmt.Println(customers.Rows[p.Left], orders.Rows[p.Right])
	}
	// Output:
	// [John Smith Boston] [Smith, Jon Boston]
	// [María Núñez Denver] [NUNEZ, Maria Denver]
}

func ExampleDedupe() {
	ctx := context.Background()
	shops := link.Table{
		Columns: []string{"name", "street", "phone"},
		Rows: [][]string{
			{"Luigi's Pizzeria", "12 Mill Lane", ""},
			{"Golden Dragon", "7 Oak Road", "555 0977"},
			{"Luigis Pizeria", "12 Mill Ln", "555 0134"},
		},
	}
	r, err := link.Dedupe(ctx, shops, link.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Groups, r.Keep(shops.Filled))
	// Output: [0 1 0] [1 2]
}
