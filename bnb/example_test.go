package bnb_test

import (
	"fmt"
	"log"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
)

// onePivot keeps each item's distance to item 0. Its nodes are the items, from 1.
type onePivot struct {
	space *bnb.Space
	away  []float64
}

func (onePivot) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	h := onePivot{sp, make([]float64, sp.Len)}
	for item := range sp.Len {
		if err := sp.Distances(0, []int32{int32(item)}, h.away[item:]); err != nil {
			return nil, err
		}
	}
	return h, nil
}

func (h onePivot) Expand(s *bnb.Search, n bnb.Node) {
	if n != bnb.Root {
		s.Scan(int(n))
	} else if len(h.away) > 0 {
		d := s.Measure(0)
		s.Offer(0, d)
		for item := 1; item < len(h.away); item++ {
			// d(q, x) ≥ |d(q, p) - d(p, x)|
			s.Push(bnb.Node(item), max(d-h.away[item], h.away[item]-d)-h.space.Slack(d+h.away[item]))
		}
	}
}

func Example() {
	apart := metric.Func(func(a, b int) int { return max(a-b, b-a) })
	x, err := index.New([]int{0, 50, 10, 40, 20, 30}, apart, onePivot{})
	if err != nil {
		log.Fatal(err)
	}
	for _, strategy := range []bnb.Strategy{bnb.BestFirst, bnb.DepthFirst} {
		var r index.Result[int]
		if err := x.SearchInto(&r, 28, index.Nearest(1).Strategy(strategy)); err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Neighbors[0].Item, "after", r.Calls, "calls")
	}
	// Output:
	// 30 after 2 calls
	// 30 after 2 calls
}
