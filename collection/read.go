package collection

import (
	"io/fs"

	"github.com/nearby-go/nearby/index"
)

// Len returns the number of keys.
func (c *Collection[T, V]) Len() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.catalog.byKey)
}

// Keys returns the keys, in the order of their latest puts.
func (c *Collection[T, V]) Keys() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	keys := make([]string, 0, len(c.catalog.byKey))
	for r := range c.catalog.live {
		keys = append(keys, r.key)
	}
	return keys
}

// Get returns copies of the item and the value under a key, or an error that wraps [ErrNotFound].
func (c *Collection[T, V]) Get(key string) (item T, value V, err error) {
	c.mu.Lock()
	r := c.catalog.byKey[key]
	x, err := c.visible()
	c.mu.Unlock()
	if err != nil {
		return item, value, err
	}
	if r == nil {
		return item, value, notFound(key)
	}
	item, _ = x.Item(r.id)
	e, err := c.entry(r, item)
	return e.Item, e.Value, err
}

func notFound(key string) error { return &KeyError{[]string{key}, ErrNotFound} }

// visible returns the index that goes with the catalog. Its caller holds mu.
func (c *Collection[T, V]) visible() (*index.Index[T], error) {
	switch {
	case c.closed:
		return nil, fs.ErrClosed
	case c.frozen != nil:
		return c.frozen, nil
	}
	return c.index.Snapshot(), nil
}

// entry returns what a caller may keep and change.
func (c *Collection[T, V]) entry(r *record[V], item T) (Entry[T, V], error) {
	value, err := c.valueOf(r)
	if err != nil {
		return Entry[T, V]{}, err
	}
	item, err = c.codec.Copy(item)
	return Entry[T, V]{r.key, item, value}, err
}
