package join

import (
	"iter"
	"slices"
)

// A forest is a union-find over some ids. A tree's root is its lowest id.
type forest struct {
	ids    []int // ascending
	parent []int // by place in ids
}

func newForest(ids []int) forest {
	f := forest{ids, make([]int, len(ids))}
	for i := range f.parent {
		f.parent[i] = i
	}
	return f
}

func (f *forest) place(id int) int {
	if id < len(f.ids) && f.ids[id] == id { // no id is missing before it
		return id
	}
	i, _ := slices.BinarySearch(f.ids, id)
	return i
}

func (f *forest) root(i int) int {
	for f.parent[i] != i {
		f.parent[i] = f.parent[f.parent[i]]
		i = f.parent[i]
	}
	return i
}

func (f *forest) union(a, b int) {
	a, b = f.root(f.place(a)), f.root(f.place(b))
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
