package partition_test

import (
	"context"
	"fmt"
	"log"
	"maps"
	"slices"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/partition"
	"github.com/nearby-go/nearby/strs"
)

// One process plays the engine here. Its shuffle sorts the blocks by cell and kind.
func Example() {
	ctx := context.Background()
	table := map[int64]string{1: "form", 2: "tea", 3: "frog", 4: "ten", 5: "from"}
	sample := partition.Sample[string]{Items: []string{"tea", "frog"}, Of: 5}

	plan, err := partition.NewPlan[int64](partition.Job[string]{
		Metric: strs.Damerau{}, Query: index.Within(1), Left: sample, Cells: 3, Memory: 1 << 30,
	})
	if err != nil {
		log.Fatal(err)
	}
	var blocks []partition.Block
	if err := plan.Route(partition.Left, maps.All(table), collect(&blocks)); err != nil {
		log.Fatal(err)
	}
	var pairs []partition.Pair[int64]
	if err := plan.Join(ctx, shuffle(blocks), collect(&pairs)); err != nil {
		log.Fatal(err)
	}

	slices.SortFunc(pairs, func(a, b partition.Pair[int64]) int { return int(a.Left - b.Left) })
	fmt.Println(plan.Cells(), pairs)
	// Output: 3 [{1 5 1} {2 4 1} {3 5 1}]
}
