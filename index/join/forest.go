package join

import (
	"iter"
	"slices"
)

// An idList is some ids, ascending. Arrays beside it are indexed by place.
type idList []int

func (ids idList) place(id int) int {
	if id < len(ids) && ids[id] == id { // no id is missing before it
		return id
	}
	i, _ := slices.BinarySearch(ids, id)
	return i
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
	f := forest{ids, make([]int, len(ids))}
	for i := range f.parent {
		f.parent[i] = i
	}
	return f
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
	next := make([]int, len(f.ids)) // a list from each root, which 0 ends
	for i := range slices.Backward(next) {
		if root := f.root(i); root != i {
			next[i], next[root] = next[root], i
		}
	}
	return func(yield func([]int) bool) {
		var group []int
		for root, i := range next {
			if i == 0 || f.parent[root] != root {
				continue
			}
			group = append(group[:0], f.ids[root])
			for ; i != 0; i = next[i] {
				group = append(group, f.ids[i])
			}
			if !yield(slices.Clone(group)) {
				return
			}
		}
	}
}
