package drive

import (
	"context"
	"iter"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
)

// TrialQueries is the number of searches in a [Trial].
const TrialQueries = 16

// Trial searches a hierarchy from some of its own items, spread evenly, and yields the
// engine after each search. Builders choose between structures by the work that it counts.
func Trial(sp *bnb.Space, h bnb.Hierarchy, goal engine.Goal) iter.Seq[*engine.Engine] {
	return func(yield func(*engine.Engine) bool) {
		var e engine.Engine
		part := Part(sp, h)
		for i := range TrialQueries {
			sp.From(i*(sp.Len/TrialQueries), func(p bnb.Probe) {
				e.Start(context.Background(), &goal)
				e.Add(&part, p)
				e.Run()
			})
			if !yield(&e) {
				return
			}
		}
	}
}
