package index

import (
	"errors"
	"iter"
)

// Stream yields the neighbours that Search would return, nearest first, and
// finds them only as they are needed. It sees the index as it is now. An error
// is the last thing yielded. The query must be exact.
func (x *Index[T]) Stream(q T, query Query) iter.Seq2[Neighbor[T], error] {
	return stream(x.Snapshot().SearchInto, q, query)
}

const (
	// firstRound is the number of neighbours that a stream finds at first.
	firstRound = 10
	// roundGrowth is the least factor between two rounds. The last then costs most of the total.
	roundGrowth = 4
	// callsPerNeighbor is how many distances take as long as to keep a neighbour. A search
	// that measures much may so be asked for many more, almost for free.
	callsPerNeighbor = 16
)

// stream searches for ever more neighbours, since every structure is fastest with a radius to prune by.
func stream[T any](search func(*Result[T], T, Query) error, q T, query Query) iter.Seq2[Neighbor[T], error] {
	return func(yield func(Neighbor[T], error) bool) {
		if (!query.goal.Exact() || query.goal.Miss > 0) && query.goal.K != 0 {
			yield(Neighbor[T]{}, errors.New("a stream is exact, and takes neither an epsilon nor a budget, nor a recall below 1"))
			return
		}
		var r Result[T]
		for done, k := 0, min(firstRound, query.goal.K); ; {
			if err := search(&r, q, query.Nearest(k)); err != nil {
				yield(Neighbor[T]{}, err)
				return
			}
			for _, hit := range r.Neighbors[min(done, len(r.Neighbors)):] {
				if !yield(hit, nil) {
					return
				}
			}
			if len(r.Neighbors) < k || k == query.goal.K {
				return
			}
			done = k
			more := max(roundGrowth*int64(k), r.Calls/callsPerNeighbor)
			k = int(min(more, int64(query.goal.K)))
		}
	}
}
