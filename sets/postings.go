package sets

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/huge"
)

// A posting says that a vector has a token, and with what weight once the vector is scaled to length 1.
type posting struct {
	Item   int32
	Weight float32
}

// postings is the inverted index of a matrix.
type postings struct {
	space  *bnb.Space
	matrix *matrix
	starts []int32   // where each token's list begins in all, and the last one ends
	all    []posting // by item within a list
	zeros  []int32   // the vectors of length 0
}

func (x *postings) list(token int32) []posting { return row(x.all, x.starts, int(token)) }

type postingsBuilder struct{}

func (postingsBuilder) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	m, ok := sp.Data.(*matrix)
	if !ok {
		return nil, errors.New("an index of weighted postings needs the metric sets.Cosine")
	}
	x := &postings{space: sp, matrix: m, starts: make([]int32, m.distinct+1), all: huge.Make[posting](len(m.tokens))}
	for _, token := range m.tokens {
		x.starts[token]++
	}
	counting.Starts(x.starts, 0)
	next := slices.Clone(x.starts)
	for item, square := range m.squares {
		scale := 0.0
		if square > 0 {
			scale = 1 / math.Sqrt(square)
		} else {
			x.zeros = append(x.zeros, int32(item))
		}
		weights := row(m.weights, m.starts, item)
		for i, token := range m.set(item) {
			x.all[next[token]] = posting{int32(item), float32(float64(weights[i]) * scale)}
			next[token]++
		}
	}
	return x, nil
}

func (postingsBuilder) Blanks(sp *bnb.Space) []bnb.Flat {
	if m, ok := sp.Data.(*matrix); ok {
		return []bnb.Flat{&postings{space: sp, matrix: m}}
	}
	return nil
}

// Layout covers the numbering of the tokens too.
func (x *postings) Layout() (string, []any) {
	return "postings/1", []any{&x.starts, &x.all, &x.zeros}
}

// Validate checks that each list ascends, and names only items that exist.
func (x *postings) Validate() error {
	if !validStarts(x.starts, x.matrix.distinct, len(x.all)) || !validList(x.zeros, x.space.Len) {
		return errLists
	}
	for token := range x.matrix.distinct {
		last := int32(-1)
		for _, p := range x.list(int32(token)) {
			if p.Item <= last {
				return errLists
			}
			last = p.Item
		}
		if int(last) >= x.space.Len {
			return errLists
		}
	}
	return nil
}

var errLists = errors.New("the lists of the inverted index do not fit its items")

// validStarts reports whether starts divides so many entries into so many lists.
func validStarts(starts []int32, lists, entries int) bool {
	return len(starts) == lists+1 && starts[0] == 0 && int(starts[lists]) == entries && slices.IsSorted(starts)
}

// validList reports whether a list ascends from 0 or more to less than n.
func validList(list []int32, n int) bool {
	return len(list) == 0 || list[0] >= 0 && int(list[len(list)-1]) < n && ascends(list)
}

func (x *postings) String() string {
	return fmt.Sprintf("weighted inverted index of %d distinct elements", x.matrix.distinct)
}
