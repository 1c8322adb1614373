package strs

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/metric"
)

// A store holds the items end to end.
type store struct {
	edits  edits
	text   string
	starts []int // one more than there are items
	width  int   // under Hamming, the length of every item
}

func (st *store) len() int { return len(st.starts) - 1 }

func (st *store) item(i int) string { return st.text[st.starts[i]:st.starts[i+1]] }

func (e edits) pack(items []string) (metric.Store[string], error) {
	starts := huge.Make[int](len(items) + 1)
	for i, item := range items {
		starts[i+1] = starts[i] + len(item)
	}
	text := huge.Make[byte](starts[len(items)])
	for i, item := range items {
		copy(text[starts[i]:], item)
	}
	return e.adopt(metric.Joined[string]{All: unsafe.String(unsafe.SliceData(text), len(text)), Starts: starts})
}

func (e edits) adopt(items metric.Joined[string]) (metric.Store[string], error) {
	st := &store{edits: e, text: items.All, starts: items.Starts}
	for i := 0; e == hamming && i < st.len(); i++ {
		if i == 0 {
			st.width = length(st.item(i))
		} else if err := st.check(st.item(i)); err != nil {
			return metric.Store[string]{}, &bnb.ItemError{Items: []int{i}, Err: err}
		}
	}
	newProbe := func() (bnb.Probe, func(string) error) {
		p := &probe{store: st}
		return p, p.aim
	}
	return metric.Store[string]{Item: st.item, Probe: newProbe, Data: st}, nil
}

func (st *store) check(s string) error {
	if st.edits == hamming && st.len() > 0 && length(s) != st.width {
		return fmt.Errorf("it has %d runes, but the Hamming distance needs the %d of the other items", length(s), st.width)
	}
	return nil
}

// A probe measures from one query to the items of a store.
type probe struct {
	*store
	query string
	pattern
}

func (p *probe) aim(query string) error {
	p.query = query
	p.set(query)
	return p.check(query)
}

// Distance implements [bnb.Probe].
func (p *probe) Distance(item int, limit float64) float64 {
	if p.edits == hamming {
		d, _ := mismatches(p.query, p.item(item), whole(limit))
		return float64(d)
	}
	return float64(p.to(p.item(item), p.edits, whole(limit)))
}

// unlimited is above any distance, and leaves room for sums.
const unlimited = math.MaxInt >> 2

// whole returns the most edits that are within a radius, which is -1 if none is.
func whole(radius float64) int {
	switch {
	case radius < 0:
		return -1
	case radius < unlimited:
		return int(radius)
	}
	return unlimited
}
