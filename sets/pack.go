package sets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/metric"
)

// A store is a family with the elements that its tokens stand for.
type store[E cmp.Ordered] struct {
	family
	tokenOf  map[E]int32
	elements []E
}

// packSets gives each core a stretch of the sets, and then joins their stores.
func packSets[E cmp.Ordered](items []Set[E]) (none metric.Store[Set[E]], err error) {
	total := countElements(items)
	if total > math.MaxInt32 {
		return none, fmt.Errorf("the sets have %d elements in all, more than the limit of %d", total, math.MaxInt32)
	}
	stores := make([]store[E], min(parallel.Workers(), 1+int(total>>16)))
	stretch := len(items)/len(stores) + 1
	err = parallel.For(context.Background(), len(stores), len(stores), func(_, i int) (err error) {
		from, to := min(i*stretch, len(items)), min((i+1)*stretch, len(items))
		room := total // the first store takes in the others
		if i > 0 {
			room = countElements(items[from:to])
		}
		stores[i], err = newStore(items[from:to], from, int(room))
		return err
	})
	if err != nil {
		return none, err
	}
	st := stores[0]
	for _, later := range stores[1:] {
		st.append(later)
	}
	st.distinct = len(st.elements)
	all := make([]E, len(st.tokens)) // so that a result needs no memory of its own
	for i, token := range st.tokens {
		all[i] = st.elements[token]
	}
	item := func(i int) Set[E] { return all[st.starts[i]:st.starts[i+1]:st.starts[i+1]] }
	return metric.Store[Set[E]]{Item: item, Probe: st.probe, Data: &st.family}, nil
}

func countElements[E cmp.Ordered](items []Set[E]) (total int64) {
	for _, set := range items {
		total += int64(len(set))
	}
	return total
}

// newStore takes the sets from some item on, and has room for so many tokens.
func newStore[E cmp.Ordered](items []Set[E], first, room int) (store[E], error) {
	st := store[E]{tokenOf: make(map[E]int32, min(room, 1024)), elements: make([]E, 0, min(room, 1024))}
	st.tokens, st.starts = huge.Make[int32](room)[:0], make([]int32, 1, len(items)+1)
	var spare Set[E]
	for i, set := range items {
		if set = set.ascending(&spare); set.hasNaN() {
			return st, &bnb.ItemError{Items: []int{first + i}, Err: errNaN}
		}
		for _, e := range set {
			st.tokens = append(st.tokens, st.token(e))
		}
		st.starts = append(st.starts, int32(len(st.tokens)))
	}
	return st, nil
}

var errNaN = errors.New("the set has a NaN, which cannot be an element")

// hasNaN is for an ascending set, where one would come first.
func (s Set[E]) hasNaN() bool { return len(s) > 0 && s[0] != s[0] }

// token returns an element's token, which may be a new one.
func (st *store[E]) token(e E) int32 {
	if token, ok := st.tokenOf[e]; ok {
		return token
	}
	token := int32(len(st.elements))
	st.elements = append(st.elements, e)
	// Let go of the text, or the loaded file, that a string of any type is cut from.
	if v := reflect.ValueOf(&st.elements[token]).Elem(); v.Kind() == reflect.String {
		v.SetString(strings.Clone(v.String()))
	}
	st.tokenOf[st.elements[token]] = token
	return token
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

func (st *store[E]) probe() (bnb.Probe, func(Set[E]) error) {
	p, spare := st.newProbe(), new(Set[E])
	return p, func(query Set[E]) error {
		if query = query.ascending(spare); query.hasNaN() {
			return errNaN
		}
		p.reset(len(query))
		for _, e := range query {
			if token, ok := st.tokenOf[e]; ok {
				p.add(token)
			}
		}
		return nil
	}
}
