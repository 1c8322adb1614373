package collection

import (
	"testing"
	"time"
)

// MaintainEagerly has a test's collections save their index and shrink their store at every chance.
func MaintainEagerly(t *testing.T) {
	delay, least := maintenanceDelay, minShrink
	maintenanceDelay = time.Millisecond
	minShrink = 0
	t.Cleanup(func() {
		maintenanceDelay = delay
		minShrink = least
	})
}

// Syncs returns the number of transactions that have changed the store.
func (c *Collection[T, V]) Syncs() int {
	c.takeTurn()
	defer c.endTurn()
	return int(c.store.Generation)
}

// HoldWrites keeps all writes waiting, as a slow disk would, until release is called.
func (c *Collection[T, V]) HoldWrites() (queued func() int, release func()) {
	c.takeTurn()
	return func() int {
		c.mu.Lock()
		defer c.mu.Unlock()
		return len(c.queue)
	}, c.endTurn
}

// LimitSize has the writes fail that would make the store larger than so many bytes. 0 is no limit.
func (c *Collection[T, V]) LimitSize(bytes int) {
	c.takeTurn()
	defer c.endTurn()
	c.store.db.MaxSize = bytes
}
