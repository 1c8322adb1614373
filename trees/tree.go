package trees

import (
	"fmt"

	"github.com/nearby-go/nearby/bnb"
)

// A tree is what every metric tree is built into. The trees differ in how they
// partition, and in the fences by which they describe the parts.
//
// The pivots that a node knows are numbered along its path: first those that the
// whole tree shares, then those of each node from the root down.
type tree struct {
	sp   *bnb.Space
	name string

	shared  int32   // the number of shared pivots
	inner   int32   // and of all others
	step    float64 // the distance that one unit of a code stands for
	spacing float64 // a typical distance between near neighbours

	// Above scanRadius, which is mostly +Inf, the shared pivots rule out next to nothing.
	// A search then looks for near duplicates, whose gaps are at most duplicateGap, and failing those scans.
	scanRadius   float64
	duplicateGap int16

	nodes      []node // breadth first, then one more that marks the ends
	fences     []fence
	items      []int32 // the shared pivots, then each inner node's pivots and each leaf's items
	codes      []int16 // the leaves' distances to the pivots on their paths
	pivotCodes []int16 // the first shared pivots' distances to all of them, as one block
}

// A node owns a run of each array, which ends where the next node's begins.
type node struct {
	Codes, Fences, Items int64
	Children             int32
	Least                int32 // the lowest item below, which would win a tie
}

// A fence is a fact about the items of a node, from which a lower bound follows.
type fence struct {
	Kind         int64
	Pivot, Rival int32
	Low, High    float64
}

// The kinds of fence. Each is explained where its bound is.
const (
	shell = iota
	hyperplane
	innerOverlap
	outerOverlap
)

// overlaps reports whether an item can be in several nodes, as in a post-office tree.
func (t *tree) overlaps() bool { return len(t.items) > t.sp.Len }

func (t *tree) String() string { return fmt.Sprintf("%s, %d shared pivots", t.name, t.shared) }

// Layout implements [bnb.Flat].
func (t *tree) Layout() (string, []any) {
	return t.name + "/3", []any{
		&t.shared, &t.inner, &t.step, &t.spacing, &t.scanRadius, &t.duplicateGap,
		&t.nodes, &t.fences, &t.items, &t.codes, &t.pivotCodes,
	}
}

func blank(sp *bnb.Space, name string) []bnb.Flat { return []bnb.Flat{&tree{sp: sp, name: name}} }
