package join

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/nearby-go/nearby/internal/interrupt"
)

// topPairs keeps the closest pairs, and between trims at most as many again.
type topPairs struct {
	mutex  sync.Mutex
	size   int // how many are wanted
	pairs  []Pair
	sorted int  // so many of those are in order
	last   Pair // no pair after this is wanted
}

// afterAll comes after every pair. Its Left leaves room to add one.
var afterAll = Pair{math.MaxInt - 1, math.MaxInt, math.Inf(1)}

func (t *topPairs) reset() {
	t.pairs = t.pairs[:0]
	t.sorted = 0
	t.last = afterAll
}

// limit returns the last pair that is wanted, to any goroutine.
func (t *topPairs) limit() Pair {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.last
}

// offer takes some pairs, which it may have already, from any goroutine.
func (t *topPairs) offer(ctx context.Context, pairs []Pair) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, p := range pairs {
		if compareCloseness(p, t.last) < 0 {
			t.pairs = append(t.pairs, p)
		}
	}
	if len(t.pairs)/2 >= t.size {
		_ = t.trim(ctx) // the search that offers has the same context
	}
}

// trim puts the pairs in order, and drops those that are not wanted.
func (t *topPairs) trim(ctx context.Context) error {
	if err := interrupt.Sort(ctx, t.pairs[t.sorted:], compareCloseness); err != nil {
		return err
	}
	merge(t.pairs, t.sorted)
	t.pairs = slices.Compact(t.pairs)
	if len(t.pairs) >= t.size {
		t.pairs = t.pairs[:t.size]
		t.last = t.pairs[t.size-1]
	}
	t.sorted = len(t.pairs)
	return nil
}

// merge orders some pairs that are in order both before a place and from it on.
func merge(pairs []Pair, place int) {
	later := slices.Clone(pairs[place:])
	for i, j := place-1, len(later)-1; j >= 0; {
		if i >= 0 && compareCloseness(pairs[i], later[j]) > 0 {
			pairs[i+j+1] = pairs[i]
			i--
		} else {
			pairs[i+j+1] = later[j]
			j--
		}
	}
}

func compareCloseness(a, b Pair) int {
	switch {
	case a.Distance < b.Distance:
		return -1
	case a.Distance != b.Distance:
		return 1
	}
	return cmp.Or(cmp.Compare(a.Left, b.Left), cmp.Compare(a.Right, b.Right))
}
