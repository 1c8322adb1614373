package drive

import (
	"errors"
	"math"

	"github.com/nearby-go/nearby/bnb"
)

// Between returns the distance from one item of a space to another, unchecked.
func Between(sp *bnb.Space, a, b int) (d float64) {
	sp.From(a, func(p bnb.Probe) { d = p.Distance(b, math.Inf(1)) })
	return d
}

// Renumber changes the numbers by which an error names its items.
func Renumber(err error, to func(int) int) error {
	e, ok := errors.AsType[*bnb.ItemError](err)
	if !ok {
		return err
	}
	named := make([]int, len(e.Items))
	for i, item := range e.Items {
		named[i] = to(item)
	}
	return &bnb.ItemError{Items: named, Err: e.Err}
}
