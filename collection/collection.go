// Package collection keeps items under string keys, each with a value, in a folder,
// and searches them exactly under any metric. A write that has returned
// survives a crash and a power cut.
//
// Items may be of any type that [index.Index.Save] takes. Values are stored as
// JSON, so their type may gain and lose fields.
package collection

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/atomicfile"
	"github.com/nearby-go/nearby/internal/codec"
	"github.com/nearby-go/nearby/metric"
)

// The files of a collection's folder.
const (
	storeName = "collection.db"
	cacheName = "index.nearby"
	lockName  = "lock"
)

var (
	// ErrNotFound is wrapped by the error for a key that the collection does not hold.
	ErrNotFound = index.ErrNotFound
	// ErrDamaged is wrapped by the error for a store that was changed or cut short.
	ErrDamaged = index.ErrDamaged
	// ErrLocked is wrapped by the error for a folder that is open already.
	ErrLocked = errors.New("the collection is already open, in this process or another; close it there first")
)

// A Collection is a set of items of type T under string keys, each with a value of type V.
//
// Any number of goroutines may read and write at once. A read sees each write
// whole or not at all, only once it is on disk, and does not wait for the disk.
type Collection[T, V any] struct {
	dir    string
	lock   *flock.Flock
	codec  codec.Codec[T]
	tagsOf func(V) []string // or nil
	plain  bool             // an assignment copies a value
	index  *index.Index[T]

	saving sync.Mutex // held while the cache is written; taken before the turn

	turn    chan struct{} // holds a token while one goroutine may use the following
	store   *store
	nextID  int          // of the index
	unsaved int          // the puts and deletes that the cache lacks
	timer   *time.Timer  // of the next call of maintain, or nil
	late    func() error // reports what went wrong in the index after a write was on disk

	mu      sync.Mutex // guards the following; those who have the turn may read all but the queue without it
	catalog catalog[V]
	frozen  *index.Index[T] // what reads see while a write is under way, or nil
	stale   []int           // ids that the index has yet to delete
	closed  bool
	queue   []*request[T, V]
}

// An Entry is what a collection holds under one key.
type Entry[T, V any] struct {
	Key   string
	Item  T
	Value V
}

// An Option changes how a collection is opened.
type Option[V any] struct{ tagsOf func(V) []string }

// Tags gives each value some tags, such as its tenant and its language, for
// [Collection.Tagged]. They are not stored, so the function may change between runs.
// It is called from many goroutines at once.
func Tags[V any](of func(value V) []string) Option[V] { return Option[V]{of} }

// Open opens the collection in a folder, and creates both if need be.
// The metric may differ from that of earlier runs, at the price of a new build.
func Open[T, V any](dir string, m metric.Metric[T], options ...Option[V]) (*Collection[T, V], error) {
	c := &Collection[T, V]{turn: make(chan struct{}, 1), plain: isPlain(reflect.TypeFor[V]())}
	for _, option := range options {
		c.tagsOf = option.tagsOf
	}
	if err := c.open(dir, m); err != nil {
		return nil, fmt.Errorf("open collection %s: %w", dir, err)
	}
	return c, nil
}

func (c *Collection[T, V]) open(dir string, m metric.Metric[T]) (err error) {
	if dir == "" || m == nil {
		return errors.New("it needs the name of a folder and a metric")
	}
	c.codec, err = codec.For[T]()
	if err != nil {
		return err
	}
	c.dir, err = filepath.Abs(dir) // the program may change its directory
	if err != nil {
		return err
	}
	if err := atomicfile.MkdirAll(c.dir); err != nil {
		return err
	}
	c.lock = flock.New(c.path(lockName), flock.SetPermissions(0o666))
	locked, err := c.lock.TryLock()
	if err != nil {
		return err
	}
	if !locked {
		return ErrLocked
	}
	opened := false
	defer func() {
		if !opened { // also if the metric panics
			_ = c.release()
		}
	}()
	if err := atomicfile.Clean(c.dir); err != nil {
		return err
	}
	if err := c.openStore(); err != nil {
		return err
	}
	if err := c.load(m); err != nil {
		return err
	}
	opened = true
	c.takeTurn()
	defer c.endTurn()
	c.maintainSoon()
	return nil
}

func (c *Collection[T, V]) path(name string) string { return filepath.Join(c.dir, name) }

func (c *Collection[T, V]) openStore() error {
	path := c.path(storeName)
	if missing(path) {
		if !missing(c.path(cacheName)) {
			return damaged("%s is missing; restore it, or remove %s to start afresh", storeName, cacheName)
		}
		if err := createStore(path, c.codec.Name()); err != nil {
			return err
		}
	}
	s, err := openStore(path)
	if err != nil {
		return err
	}
	c.store = s
	if s.Item != c.codec.Name() {
		return fmt.Errorf("its items are of type %s, not %s", s.Item, c.codec.Name())
	}
	return nil
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (c *Collection[T, V]) takeTurn() { c.turn <- struct{}{} }

func (c *Collection[T, V]) endTurn() { <-c.turn }

// Close saves the index, if that makes the next Open much faster, and releases the
// folder. No write depends on it. Later calls fail with [fs.ErrClosed].
func (c *Collection[T, V]) Close() (err error) {
	c.saving.Lock()
	defer c.saving.Unlock()
	c.takeTurn()
	defer c.endTurn()
	if c.closed {
		return fs.ErrClosed
	}
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	if c.timer != nil {
		c.timer.Stop()
	}
	defer func() { err = errors.Join(err, c.release()) }()
	if c.unsaved > len(c.catalog.byKey)/closingShare {
		err = c.saveCache(c.checkpoint())
	}
	return errors.Join(err, c.store.shrink(), c.store.repeatHeader())
}

func (c *Collection[T, V]) release() (err error) {
	if c.store != nil {
		err = c.store.db.Close()
	}
	return errors.Join(err, c.lock.Unlock())
}
