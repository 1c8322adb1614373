package nearby_test

import (
	"fmt"
	"log"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/metric"
)

func ExampleNew() {
	// Any function that obeys the triangle inequality will do: here, hours round a clock.
	hours := metric.Func(func(a, b int) int { return min((a-b+24)%24, (b-a+24)%24) })
	x, err := nearby.New([]int{3, 9, 14, 22}, hours)
	if err != nil {
		log.Fatal(err)
	}
	hits, err := x.Nearest(0, 2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(hits)
	// Output: [{3 22 2} {0 3 3}]
}
