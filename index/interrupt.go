package index

import (
	"context"
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/interrupt"
)

func (x inside[T]) Subset(ctx context.Context, ids []int) (any, error) {
	return interrupt.Call(ctx, func() (*Index[T], error) { return x.subset(ctx, ids) })
}

// interruptCalls has a space stop calling a user's function once a context has ended, until it is restored.
func interruptCalls(ctx context.Context, sp *bnb.Space) (restore func()) {
	if ctx.Done() == nil || sp.Data != nil { // a builder may assert the type of a packed store's probe
		return func() {}
	}
	from := sp.From
	sp.From = func(item int, use func(bnb.Probe)) {
		from(item, func(p bnb.Probe) { use(interruptibleProbe{ctx, p}) })
	}
	return func() { sp.From = from }
}

type interruptibleProbe struct {
	ctx   context.Context
	probe bnb.Probe
}

// Distance returns NaN, which fails any build, once the context has ended.
func (p interruptibleProbe) Distance(item int, limit float64) float64 {
	if p.ctx.Err() != nil {
		return math.NaN()
	}
	return p.probe.Distance(item, limit)
}
