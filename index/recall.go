package index

import (
	"context"

	"github.com/nearby-go/nearby/bnb"
)

// calibrate decides how a query gets its recall. A metric's own structure keeps that
// promise by itself, or is exact. Any other gets an epsilon that suits the largest part.
func (r *recipe[T]) calibrate(ctx context.Context, parts []part[T], query *Query) error {
	p := &parts[0]
	if query.goal.Miss == 0 || r.traits.Proven && r.traits.Builder != nil {
		return nil
	}
	if _, ok := p.Space.Data.(bnb.Points); ok {
		return nil
	}
	return p.recalls.Apply(ctx, &query.goal, p.Space, p.Hierarchy)
}
