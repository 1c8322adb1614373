package collection

import (
	"slices"

	"github.com/nearby-go/nearby/internal/engine"
)

// A table is records in order of their ids. It is only appended to, so a copy needs no lock.
type table[V any] struct {
	ids     []int
	records []*record[V]
}

func (t *table[V]) add(r *record[V]) {
	t.ids = append(t.ids, r.id)
	t.records = append(t.records, r)
}

// find returns the record with an id, or nil.
func (t *table[V]) find(id int) *record[V] {
	place, found := t.search(id)
	if !found {
		return nil
	}
	return t.records[place]
}

func (t *table[V]) search(id int) (place int, found bool) {
	last := len(t.ids) - 1
	if last < 0 || id < t.ids[0] || id > t.ids[last] {
		return 0, false
	}
	// Ids rise by at least 1 a place, so in a table with few gaps there is little to search.
	from := max(last-(t.ids[last]-id), 0)
	to := min(id-t.ids[0], last)
	place, found = slices.BinarySearch(t.ids[from:to+1], id)
	return from + place, found
}

// A catalog finds records by key, by id and by tag. Those that were replaced or deleted
// stay in its table and its postings for a while, since the index does not return them.
type catalog[V any] struct {
	table[V]
	byKey    map[string]*record[V]
	postings map[string]*posting
}

// A posting is the ids that have a tag.
type posting struct {
	ids []int
	set *engine.IDSet // of the ids, or nil until a search needs it
}

func newCatalog[V any](size int) catalog[V] {
	return catalog[V]{byKey: make(map[string]*record[V], size), postings: map[string]*posting{}}
}

// put takes in a record whose id is above all others.
func (c *catalog[V]) put(r *record[V]) {
	c.add(r)
	c.byKey[r.key] = r
	for _, tag := range r.tags {
		p := c.postings[tag]
		if p == nil {
			p = new(posting)
			c.postings[tag] = p
		}
		p.ids = append(p.ids, r.id)
		p.set = nil
	}
	r.tags = nil
	if r.shared.Load() != nil {
		r.json = nil
	}
}

// live yields the records that the keys have now.
func (c *catalog[V]) live(yield func(*record[V]) bool) {
	for _, r := range c.records {
		if c.byKey[r.key] == r && !yield(r) {
			return
		}
	}
}

// tagged returns a set that holds the live ids with a tag, and no other live ones.
func (c *catalog[V]) tagged(tag string) *engine.IDSet {
	p := c.postings[tag]
	if p == nil {
		return engine.NewIDSet(nil)
	}
	if p.set == nil {
		p.set = engine.NewIDSet(p.ids)
	}
	return p.set
}

// prune drops the records that are not live, once they are the greater half.
func (c *catalog[V]) prune() {
	if len(c.records) <= 2*len(c.byKey) {
		return
	}
	var kept table[V]
	for r := range c.live {
		kept.add(r)
	}
	c.table = kept
	for tag, p := range c.postings {
		p.ids = slices.DeleteFunc(p.ids, func(id int) bool { return kept.find(id) == nil })
		p.set = nil
		if len(p.ids) == 0 {
			delete(c.postings, tag)
		}
	}
}
