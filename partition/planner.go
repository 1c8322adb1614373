package partition

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// maxCells is far more tasks than an engine schedules well.
	maxCells = 1 << 20
	// maxDepth bounds the distances of routing, where only a few items can be peeled off a crowd.
	maxDepth = 40
	// minMembers are needed to judge a hyperplane.
	minMembers = 8
	// candidates are tried as pivots, in all their pairs.
	candidates = 16
	// maxJudges of a region's members judge those pairs.
	maxJudges = 512
	// maxGrowth is the copying at which a hyperplane is hopeless. To double a grid's cells costs √2.
	maxGrowth = 1.6
	// pairBytes is the bytes of blocks that take an engine as long to move as one small row.
	pairBytes = 100
)

// A planner cuts the census into regions, and keeps a cut if it moves less than a grid would.
type planner[T any] struct {
	*census[T]
	crossing crossing
	question question
	cells    int
	memory   int64
	random   *rand.Rand
}

func newPlanner[T any](job Job[T], q question) (*planner[T], error) {
	c, err := takeCensus(job, q)
	if err != nil {
		return nil, err
	}
	p := &planner[T]{
		census:   c,
		crossing: crossing{c.space, q.mutual()},
		question: q,
		memory:   cmp.Or(job.Memory, math.MaxInt64),
		random:   rand.New(rand.NewPCG(1, 2)),
	}
	rows := job.Left.Of
	if job.Right != nil {
		rows = max(rows, job.Right.Of)
	}
	forIDs := int(min(float64(rows)*registeredID/float64(p.memory), maxCells))
	p.cells = max(job.Cells, forIDs, 1)
	return p, nil
}

// A sketch is a node of a plan that is being made.
type sketch struct {
	node
	sides  [2]*sketch
	cost   float64 // the bytes that are moved
	copies float64 // the records in its cells
}

func (p *planner[T]) layOut() (layout[T], error) {
	l := layout[T]{Question: p.question, Memory: p.memory, Noise: p.space.Noise}
	root, err := p.sketch(p.members, p.cells, 0)
	if err != nil {
		return l, err
	}
	p.number(&l, root)
	if l.Count > maxCells {
		return l, fmt.Errorf("cells of %d bytes would be more than %d; give them more memory", p.memory, maxCells)
	}
	whole := p.loadOf(p.members)
	l.Copied = root.copies / max(sum(whole.rows), 1)
	return l, nil
}

func sum(byRole [both + 1]float64) float64 { return byRole[resident] + byRole[visitor] + byRole[both] }

// number adds a sketch to the layout, and returns the place of its node.
func (p *planner[T]) number(l *layout[T], s *sketch) int {
	at := len(l.Nodes)
	l.Nodes = append(l.Nodes, node{})
	n := s.node
	if s.sides[0] == nil {
		n.Grid.First = l.Count
		l.Count = min(l.Count+n.Grid.cells(), maxCells+1)
	} else {
		for i, side := range s.sides {
			l.Pivots = append(l.Pivots, p.items[n.Pivots[i]])
			n.Pivots[i] = len(l.Pivots) - 1
			n.Sides[i] = p.number(l, side)
		}
	}
	l.Nodes[at] = n
	return at
}

// sketch returns the cheapest way that it finds to make at least so many cells of a region.
func (p *planner[T]) sketch(members []member, cells, depth int) (*sketch, error) {
	l := p.loadOf(members)
	columns := l.columns(p.memory)
	cells = max(cells, columns)
	whole := p.region(l, cells, columns)
	if cells == 1 || p.space.NoTriangle || depth == maxDepth || len(members) < minMembers {
		return whole, nil
	}
	cut, err := p.cut(members, cells, depth)
	if cut == nil {
		return whole, err
	}
	if depth == 0 && p.question.K > 0 { // the first pass moves everything once more
		cut.cost += sum(l.bytes)
	}
	if cut.cost < whole.cost {
		return cut, nil
	}
	return whole, nil
}

// region returns the cheapest grid for a load.
func (p *planner[T]) region(l load, cells, columns int) *sketch {
	cost := func(g grid) float64 {
		visits := (l.rows[visitor] + l.rows[both]) * float64(g.Columns)
		return g.copies(l.bytes) + visits*float64(p.question.K)*pairBytes
	}
	g := triangleOf(cells, columns)
	if !p.question.mutual() {
		g = cheapestRectangle(cells, columns, cost)
	}
	return &sketch{node: node{Grid: g}, cost: cost(g), copies: g.copies(l.rows)}
}

// cut returns a hyperplane with a sketch on each side, or nil if none will do.
func (p *planner[T]) cut(members []member, cells, depth int) (*sketch, error) {
	pivots, found, err := p.choosePivots(members, cells)
	if !found {
		return nil, err
	}
	var distances [2][]float64
	for i, pivot := range pivots {
		distances[i], err = p.distances(pivot, members)
		if err != nil {
			return nil, err
		}
	}
	base, err := p.distances(pivots[0], []member{{item: int32(pivots[1])}})
	if err != nil {
		return nil, err
	}
	var sides [2][]member
	var rows [2]float64
	p.divide(members, distances, base[0], func(side int, m member) {
		sides[side] = append(sides[side], m)
		rows[side] += p.delegates[m.item].rows
	})
	s := &sketch{node: node{Pivots: pivots, Base: base[0]}}
	for i, cells := range share(cells, rows) {
		s.sides[i], err = p.sketch(sides[i], cells, depth+1)
		if err != nil {
			return nil, err
		}
		s.cost += s.sides[i].cost
		s.copies += s.sides[i].copies
	}
	return s, nil
}

// choosePivots returns the pair of residents whose hyperplane best parts a region without copying.
func (p *planner[T]) choosePivots(members []member, cells int) (best [2]int, found bool, err error) {
	judges := p.some(members, maxJudges)
	pivots := p.some(slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m.role == visitor }), candidates)
	distances := make([][]float64, len(pivots)) // to the judges, and then to the pivots
	for i, pivot := range pivots {
		distances[i], err = p.distances(int(pivot.item), slices.Concat(judges, pivots))
		if err != nil {
			return best, false, err
		}
	}
	least := math.Inf(1)
	for a := range pivots {
		for b := range a {
			base := distances[a][len(judges)+b]
			score := p.judge(judges, [2][]float64{distances[a], distances[b]}, base, cells)
			if base > 0 && score < least {
				least = score
				best = [2]int{int(pivots[a].item), int(pivots[b].item)}
			}
		}
	}
	return best, !math.IsInf(least, 1), nil
}

// judge returns the growth by copying, times the rows in a cell of the fuller side.
func (p *planner[T]) judge(judges []member, distances [2][]float64, base float64, cells int) float64 {
	var before float64
	for _, m := range judges {
		before += p.delegates[m.item].rows
	}
	var rows [2]float64
	p.divide(judges, distances, base, func(side int, m member) { rows[side] += p.delegates[m.item].rows })
	growth := (rows[0] + rows[1]) / before
	if growth > maxGrowth || max(rows[0], rows[1]) >= before {
		return math.Inf(1)
	}
	fullest := 0.0
	for side, cells := range share(cells, rows) {
		// A side with few judges may have more rows than they show, which favours even cuts.
		doubt := math.Sqrt(rows[side] * before / float64(len(judges)))
		fullest = max(fullest, (rows[side]+doubt)/float64(cells))
	}
	return growth * fullest
}

// divide sends each member to the sides of a hyperplane that it would be routed to.
func (p *planner[T]) divide(members []member, distances [2][]float64, base float64, send func(side int, m member)) {
	for i, m := range members {
		roles := p.crossing.sides(m.role, [2]float64{distances[0][i], distances[1][i]}, base, p.delegates[m.item].reach)
		for side, as := range roles {
			if as != 0 {
				send(side, member{m.item, as})
			}
		}
	}
}

// share divides two cells or more between the sides, by their rows.
func share(cells int, rows [2]float64) [2]int {
	first := int(math.Round(float64(cells) * rows[0] / (rows[0] + rows[1])))
	first = min(max(first, 1), cells-1)
	return [2]int{first, cells - first}
}

func (p *planner[T]) distances(from int, to []member) ([]float64, error) {
	items := make([]int32, len(to))
	for i, m := range to {
		items[i] = m.item
	}
	out := make([]float64, len(to))
	return out, p.space.Distances(from, items, out)
}

// some returns all the members, or n of them at random.
func (p *planner[T]) some(members []member, n int) []member {
	if len(members) <= n {
		return members
	}
	chosen := make([]member, n)
	for i := range chosen {
		chosen[i] = members[p.random.IntN(len(members))]
	}
	return chosen
}
