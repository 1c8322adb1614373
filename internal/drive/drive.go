// Package drive hands a hierarchy to the engine, which lies below package bnb
// and so knows none of its types.
package drive

import (
	"fmt"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
)

// Part returns the part that searches a space through a hierarchy, or by a scan if that is nil.
func Part(sp *bnb.Space, h bnb.Hierarchy) engine.Part {
	p := engine.Part{Owner: sp, Items: sp.Len, Signed: sp.NoTriangle, Expand: scan, Blame: blame}
	if h != nil {
		p.Expand = func(s *engine.Search, n engine.Node) { h.Expand((*bnb.Search)(s), n) }
		p.Sweeper, _ = h.(engine.Sweeper)
		costly, ok := h.(interface{ Costly() bool })
		p.Costly = ok && costly.Costly()
	}
	return p
}

func scan(s *engine.Search, _ engine.Node) { s.ScanEvery() }

func blame(ids []int, err error) error { return &bnb.ItemError{Items: ids, Err: err} }

// Describe names a hierarchy for users.
func Describe(h bnb.Hierarchy) string {
	if s, ok := h.(fmt.Stringer); ok {
		return s.String()
	}
	return fmt.Sprintf("%T", h)
}
