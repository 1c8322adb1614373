package kernel

import (
	"math"
	"slices"
)

const (
	// LeafGroups is the number of groups in a leaf that a [Descent] takes.
	LeafGroups = 4
	// MaxDepth is the most levels of nodes above those leaves.
	MaxDepth = 8

	leafPoints = LeafGroups * Group
	maxTagged  = Tags / leafPoints // the leaves whose points the tags can tell apart

	// descentWords is about the most that one call reads: enough for the call to cost nothing.
	descentWords = 1 << 15
	// noShortKey is greater than every short key.
	noShortKey = math.MaxInt32
	// leastNormal is the bits of the least float32 that is not denormal, on which CPUs are slow.
	leastNormal = 1 << 23
	// rootBias, added to half the bits of a float32, gives a tangent of its root: up to 6% more, and far sooner.
	rootBias = 127 << 22
)

// A Descent finds the points with the least sums from a query in a tree of boxes. It
// goes depth first, to the nearest child first, and passes over all beyond a limit.
//
// The nodes below Inner are groups of boxes, as for [Near], whose last word is the
// number of their first child. The root is node 0. The other nodes are the leaves.
//
// A sum ranks as a short key; see [Lanes]. Once Places points have been met, the limit is
// at least Linear·s + Root·√s + Constant, for the greatest sum s of the last one's key.
type Descent struct {
	Term          Term // not Product
	Query         []float32
	Boxes, Leaves []uint32
	Inner, Nodes  int
	Prefetch      bool // each leaf while it reads the one before

	Places                 int     // from 1 to Group
	Linear, Root, Constant float32 // none is negative

	*descent
}

// A descent is the state between two calls. The generator has its layout.
type descent struct {
	best   Lanes                 // ascending; a key's tag counts the points of tagged
	_      [LeafGroups - 1]Lanes // where the assembly keeps a leaf's later rounds
	tagged [maxTagged]int32      // the leaves that had a point within the limit
	path   [MaxDepth + 1]branch  // the first has no children

	limit int32 // the greatest key within it
	next  int32 // the node to visit, or one of the ends below
	depth int32
	tags  int32 // in use
}

// A branch is a node on the path.
type branch struct {
	children Lanes // their keys, tagged with their lanes; noShortKey once visited
	first    int32
	_        [Group - 1]int32 // makes its size a power of two
}

// The ends of a descent.
const (
	finished  = -1
	abandoned = -2 // the tags have run out, or the tree is malformed
)

// Start begins at the root, with a limit on the sums that is finite and not negative.
func (d *Descent) Start(limit float32) {
	if d.descent == nil {
		d.descent = new(descent)
	}
	const none = noShortKey
	d.best = Lanes{none, none, none, none, none, none, none, none, none, none, none, none, none, none, none, none}
	d.limit = shortKey(limit, 0, Tags-1)
	d.next = 0
	d.depth = 0
	d.tags = 0
}

// Running reports whether there are nodes left for [Descent.Run].
func (d *Descent) Running() bool { return d.next >= 0 }

// Run visits some more nodes, and counts them.
func (d *Descent) Run() int {
	dim := len(d.Query)
	leafWords := LeafGroups * groupWords(Points, dim)
	_ = d.Boxes[d.Inner*groupWords(Boxes, dim)-1]
	_ = d.Leaves[(d.Nodes-d.Inner)*leafWords-1]
	_ = d.best[d.Places-1]
	most := int(descentWords/uint32(leafWords)) + 1
	if active == portable {
		return d.runPortable(most)
	}
	ahead := 0
	if d.Prefetch {
		ahead = leafWords
	}
	if active == neon {
		return most - descendNEON(&d.Query[0], dim, &d.Boxes[0], &d.Leaves[0], d.Inner, d.Nodes, int(d.Term), ahead, d.Places, d.Linear, d.Root, d.Constant, most, &d.best[0])
	}
	return most - descendAVX2(&d.Query[0], dim, &d.Boxes[0], &d.Leaves[0], d.Inner, d.Nodes, int(d.Term), ahead, d.Places, d.Linear, d.Root, d.Constant, most, &d.best[0])
}

// Limit returns the limit so far.
func (d *Descent) Limit() float32 { return math.Float32frombits(uint32(d.limit)) }

// Abandoned reports whether it has ended early, as it does if 64 leaves had points within the limit.
func (d *Descent) Abandoned() bool { return d.next == abandoned }

// Keys writes the keys of the least points within the limit, and counts them. If they
// are fewer than Group, they are all. Their sums are rounded down, and ascend. Their
// tags count the points of all leaves.
func (d *Descent) Keys(keys *[Group]Key) int {
	state := d.descent
	limit := state.limit
	for i, key := range &state.best {
		if key > limit {
			return i
		}
		tag := uint32(key) % Tags
		position := uint32(state.tagged[tag/leafPoints])*leafPoints + tag%leafPoints
		keys[i] = Key(uint32(key)-tag)<<32 | Key(position)
	}
	return Group
}

func (d *Descent) runPortable(most int) (visits int) {
	for ; visits < most && d.Running(); visits++ {
		switch node := int(d.next); {
		case node >= d.Nodes || node < d.Inner && d.depth == MaxDepth:
			d.next = abandoned
		case node < d.Inner:
			d.branchOut(node)
			d.pick()
		case d.rank(node - d.Inner):
			d.pick()
		default:
			d.next = abandoned
		}
	}
	return visits
}

// shortKey returns a sum's bits, without the sign and with a tag in place of the last few.
func shortKey(sum float32, tagBits, tag int32) int32 {
	return int32(math.Float32bits(sum)&math.MaxInt32)&^tagBits | tag
}

// branchOut puts an inner node on the path.
func (d *Descent) branchOut(node int) {
	size := groupWords(Boxes, len(d.Query))
	boxes := d.Boxes[node*size:][:size]
	d.depth++
	b := &d.path[d.depth]
	b.first = int32(boxes[size-1])
	for lane, sum := range groupSums(d.Term, Boxes, d.Query, boxes) {
		b.children[lane] = shortKey(sum, Group-1, int32(lane))
	}
}

// pick chooses the nearest child of the deepest node that has one within the limit.
func (d *Descent) pick() {
	for ; d.depth > 0; d.depth-- {
		b := &d.path[d.depth]
		key := slices.Min(b.children[:])
		if key <= d.limit {
			b.children[key%Group] = noShortKey
			d.next = (b.first + key%Group) & math.MaxInt32
			return
		}
	}
	d.next = finished
}

// rank takes the points of a leaf, unless that needs tags and there are none.
func (d *Descent) rank(leaf int) bool {
	size := groupWords(Points, len(d.Query))
	tagged := false
	for group := range LeafGroups {
		for lane, sum := range groupSums(d.Term, Points, d.Query, d.Leaves[(leaf*LeafGroups+group)*size:]) {
			key := shortKey(sum, Tags-1, 0)
			if key > d.limit {
				continue
			}
			if d.tags == Tags {
				return false
			}
			tagged = true
			d.insert(key | (d.tags + int32(group*Group+lane)))
		}
	}
	if tagged {
		d.tagged[d.tags/leafPoints] = int32(leaf)
		d.tags += leafPoints
	}
	return true
}

// insert puts a key in its place, and lowers the limit.
func (d *Descent) insert(key int32) {
	i := Group - 1
	if key > d.best[i] {
		return
	}
	for ; i > 0 && key < d.best[i-1]; i-- {
		d.best[i] = d.best[i-1]
	}
	d.best[i] = key

	bits := uint32(max(d.best[d.Places-1]|(Tags-1), leastNormal))
	sum, root := math.Float32frombits(bits), math.Float32frombits(bits/2+rootBias)
	limit := float32(sum*d.Linear) + d.Constant + float32(root*d.Root)      // the conversions forbid fusing
	d.limit = int32(min(math.Float32bits(limit)|(Tags-1), uint32(d.limit))) // a NaN has higher bits
}
