package join

import (
	"iter"
	"slices"

	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/perm"
)

// An idList is some ids, ascending. Arrays beside it are indexed by place.
type idList []int

// place looks only as far below an id as there are ids missing.
func (ids idList) place(id int) int {
	last := len(ids) - 1
	missing := ids[last] - last
	from := max(id-missing, 0)
	i, _ := slices.BinarySearch(ids[from:min(id, last)], id)
	return from + i
}

// without returns the ids at the places that are not marked.
func (ids idList) without(marked []bool) (rest []int) {
	for i, id := range ids {
		if !marked[i] {
			rest = append(rest, id)
		}
	}
	return rest
}

// A forest is a union-find over some ids. A tree's root is its lowest id.
type forest struct {
	ids    idList
	parent []int
}

func newForest(ids []int) forest {
	return forest{ids, perm.Identity[int](len(ids))}
}

func (f *forest) root(i int) int {
	for f.parent[i] != i {
		f.parent[i] = f.parent[f.parent[i]]
		i = f.parent[i]
	}
	return i
}

func (f *forest) union(a, b int) {
	a, b = f.root(f.ids.place(a)), f.root(f.ids.place(b))
	f.parent[max(a, b)] = min(a, b)
}

// groups yields the ids of each tree that has more than one.
func (f *forest) groups() iter.Seq[[]int] {
	for i, parent := range f.parent { // which comes first, and so points to its root by now
		f.parent[i] = f.parent[parent]
	}
	order := counting.Order(f.parent)
	return func(yield func([]int) bool) {
		var group []int
		for n, i := range order {
			group = append(group, f.ids[i])
			if n+1 < len(order) && f.parent[order[n+1]] == f.parent[i] {
				continue
			}
			if len(group) > 1 && !yield(slices.Clone(group)) {
				return
			}
			group = group[:0]
		}
	}
}
