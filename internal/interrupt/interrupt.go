// Package interrupt lets a context end work that knows nothing of contexts.
package interrupt

import (
	"context"
	"slices"
)

// Call returns what work returns, or the context's error as soon as that ends.
// The work then finishes in the background, so it must write to nothing that
// the caller still uses. Until then, its panic continues on the caller's goroutine.
func Call[V any](ctx context.Context, work func() (V, error)) (V, error) {
	var none V
	if ctx.Done() == nil {
		return work()
	}
	if err := ctx.Err(); err != nil {
		return none, err
	}
	var (
		value    V
		err      error
		panicked any
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { panicked = recover() }()
		value, err = work()
	}()
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case <-done:
	}
	if panicked != nil {
		panic(panicked)
	}
	if err != nil && ctx.Err() != nil { // which may be why the work failed
		return none, ctx.Err()
	}
	return value, err
}

// pollEvery is the number of comparisons between two looks at the context: some microseconds.
const pollEvery = 1024

// ended unwinds a sort.
type ended struct{}

// Sort is [slices.SortFunc] that stops when the context ends, and returns its error.
func Sort[E any](ctx context.Context, list []E, compare func(a, b E) int) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil && panicked != (ended{}) {
			panic(panicked)
		}
		err = ctx.Err()
	}()
	comparisons := 0
	slices.SortFunc(list, func(a, b E) int {
		comparisons++
		if comparisons%pollEvery == 0 && ctx.Err() != nil {
			panic(ended{})
		}
		return compare(a, b)
	})
	return nil
}
