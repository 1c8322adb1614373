package strs

import (
	"fmt"
	"unsafe"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/metric"
)

// A store holds the items end to end.
type store struct {
	measure measure
	properties
	text   string
	starts []int // one more than there are items
	width  int   // the length of every item, if they must have the same
}

func (st *store) len() int { return len(st.starts) - 1 }

func (st *store) item(i int) string { return st.text[st.starts[i]:st.starts[i+1]] }

// joined copies the items end to end.
func joined(items []string) metric.Joined[string] {
	starts := huge.Make[int](len(items) + 1)
	for i, item := range items {
		starts[i+1] = starts[i] + len(item)
	}
	text := huge.Make[byte](starts[len(items)])
	for i, item := range items {
		copy(text[starts[i]:], item)
	}
	return metric.Joined[string]{All: unsafe.String(unsafe.SliceData(text), len(text)), Starts: starts}
}

func adopt(m measure, items metric.Joined[string]) (metric.Store[string], error) {
	st := &store{measure: m, properties: m.properties(), text: items.All, starts: items.Starts}
	if st.sameLength && st.len() > 0 {
		st.width = length(st.item(0))
		for i := range st.len() {
			if err := st.check(st.item(i)); err != nil {
				return metric.Store[string]{}, &bnb.ItemError{Items: []int{i}, Err: err}
			}
		}
	}
	newProbe := func() (bnb.Probe, func(string) error) {
		p := &probe{store: st}
		return p, p.aim
	}
	return metric.Store[string]{Item: st.item, Probe: newProbe, Data: st}, nil
}

func (st *store) check(s string) error {
	if st.sameLength && st.len() > 0 && length(s) != st.width {
		return fmt.Errorf("it has %d runes, but the Hamming distance needs the %d of the other items", length(s), st.width)
	}
	return nil
}

// A probe measures from one query to the items of a store.
type probe struct {
	*store
	query query
}

func (p *probe) aim(query string) error {
	p.query.set(query)
	p.query.stopped = nil
	return p.check(query)
}

// StopWith implements [engine.SlowProbe].
func (p *probe) StopWith(stopped func() bool) { p.query.stopped = stopped }

// Distance implements [bnb.Probe].
func (p *probe) Distance(item int, limit float64) float64 {
	return p.measure.distance(&p.query, p.item(item), limit)
}
