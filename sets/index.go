package sets

import (
	"errors"
	"fmt"
	"iter"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

// An inverted index records for each token the sets that have it: in a list if
// they are few, or else in a bitmap. It knows the sets by their ranks in order
// of size, so that those of a size to match a query lie together.
type inverted struct {
	space        *bnb.Space
	family       *family
	items, sizes []int32 // of each rank
	starts       []int32 // where each token's list begins in ranks, and the last one ends
	ranks        []int32 // ascending within a list
	rows         []int32 // in bitmaps, of each token whose list is empty
	bitmaps      []uint64
}

// A token has a bitmap if one set in so many has it. That takes at most eight
// times the memory of a list, and is several times faster to count.
const bitmapShare = 256

// lineRanks is the number of ranks to which bitmaps are padded.
const lineRanks = 64 * kernel.BitmapWords

// paddedWords returns the length of a bitmap of so many ranks.
func paddedWords(ranks int) int { return ceil.Div(ranks, lineRanks) * kernel.BitmapWords }

func (x *inverted) words() int { return paddedWords(len(x.items)) }

func (x *inverted) list(token int32) []int32 { return x.ranks[x.starts[token]:x.starts[token+1]] }

func (x *inverted) bitmap(token int32) []uint64 {
	return x.bitmaps[int(x.rows[token])*x.words():][:x.words()]
}

type builder struct{}

func (builder) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	f, ok := sp.Data.(*family)
	if !ok {
		return nil, errors.New("an inverted index needs the metric sets.Jaccard")
	}
	x := &inverted{space: sp, family: f, starts: make([]int32, f.distinct+1), rows: make([]int32, f.distinct)}
	x.rank()

	// Each core takes a stretch of the ranks, as long as their counters are few beside the tokens.
	next := make([][]int32, min(parallel.Workers(), 1+len(f.tokens)/max(4*f.distinct, 1<<16)))
	stretch := (len(x.items)/len(next)/lineRanks + 1) * lineRanks
	parallel.Each(len(next), func(i int) {
		counts := make([]int32, f.distinct)
		for _, set := range x.sets(i*stretch, stretch) {
			for _, token := range set {
				counts[token]++
			}
		}
		next[i] = counts
	})
	x.allot(next)
	parallel.Each(len(next), func(i int) {
		next, words := next[i], x.words()
		for rank, set := range x.sets(i*stretch, stretch) {
			for _, token := range set {
				if row := x.rows[token]; row >= 0 {
					x.bitmaps[int(row)*words+rank>>6] |= 1 << (rank & 63)
				} else {
					x.ranks[next[token]] = int32(rank)
					next[token]++
				}
			}
		}
	})
	return x, nil
}

// sets yields the sets of up to n ranks from one on.
func (x *inverted) sets(from, n int) iter.Seq2[int, []int32] {
	return func(yield func(int, []int32) bool) {
		const ahead = 8
		for rank := from; rank < len(x.items) && rank-from < n; rank++ {
			kernel.Prefetch(x.family.set(int(x.items[min(rank+ahead, len(x.items)-1)])))
			if !yield(rank, x.family.set(int(x.items[rank]))) {
				return
			}
		}
	}
}

// allot gives each token a list or a bitmap. It turns each stretch's
// counts of the tokens into its first places in their lists.
func (x *inverted) allot(counts [][]int32) {
	rows := 0
	for token := range x.rows {
		start, end := x.starts[token], x.starts[token]
		for _, c := range counts {
			c[token], end = end, end+c[token]
		}
		x.rows[token], x.starts[token+1] = -1, end
		if int(end-start) >= 64*x.words()/bitmapShare {
			x.rows[token], x.starts[token+1] = int32(rows), start
			rows++
		}
	}
	x.ranks, x.bitmaps = huge.Make[int32](int(x.starts[len(x.rows)])), huge.Make[uint64](rows*x.words())
}

// rank orders the sets by size, and then by number.
func (x *inverted) rank() {
	sizes := make([]int, len(x.family.starts)-1)
	for item := range sizes {
		sizes[item] = len(x.family.set(item))
	}
	x.items, x.sizes = counting.Order(sizes), make([]int32, len(sizes))
	for rank, item := range x.items {
		x.sizes[rank] = int32(sizes[item])
	}
}

func (builder) Blanks(sp *bnb.Space) []bnb.Flat {
	if f, ok := sp.Data.(*family); ok {
		return []bnb.Flat{&inverted{space: sp, family: f}}
	}
	return nil
}

// Layout covers the numbering of the tokens too.
func (x *inverted) Layout() (string, []any) {
	return "inverted/1", []any{&x.items, &x.sizes, &x.starts, &x.ranks, &x.rows, &x.bitmaps}
}

func (x *inverted) String() string {
	return fmt.Sprintf("inverted index of %d distinct elements", len(x.rows))
}
