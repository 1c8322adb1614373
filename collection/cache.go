package collection

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"time"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/metric"
)

// The store is the truth. The cache is a saved index, which spares Open the build.

// The cache is written again once it lacks the writes to one in so many keys. So
// Open has few items to insert, and each write pays for few bytes of the cache.
const (
	runningShare = 8
	closingShare = 64
)

// maintenanceDelay keeps a bulk load from saving the index again and again.
var maintenanceDelay = 5 * time.Second

// A note ties a saved index to the store.
type note struct {
	Store      string   `json:"store"`
	Generation uint64   `json:"generation"`
	Serials    []uint64 `json:"serials"` // of the items, in order of their ids
}

// load fills the catalog and the index from the store and the cache.
func (c *Collection[T, V]) load(m metric.Metric[T]) error {
	records, err := readRecords[V](c.store)
	if err == nil && c.tagsOf != nil {
		err = parallel.TryChunks(len(records), chunkSize, func(from, to int) (err error) {
			for i := from; i < to && err == nil; i++ {
				err = c.tag(records[i])
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	serials, err := c.loadIndex(m)
	if err != nil {
		return err
	}
	recent, err := c.dropDeleted(records, serials)
	if err != nil {
		return err
	}
	items, err := readItems(c.store, c.codec, recent)
	if err != nil {
		return err
	}
	c.catalog = newCatalog[V](len(records))
	for _, r := range records[:len(records)-len(recent)] {
		c.catalog.put(r)
	}
	if err := c.insert(recent, items); err != nil {
		return err
	}
	for _, r := range recent {
		c.catalog.put(r)
	}
	c.unsaved += len(recent)
	return nil
}

// loadIndex sets the index to the cache, or else to an empty one, and returns the serials of its items.
func (c *Collection[T, V]) loadIndex(m metric.Metric[T]) ([]uint64, error) {
	x, n, err := c.readCache(m)
	if n.Store == c.store.Name && n.Generation > c.store.Generation {
		return nil, damaged("%s lacks writes that %s has seen; restore the first, or remove the second to do without them", storeName, cacheName)
	}
	if err == nil && (n.Store != c.store.Name || len(n.Serials) != x.Len()) {
		err = errors.New("it is not that of this collection")
	}
	if err == nil {
		c.index = x
		return n.Serials, nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("nearby: building a collection's index again, as the saved one is of no use", "file", c.path(cacheName), "cause", err)
		c.unsaved++
	}
	c.index, err = nearby.New(nil, m)
	return nil, err
}

func (c *Collection[T, V]) readCache(m metric.Metric[T]) (x *index.Index[T], n note, err error) {
	f, err := os.Open(c.path(cacheName))
	if err != nil {
		return nil, n, err
	}
	defer f.Close()
	header, _, err := index.Peek(f)
	if err == nil {
		err = json.Unmarshal(header.Note, &n)
	}
	if err == nil {
		_, err = f.Seek(0, io.SeekStart) // Load is fastest on the file itself
	}
	if err == nil {
		x, err = nearby.Load(f, m)
	}
	return x, n, err
}

// dropDeleted deletes the items that have no record from the index, whose items have
// these serials. It gives the other items' ids to their records, and returns the records that remain.
func (c *Collection[T, V]) dropDeleted(records []*record[V], serials []uint64) (recent []*record[V], err error) {
	var deleted []int
	for i, id := range c.index.IDs() {
		if len(records) > 0 && records[0].serial == serials[i] {
			records[0].id = id
			records = records[1:]
		} else {
			deleted = append(deleted, id)
		}
	}
	c.unsaved += len(deleted)
	c.nextID, err = c.index.InsertAll(nil)
	if err != nil {
		return nil, err
	}
	return records, c.index.DeleteAll(deleted)
}

// checkpoint returns the index as the cache should hold it, or nil if now is no time for that. Its caller has the turn.
func (c *Collection[T, V]) checkpoint() *index.Index[T] {
	if len(c.stale) > 0 {
		return nil
	}
	n := note{Store: c.store.Name, Generation: c.store.Generation}
	for r := range c.catalog.live {
		n.Serials = append(n.Serials, r.serial)
	}
	data, _ := json.Marshal(n) // a string and numbers
	return c.index.WithNote(data)
}

func (c *Collection[T, V]) saveCache(x *index.Index[T]) error {
	if x == nil {
		return nil
	}
	if err := x.SaveFile(c.path(cacheName)); err != nil {
		return fmt.Errorf("the writes are safe, but the index could not be saved: %w", err)
	}
	return nil
}

func (c *Collection[T, V]) behind() bool {
	return !c.closed && c.unsaved > len(c.catalog.byKey)/runningShare
}

// maintainSoon has maintain called, if the cache has fallen behind. Its caller has the turn.
func (c *Collection[T, V]) maintainSoon() {
	if c.timer == nil && c.behind() {
		c.timer = time.AfterFunc(maintenanceDelay, c.maintain)
	}
}

// maintain shrinks the store and saves the cache. Nothing is lost if it fails, and a later write has it called again.
func (c *Collection[T, V]) maintain() {
	c.saving.Lock()
	defer c.saving.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("nearby: the metric panicked while a collection's index was saved", "folder", c.dir, "cause", cause)
		}
	}()
	c.takeTurn()
	c.timer = nil
	if !c.behind() {
		c.endTurn()
		return
	}
	x, saved := c.checkpoint(), c.unsaved
	shrinkErr := c.store.shrink()
	c.endTurn()

	saveErr := c.saveCache(x)
	if err := errors.Join(shrinkErr, saveErr); err != nil {
		slog.Warn("nearby: the upkeep of a collection failed", "folder", c.dir, "cause", err)
	}
	if x != nil && saveErr == nil {
		c.takeTurn()
		c.unsaved -= saved
		c.endTurn()
	}
}
