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

	classes []class // by size; few enough to stay cached
}

// A class is the ranks of the sets of one size.
type class struct{ size, from, to int }

const (
	// A token has a bitmap if one set in so many has it. That takes at most eight
	// times the memory of a list, and is several times faster to count.
	bitmapShare = 256
	// lineRanks is the number of ranks to which bitmaps are padded.
	lineRanks = 64 * kernel.BitmapWords
	// noRow is the row of a token that has a list.
	noRow = -1
)

// paddedWords returns the length of a bitmap of so many ranks.
func paddedWords(ranks int) int { return ceil.Div(ranks, lineRanks) * kernel.BitmapWords }

func (x *inverted) words() int { return paddedWords(len(x.items)) }

func (x *inverted) list(token int32) []int32 { return x.ranks[x.starts[token]:x.starts[token+1]] }

func (x *inverted) bitmap(token int32) []uint64 {
	return x.bitmaps[int(x.rows[token])*x.words():][:x.words()]
}

// sets yields the sets of up to n ranks from one on.
func (x *inverted) sets(from, n int) iter.Seq2[int, []int32] {
	return func(yield func(int, []int32) bool) {
		const ahead = 8 // sets take about as long as a trip to memory
		for rank := from; rank < len(x.items) && rank-from < n; rank++ {
			kernel.Prefetch(x.family.set(int(x.items[min(rank+ahead, len(x.items)-1)])))
			if !yield(rank, x.family.set(int(x.items[rank]))) {
				return
			}
		}
	}
}

// newInverted returns an index with only those fields that are never saved.
func newInverted(sp *bnb.Space, f *family) *inverted {
	largest := 0
	for item := range sp.Len {
		largest = max(largest, len(f.set(item)))
	}
	counts := make([]int32, largest+1)
	for item := range sp.Len {
		counts[len(f.set(item))]++
	}
	x := &inverted{space: sp, family: f}
	rank := 0
	for size, count := range counts {
		if count > 0 {
			x.classes = append(x.classes, class{size, rank, rank + int(count)})
			rank += int(count)
		}
	}
	return x
}

type builder struct{}

// Build gives each core a stretch of the ranks, first to count and then to record.
func (builder) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	f, ok := sp.Data.(*family)
	if !ok {
		return nil, errors.New("an inverted index needs the metric sets.Jaccard")
	}
	x := newInverted(sp, f)
	x.rank()

	// A core has a counter for each token, which pays only if it counts to a few.
	const timesCounted = 4
	cores := min(coresFor(int64(len(f.tokens))), 1+len(f.tokens)/timesCounted/max(f.distinct, 1))
	stretch := (len(x.items)/cores/lineRanks + 1) * lineRanks
	counts := make([][]int32, cores)
	parallel.Each(cores, func(i int) { counts[i] = x.countTokens(i*stretch, stretch) })
	x.allot(counts)
	parallel.Each(cores, func(i int) { x.record(i*stretch, stretch, counts[i]) })
	return x, nil
}

// rank orders the sets by size, and then by number.
func (x *inverted) rank() {
	sizes := make([]int32, x.space.Len)
	for item := range sizes {
		sizes[item] = int32(len(x.family.set(item)))
	}
	x.items = counting.Order(sizes)
	x.sizes = make([]int32, len(sizes))
	for rank, item := range x.items {
		x.sizes[rank] = sizes[item]
	}
}

func (x *inverted) countTokens(from, n int) []int32 {
	counts := make([]int32, x.family.distinct)
	for _, set := range x.sets(from, n) {
		for _, token := range set {
			counts[token]++
		}
	}
	return counts
}

// allot gives each token a list or a bitmap. It turns each stretch's
// counts of the tokens into its first places in their lists.
func (x *inverted) allot(counts [][]int32) {
	x.starts = make([]int32, x.family.distinct+1)
	x.rows = make([]int32, x.family.distinct)
	rows := 0
	for token := range x.rows {
		start := x.starts[token]
		end := start
		for _, stretch := range counts {
			count := stretch[token]
			stretch[token] = end
			end += count
		}
		x.rows[token] = noRow
		if int(end-start) >= 64*x.words()/bitmapShare {
			x.rows[token] = int32(rows)
			rows++
			end = start
		}
		x.starts[token+1] = end
	}
	x.ranks = huge.Make[int32](int(x.starts[len(x.rows)]))
	x.bitmaps = huge.Make[uint64](rows * x.words())
}

// record enters the sets of a stretch, given its next place in each list.
func (x *inverted) record(from, n int, next []int32) {
	words := x.words()
	for rank, set := range x.sets(from, n) {
		for _, token := range set {
			if row := x.rows[token]; row != noRow {
				x.bitmaps[int(row)*words+rank>>6] |= 1 << (rank & 63)
			} else {
				x.ranks[next[token]] = int32(rank)
				next[token]++
			}
		}
	}
}

func (x *inverted) String() string {
	return fmt.Sprintf("inverted index of %d distinct elements", len(x.rows))
}
