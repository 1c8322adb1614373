package bound

import (
	"errors"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
)

// An indexed field has its structure.
type indexed struct {
	*Field
	hierarchy bnb.Hierarchy
	part      engine.Part
	rungs     []rung // the radii that a threshold search may use
}

func index(f *Field, h bnb.Hierarchy) indexed {
	x := indexed{Field: f, hierarchy: h}
	if f.Space != nil {
		x.part = drive.Part(f.Space, h)
	}
	return x
}

// results returns the hits of a search of the field. If that has failed, so does s.
func (f *indexed) results(s *engine.Search, inner *engine.Engine) []engine.Hit {
	hits, _, err := inner.Finish()
	if e, ok := errors.AsType[*bnb.ItemError](drive.Renumber(err, f.item)); ok {
		s.Blame(e.Err, e.Items...)
	} else if err != nil {
		s.Fail(err)
	}
	return hits
}

// pollEvery is how many items a loop may skip before it looks whether the query has ended.
const pollEvery = 1024

// scanRest scans the items that no field has proposed, which are all at least bound
// away. Where that is the k-th distance, as at a cap, only the first few can win their tie.
func (c *composite) scanRest(s *engine.Search, bound float64) {
	for item := 0; item < c.space.Len && s.Wants(item, bound); item++ {
		if item%pollEvery == 0 && s.Stopped() {
			return
		}
		if !s.Seen(item) {
			s.Scan(item)
		}
	}
}
