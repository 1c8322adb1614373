package sets

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/parallel"
)

// A store is a family with the elements that its tokens stand for.
type store[E cmp.Ordered] struct {
	family
	vocabulary[E]
	spelled []E // of each place in tokens, so that a result needs no memory of its own
}

const (
	// coreElements is the number of elements that makes it worth starting another core.
	coreElements = 1 << 16
	// firstTokens is the room that a store starts with, which spares small ones any growth.
	firstTokens = 1024
)

func coresFor(elements int64) int { return min(parallel.Workers(), 1+int(elements/coreElements)) }

// newStore gives each core a stretch of the sets, and then joins their stores.
func newStore[E cmp.Ordered](items []Set[E]) (*store[E], error) {
	total := countElements(items)
	if total > math.MaxInt32 {
		return nil, fmt.Errorf("the sets have %d elements in all, more than the limit of %d", total, math.MaxInt32)
	}
	stores := make([]store[E], coresFor(total))
	stretch := len(items)/len(stores) + 1
	err := parallel.For(context.Background(), len(stores), len(stores), func(_, i int) (err error) {
		from := min(i*stretch, len(items))
		own := items[from:min(from+stretch, len(items))]
		room := total // the first store takes in the others
		if i > 0 {
			room = countElements(own)
		}
		stores[i], err = storeStretch(own, from, int(room))
		return err
	})
	if err != nil {
		return nil, err
	}
	st := stores[0]
	for _, later := range stores[1:] {
		st.append(later)
	}
	st.distinct = len(st.elements)
	st.spelled = make([]E, len(st.tokens))
	for i, token := range st.tokens {
		st.spelled[i] = st.elements[token]
	}
	return &st, nil
}

func countElements[E cmp.Ordered](items []Set[E]) (total int64) {
	for _, set := range items {
		total += int64(len(set))
	}
	return total
}

// storeStretch takes the sets from some item on, and has room for so many tokens.
func storeStretch[E cmp.Ordered](items []Set[E], first, room int) (store[E], error) {
	st := store[E]{
		family:     family{tokens: huge.Make[int32](room)[:0], starts: make([]int32, 1, len(items)+1)},
		vocabulary: newVocabulary[E](min(room, firstTokens)),
	}
	var spare Set[E]
	for i, set := range items {
		set = set.ascending(&spare)
		if hasNaN(set) {
			return st, &bnb.ItemError{Items: []int{first + i}, Err: errNaN}
		}
		for _, e := range set {
			st.tokens = append(st.tokens, st.token(e))
		}
		st.starts = append(st.starts, int32(len(st.tokens)))
	}
	return st, nil
}

// append gives the same tokens as one store of both stretches would have.
func (st *store[E]) append(later store[E]) {
	own := make([]int32, len(later.elements))
	for token, e := range later.elements {
		own[token] = st.token(e)
	}
	for _, end := range later.starts[1:] {
		st.starts = append(st.starts, int32(len(st.tokens))+end)
	}
	for _, token := range later.tokens {
		st.tokens = append(st.tokens, own[token])
	}
}

func (st *store[E]) item(i int) Set[E] { return row(st.spelled, st.starts, i) }

// row returns the i-th of some runs that lie end to end. Appending to it leaves the next alone.
func row[E any](all []E, starts []int32, i int) []E {
	from, to := starts[i], starts[i+1]
	return all[from:to:to]
}
