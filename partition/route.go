package partition

import (
	"fmt"
	"iter"
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/halfspace"
	"github.com/nearby-go/nearby/metric"
)

// A Side is one of a job's tables.
type Side int

// The sides. A job with one table has only a left.
const (
	Left Side = iota
	Right
)

func (s Side) String() string {
	if s == Left {
		return "left"
	}
	return "right"
}

// Route packs some rows of a table into blocks for their cells. It keeps the items
// until it has emitted them. Each row of the job must be routed once.
func (p *Plan[K, T]) Route(side Side, rows iter.Seq2[K, T], emit func(Block) error) error {
	as := visitor
	switch {
	case p.Question.Self && side != Left:
		return fmt.Errorf("the job has no %v table", side)
	case p.Question.Self:
		as = both
	case side == Right:
		as = resident
	}
	r := p.newRouter(emit)
	for id, item := range rows {
		r.register(side, id)
		err := r.route(record[K, T]{id, item, p.Question.Radius}, as, p.NeedsReach())
		if err != nil {
			return err
		}
	}
	return r.flush()
}

// A node is a region with its grid, or else a hyperplane with a node on each side.
// An item is on the side of the nearer pivot, and on the first if they tie.
type node struct {
	Grid   grid
	Pivots [2]int
	Base   float64 // the distance between the pivots
	Sides  [2]int  // 0 in a region
}

func (n *node) isRegion() bool { return n.Sides[0] == 0 }

// A crossing decides who must be copied across a hyperplane.
type crossing struct {
	space  *bnb.Space // for its slack and promises alone
	mutual bool
}

// sides returns the roles on each side of a hyperplane of an item that has one role
// above it, given its distances from the pivots. A role of 0 does not go there.
func (c crossing) sides(as role, distances [2]float64, base, reach float64) (roles [2]role) {
	near, far := 0, 1
	if distances[1] < distances[0] {
		near, far = 1, 0
	}
	roles[near] = as
	if as == resident || c.mutual && as == both && near == 1 { // the first side comes to it
		return roles
	}
	beyond := halfspace.Bound(c.space, distances[far], distances[near], base) > reach // false for NaN
	if !beyond {
		roles[far] = visitor
	}
	return roles
}

// A router sends records to their cells.
type router[K ID, T any] struct {
	*outbox[K, T]
	crossing
	probe bnb.Probe // to the pivots
	aim   func(T) error
}

func (p *Plan[K, T]) newRouter(emit func(Block) error) *router[K, T] {
	space := &bnb.Space{FourPoint: metric.TraitsOf(p.metric).FourPoint, Noise: p.Noise}
	r := &router[K, T]{outbox: p.newOutbox(emit), crossing: crossing{space, p.Question.mutual()}}
	r.probe, r.aim = p.pivots.Probe()
	return r
}

// route sends a record to every cell that needs it, or to its one home cell.
func (r *router[K, T]) route(rec record[K, T], as role, homeOnly bool) error {
	if r.plan.Regions() > 1 {
		if err := r.aim(rec.item); err != nil {
			return fmt.Errorf("id %v: %w", rec.id, err)
		}
	}
	h := hashOf(rec.id)
	size := r.sizeOf(rec)
	if homeOnly {
		r.descend(0, resident, 0, func(g grid, _ role) { r.put(g.home(h), as, rec, size) })
		return r.err
	}
	r.descend(0, as, rec.reach, func(g grid, as role) {
		g.spread(h, as, func(cell int, as role) { r.put(cell, as, rec, size) })
	})
	return r.err
}

// descend visits the regions below a node in which the probe's item has a role.
func (r *router[K, T]) descend(at int, as role, reach float64, visit func(grid, role)) {
	n := &r.plan.Nodes[at]
	if n.isRegion() {
		visit(n.Grid, as)
		return
	}
	distances := [2]float64{r.probe.Distance(n.Pivots[0], math.Inf(1)), r.probe.Distance(n.Pivots[1], math.Inf(1))}
	for side, as := range r.sides(as, distances, n.Base, reach) {
		if as != 0 {
			r.descend(n.Sides[side], as, reach, visit)
		}
	}
}
