package dds_test

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/vector"
)

func ExampleScan() {
	random := rand.New(rand.NewPCG(1, 2))
	vectors := make([][]float32, 4000)
	for i := range vectors {
		for range 128 {
			vectors[i] = append(vectors[i], random.Float32())
		}
	}
	query := vectors[42]

	x, err := index.New(vectors, vector.L2[float32]{}, dds.Scan{Threshold: 0.7})
	if err != nil {
		log.Fatal(err)
	}
	var r index.Result[[]float32]
	if err := x.SearchInto(&r, query, index.Nearest(1)); err != nil {
		log.Fatal(err)
	}
	perItem := float64(r.Dimensions) / float64(x.Len())

	fmt.Println(x.Structure())
	fmt.Println("found item", r.Neighbors[0].ID)
	fmt.Println("read under a quarter of the dimensions:", perItem < 32)
	// Output:
	// DDS over codes of 128 dimensions, threshold 0.7
	// found item 42
	// read under a quarter of the dimensions: true
}

func Example_ownDistance() {
	histograms := [][]float64{{8, 1, 1}, {4, 4, 2}, {0, 2, 8}}

	canberra := vector.Sum[float64]{Term: func(_ int, a, b float64) float64 {
		if a == b {
			return 0
		}
		return math.Abs(a-b) / (math.Abs(a) + math.Abs(b))
	}}
	x, err := nearby.New(histograms, canberra)
	if err != nil {
		log.Fatal(err)
	}

	hits, err := x.Nearest([]float64{6, 4, 2}, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Structure())
	fmt.Println(hits[0].Item, hits[0].Distance)
	// Output:
	// DDS over plain coordinates
	// [4 4 2] 0.2
}

func Example_recall() {
	vectors := topics(3).draw(1, 1000, topicDims)
	x, err := nearby.New(vectors, vector.Cosine[float64]{})
	if err != nil {
		log.Fatal(err)
	}
	query := vectors[42]

	hits, err := x.Search(query, index.Nearest(10).Recall(0.95))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(hits), "results, led by item", hits[0].ID)
	// Output: 10 results, led by item 42
}
