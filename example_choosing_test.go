package nearby_test

import (
	"context"
	"fmt"
	"log"
	"math/bits"
	"slices"
	"strings"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/vector"
)

func Example_sortedTokens() {
	sorted := func(s string) string {
		words := strings.Fields(strings.ToLower(s))
		slices.Sort(words)
		return strings.Join(words, " ")
	}
	places := []string{"New York Public Library", "York Minster", "Newark Library"}
	x, err := nearby.New(places, metric.By(sorted, strs.Ratio{}))
	if err != nil {
		log.Fatal(err)
	}
	hits, err := x.Within("library public new yrok", 0.1)
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Printf("%s %.0f\n", hit.Item, 100*(1-hit.Distance))
	}
	// Output: New York Public Library 96
}

func Example_tiesByFrequency() {
	counts := map[string]int{"tea": 40, "ten": 90, "the": 5000, "tech": 30, "then": 700}
	words := []string{"tea", "tech", "ten", "the", "then"}
	slices.SortStableFunc(words, func(a, b string) int { return counts[b] - counts[a] })
	x, err := nearby.New(words, strs.Damerau{})
	if err != nil {
		log.Fatal(err)
	}
	hits, err := x.Nearest("teh", 2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(hits[0].Item, hits[1].Item)
	// Output: the ten
}

func Example_tanimoto() {
	setBits := func(fingerprint []uint64) (set sets.Set[uint16]) {
		for i, word := range fingerprint {
			for ; word != 0; word &= word - 1 {
				set = append(set, uint16(64*i+bits.TrailingZeros64(word)))
			}
		}
		return set
	}
	fingerprints := [][]uint64{{0b1111, 0b1}, {0b0111, 0b0}, {0b1000, 0b110}}
	x, err := nearby.New(fingerprints, metric.By(setBits, sets.Jaccard[uint16]{}))
	if err != nil {
		log.Fatal(err)
	}
	hits, err := x.Within([]uint64{0b1111, 0b0}, 0.3) // a Tanimoto similarity of 0.7 or more
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Printf("%d %.2f\n", hit.ID, 1-hit.Distance)
	}
	// Output:
	// 0 0.80
	// 1 0.75
}

const noise = -1

// dbscan returns each item's cluster, as the id of its first core item, or noise.
func dbscan[T any](ctx context.Context, items []T, m metric.Metric[T], radius float64, minItems int) ([]int, error) {
	x, err := nearby.New(items, m)
	if err != nil {
		return nil, err
	}
	var sparse []int
	for id, item := range items {
		n, err := x.Count(item, index.Nearest(minItems).Within(radius))
		if err != nil {
			return nil, err
		}
		if n < minItems {
			sparse = append(sparse, id)
		}
	}
	if err := x.DeleteAll(sparse); err != nil { // the core items are left
		return nil, err
	}

	clusters := slices.Repeat([]int{noise}, len(items))
	for id := range x.All() {
		clusters[id] = id
	}
	for group, err := range join.Groups(ctx, x, radius) {
		if err != nil {
			return nil, err
		}
		for _, id := range group {
			clusters[id] = group[0]
		}
	}
	for _, id := range sparse {
		cores, err := x.Search(items[id], index.Nearest(1).Within(radius))
		if err != nil {
			return nil, err
		}
		if len(cores) > 0 {
			clusters[id] = clusters[cores[0].ID]
		}
	}
	return clusters, nil
}

func Example_dbscan() {
	points := [][]float64{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {9, 9}, {20, 0}, {20, 1}, {21, 0}}
	clusters, err := dbscan(context.Background(), points, vector.L2[float64]{}, 1, 3)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(clusters)
	// Output: [1 1 1 1 -1 5 5 5]
}
