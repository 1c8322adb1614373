package trees_test

import (
	"cmp"
	"fmt"
	"log"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/trees"
)

func Example() {
	words := []string{"book", "books", "cake", "boo", "cape", "cart", "boon", "cook"}
	x, err := index.New(words, strs.Levenshtein{}, trees.BK{LeafSize: 2})
	if err != nil {
		log.Fatal(err)
	}
	var r index.Result[string]
	if err := x.SearchInto(&r, "caqe", index.Within(1)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Neighbors, "after", r.Calls, "calls")
	// Output: [{2 cake 1} {4 cape 1}] after 4 calls
}

// Onion sorts the items by their distance from the first, and cuts them into layers.
type Onion struct{}

const layerSize = 4

type onion struct {
	space  *bnb.Space
	radius []float64 // of each item
	layers [][]int32
}

func (Onion) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	o, items := &onion{space: sp, radius: make([]float64, sp.Len)}, make([]int32, sp.Len)
	if sp.Len == 0 || sp.NoTriangle {
		return trees.Linear{}.Build(sp)
	}
	for i := range items {
		items[i] = int32(i)
	}
	err := sp.Distances(0, items, o.radius)
	slices.SortFunc(items, func(a, b int32) int { return cmp.Compare(o.radius[a], o.radius[b]) })
	o.layers = slices.Collect(slices.Chunk(items, layerSize))
	return o, err
}

func (o *onion) Expand(s *bnb.Search, n bnb.Node) {
	if n != bnb.Root {
		for _, item := range o.layers[n-1] {
			s.Scan(int(item))
		}
		return
	}
	d := s.Measure(0)
	for i, layer := range o.layers {
		low, high := o.radius[layer[0]], o.radius[layer[len(layer)-1]]
		s.Push(bnb.Node(i+1), max(d-high, low-d)-o.space.Slack(4*(d+high)))
	}
}

// A tree of your own is a builder and a lower bound.
func Example_ownTree() {
	x, err := index.New([]string{"one", "two", "three", "four", "five", "six"}, strs.Levenshtein{}, Onion{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Nearest("fiver", 2))
	// Output: [{4 five 1} {3 four 3}] <nil>
}

func TestOnion(t *testing.T) {
	proptest.Builder(t, Onion{}, strs.Levenshtein{}, rapid.StringMatching("[abc]{0,8}"))
}
