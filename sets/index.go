package sets

import (
	"errors"
	"fmt"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
)

// An inverted index records for each token the sets that have it: in a list if
// they are few, or else in a bitmap. It knows the sets by their ranks in order
// of size, so that those of a size to match a query lie together.
type inverted struct {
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

// words returns the length of a bitmap.
func (x *inverted) words() int {
	return (len(x.items) + lineRanks - 1) / lineRanks * kernel.BitmapWords
}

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
	x := &inverted{family: f, starts: make([]int32, f.distinct+1), rows: make([]int32, f.distinct)}
	x.rank()

	unfilled := make([]int32, f.distinct) // places in each list
	for _, token := range f.tokens {
		unfilled[token]++
	}
	rows := 0
	for token, n := range unfilled {
		if int(n) >= 64*x.words()/bitmapShare {
			x.rows[token], unfilled[token] = int32(rows), 0
			rows++
		}
		x.starts[token+1] = x.starts[token] + unfilled[token]
	}
	x.ranks, x.bitmaps = make([]int32, x.starts[f.distinct]), huge.Make[uint64](rows*x.words())
	for rank, item := range x.items {
		for _, token := range f.set(int(item)) {
			if unfilled[token] == 0 {
				x.bitmap(token)[rank/64] |= 1 << (rank % 64)
			} else {
				x.ranks[x.starts[token+1]-unfilled[token]] = int32(rank)
				unfilled[token]--
			}
		}
	}
	return x, nil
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
		return []bnb.Flat{&inverted{family: f}}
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
