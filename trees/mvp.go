package trees

import (
	"cmp"
	"errors"

	"github.com/nearby-go/nearby/bnb"
)

// MVP is the multi-vantage-point tree of Bozkaya and Özsoyoğlu. All the nodes of
// a level divide their items into rings around the same pivot, so one call
// serves the whole level. The levels take turns with the shared pivots.
// The bounds are those of [VP].
type MVP struct {
	LeafSize, Pivots int // see the package's documentation; Pivots must not be negative
	Rings            int // for each node; the default is 2
}

const mvpName = "multi-vantage-point tree"

// Build implements [bnb.Builder].
func (b MVP) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	if b.Pivots < 0 {
		return nil, errors.New(mvpName + ": Pivots is negative, but its levels need shared pivots")
	}
	rings := cmp.Or(b.Rings, 2)
	if err := checkBranches(mvpName, "Rings", rings); err != nil {
		return nil, err
	}
	return grow(sp, mvpName, b.LeafSize, b.Pivots, func(c *cell) {
		if shared := len(c.table); shared > 0 { // a handful of items gets none
			pivot := c.depth % shared
			c.branchIntoShells(pivot, c.rings(pivot, rings))
		}
	})
}

// Blanks implements [bnb.Restorer].
func (MVP) Blanks(sp *bnb.Space) []bnb.Flat { return blank(sp, mvpName) }
