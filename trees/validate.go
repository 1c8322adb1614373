package trees

import (
	"errors"
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/kernel"
)

// Validate checks a loaded tree; see [bnb.Flat]. It need not read the codes or the
// fences' distances, since any values there give at worst wrong answers.
func (t *tree) Validate() error {
	switch {
	case !(t.step > 0 && t.step <= math.MaxFloat64 && t.sp.Noise >= 0),
		t.duplicateGap < 0 || t.duplicateGap >= kernel.MaxCode:
		return errors.New("the tree's scale of distances is out of range")
	case t.shared < 0 || t.inner < 0 || int(t.shared) > len(t.items),
		int64(len(t.pivotCodes)) != int64(t.shared)*int64(t.codedPivots())+kernel.GapBlock:
		return errors.New("the tree's number of pivots is wrong")
	case slices.ContainsFunc(t.items, func(item int32) bool { return !t.has(item) }):
		return errors.New("the tree names an item that does not exist")
	case !t.runsAscend():
		return errors.New("the tree's nodes are not in order")
	case !t.pathsFit():
		return errors.New("the tree's fences or codes do not fit its nodes")
	}
	return nil
}

func (t *tree) has(item int32) bool { return 0 <= item && int(item) < t.sp.Len }

// runsAscend reports whether the nodes' runs divide up the arrays, so that each
// node but the root has one parent, which comes before it.
func (t *tree) runsAscend() bool {
	if len(t.nodes) < 2 {
		return false
	}
	end := len(t.nodes) - 1
	for i, n := range t.nodes[:end] {
		next := &t.nodes[i+1]
		if n.Fences > next.Fences || n.Items > next.Items || n.Children > next.Children || int(n.Children) <= i {
			return false
		}
		if !t.has(n.Least) && (t.sp.Len > 0 || n.Least != 0) {
			return false
		}
	}
	root, last := t.nodes[0], t.nodes[end]
	return root.Codes == 0 && root.Fences == 0 && root.Items == int64(t.shared) && root.Children == 1 &&
		last.Codes == int64(len(t.codes))-kernel.GapBlock && last.Fences == int64(len(t.fences)) &&
		last.Items == int64(len(t.items)) && int(last.Children) == end
}

// pathsFit reports whether each fence and each leaf's codes go with the pivots on its path.
// It also bounds the paths, which a search copies, by the size of the file.
func (t *tree) pathsFit() bool {
	type path struct{ depth, pivots int32 }
	paths := make([]path, len(t.nodes)-1)
	paths[0].pivots = t.shared
	for i := range paths {
		p := paths[i]
		n, next := &t.nodes[i], &t.nodes[i+1]
		for _, f := range t.fences[n.Fences:next.Fences] {
			if uint32(f.Pivot) >= uint32(p.pivots) || uint32(f.Rival) >= uint32(p.pivots) {
				return false
			}
		}
		items, codes := next.Items-n.Items, next.Codes-n.Codes
		if n.Children == next.Children {
			if codes != items*int64(p.pivots) || items == 0 && i > 0 {
				return false
			}
			continue
		}
		if codes != 0 || items > maxBranches || int(p.depth) > maxDepth(t.sp.Len, 1) {
			return false
		}
		for child := n.Children; child < next.Children; child++ {
			paths[child] = path{p.depth + 1, p.pivots + int32(items)}
		}
	}
	return true
}
