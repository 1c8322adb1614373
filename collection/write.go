package collection

import (
	"encoding/json"
	"io/fs"
	"slices"

	"github.com/nearby-go/nearby/internal/parallel"
)

// chunkSize is the number of entries that are worth a core of their own to encode or decode.
const chunkSize = 256

// Put stores an item and a value under a key, in place of any that it had. It
// keeps neither, and returns once the write is on disk. Puts that overlap share a sync.
func (c *Collection[T, V]) Put(key string, item T, value V) error {
	return c.PutAll([]Entry[T, V]{{key, item, value}})
}

// PutAll puts all the entries, or none, with one sync. If a key repeats, its last entry counts.
func (c *Collection[T, V]) PutAll(entries []Entry[T, V]) error {
	r := &request[T, V]{puts: make([]put[V], len(entries)), items: make([]T, len(entries))}
	err := parallel.TryChunks(len(entries), chunkSize, func(from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			r.puts[i], r.items[i], err = c.encode(&entries[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	return c.submit(r)
}

// Delete removes a key, or returns an error that wraps [ErrNotFound].
func (c *Collection[T, V]) Delete(key string) error { return c.DeleteAll([]string{key}) }

// DeleteAll removes all the keys with one sync, or none if one is unknown. A key may be listed more than once.
func (c *Collection[T, V]) DeleteAll(keys []string) error {
	return c.submit(&request[T, V]{deletes: keys})
}

// A put is a record on its way to the store.
type put[V any] struct {
	*record[V]
	item []byte
}

// encode also reads the entry back. So it refuses what could not be read later,
// and the collection holds the same item before and after it is opened again.
func (c *Collection[T, V]) encode(e *Entry[T, V]) (p put[V], item T, err error) {
	p.record = &record[V]{key: e.Key}
	p.item, err = encodeItem(c.codec, e.Item)
	if err == nil {
		item, err = decodeItem(c.codec, p.item)
	}
	if err == nil {
		p.json, err = json.Marshal(&e.Value)
	}
	if err != nil {
		return p, item, &KeyError{[]string{e.Key}, err}
	}
	return p, item, c.tag(p.record)
}

// tag decodes a record's value, and gives it its tags.
func (c *Collection[T, V]) tag(r *record[V]) error {
	value, err := c.valueOf(r)
	if err == nil && c.tagsOf != nil {
		r.tags = slices.Clone(c.tagsOf(value))
	}
	return err
}

// A request is one call's puts or deletes.
type request[T, V any] struct {
	puts    []put[V]
	items   []T // of the puts
	deletes []string

	done    chan struct{}
	failure func() error // nil for a success
}

// submit queues a request. Whoever next gets the turn writes the whole queue, so
// the requests that come in during one sync share the next.
func (c *Collection[T, V]) submit(r *request[T, V]) error {
	r.done = make(chan struct{})
	c.mu.Lock()
	c.queue = append(c.queue, r)
	c.mu.Unlock()
	select {
	case <-r.done:
	case c.turn <- struct{}{}:
		c.writeQueue()
		c.endTurn()
	}
	if r.failure != nil {
		return r.failure()
	}
	return nil
}

// A batch is the requests that share a transaction.
type batch[V any] struct {
	puts    []put[V]
	removed []*record[V]          // which may be among the puts
	latest  map[string]*record[V] // under the keys that it has changed; nil if deleted
}

// writeQueue first inserts into the index, which checks the items, while reads see a snapshot.
// Then it commits to the store, and last deletes from the index, as that cannot be undone.
func (c *Collection[T, V]) writeQueue() {
	c.mu.Lock()
	queue := c.queue
	c.queue = nil
	c.frozen = c.index.Snapshot()
	c.mu.Unlock()

	b := &batch[V]{latest: map[string]*record[V]{}}
	for _, r := range queue {
		r.failure = parallel.Attempt(func() error { return c.stage(b, r) })
	}
	failure := parallel.Attempt(func() error { return commit(c.store, b.puts, b.removed) })
	if failure != nil {
		b = b.undoing()
	}
	c.publish(b)
	for _, r := range queue {
		if r.failure == nil {
			r.failure = failure
		}
		close(r.done)
	}
}

// undoing returns the batch that takes back the inserts of one that was not committed.
func (b *batch[V]) undoing() *batch[V] {
	undo := new(batch[V])
	for _, p := range b.puts {
		undo.removed = append(undo.removed, p.record)
	}
	return undo
}

// stage adds a request to a batch, unless it fails.
func (c *Collection[T, V]) stage(b *batch[V], r *request[T, V]) error {
	if c.closed {
		return fs.ErrClosed
	}
	if late := c.late; late != nil {
		c.late = nil
		return late()
	}
	current := func(key string) *record[V] {
		if record, changed := b.latest[key]; changed {
			return record
		}
		return c.catalog.byKey[key]
	}
	replace := func(key string, record *record[V]) {
		if old := current(key); old != nil {
			b.removed = append(b.removed, old)
		}
		b.latest[key] = record
	}
	for _, key := range r.deletes {
		if current(key) == nil {
			return notFound(key)
		}
	}
	records := make([]*record[V], len(r.puts))
	for i, p := range r.puts {
		records[i] = p.record
	}
	if err := c.insert(records, r.items); err != nil {
		return err
	}
	for _, key := range r.deletes {
		replace(key, nil)
	}
	for _, p := range r.puts {
		replace(p.key, p.record)
	}
	b.puts = append(b.puts, r.puts...)
	return nil
}

// insert adds the items of some records to the index, and gives the records their ids.
func (c *Collection[T, V]) insert(records []*record[V], items []T) error {
	if len(records) == 0 {
		return nil
	}
	var fresh table[V]
	for i, r := range records {
		r.id = c.nextID + i
		fresh.add(r)
	}
	if _, err := c.index.InsertAll(items); err != nil {
		return blame(err, fresh, c.catalog.table)
	}
	c.nextID += len(items)
	return nil
}

// publish shows a batch to reads. If the index fails to delete its removed
// records, searches pass over them until a later batch succeeds in that.
func (c *Collection[T, V]) publish(b *batch[V]) {
	stale := slices.Clone(c.stale)
	for _, r := range b.removed {
		stale = append(stale, r.id)
	}
	if len(b.removed)+len(b.puts) > 0 && len(stale) > 0 {
		failure := parallel.Attempt(func() error { return blame(c.index.DeleteAll(stale), c.catalog.table) })
		if failure == nil {
			stale = nil
		}
		if c.late == nil {
			c.late = failure
		}
	}

	c.mu.Lock()
	for _, p := range b.puts {
		c.catalog.put(p.record)
	}
	for key, r := range b.latest {
		if r == nil {
			delete(c.catalog.byKey, key)
		}
	}
	c.catalog.prune()
	c.stale = stale
	c.frozen = nil
	c.mu.Unlock()

	c.unsaved += len(b.latest)
	c.maintainSoon()
}
