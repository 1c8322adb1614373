// Package countdown lets a test end a context at a known step of some work, with no clock.
package countdown

import (
	"context"
	"sync/atomic"
)

type countdown struct {
	context.Context
	left atomic.Int64
}

// After returns a context that reports its end once it has been asked so many times.
func After(parent context.Context, looks int64) context.Context {
	c := &countdown{Context: parent}
	c.left.Store(looks)
	return c
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}
