package sets

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

const (
	// blockItems is the number of items whose sums fit the first-level cache.
	blockItems = kernel.Sums
	// unit stands for 1 in a weight or a sum. It leaves an int16 room for the sign and for rounding up.
	unit = 1 << kernel.ProductBits
	// tiers is the number of classes of common tokens. Those of tier 0 are in about one
	// vector in 1<<firstTierBits, and each further tier adds those that are half as common.
	tiers         = 8
	firstTierBits = 3
)

// A posting has an item's place within its block in the low half. The high half
// is the token's weight in units, once the vector is scaled to length 1.
type posting = int32

// A list has a run of postings for each block in which some vectors have a token.
// A header leads each run.
type list []posting

const headerCountBits = 15 // enough for blockItems

func header(block, count int) posting { return posting(uint32(block)<<headerCountBits | uint32(count)) }

// block returns that of the first run.
func (l list) block() int { return int(uint32(l[0]) >> headerCountBits) }

// count returns the length of the first run.
func (l list) count() int { return int(l[0] & (1<<headerCountBits - 1)) }

// cut returns the first run, and the list of the others.
func (l list) cut() (run []posting, rest list) {
	end := 1 + l.count()
	return l[1:end], l[end:]
}

// postings is the inverted index of a matrix. Its weights are rounded, and only serve to reject.
type postings struct {
	space  *bnb.Space
	matrix *matrix
	starts []int32 // where each token's list begins in lists, and the last one ends
	lists  []posting
	tails  []uint8 // see tail
	zeros  []int32 // the vectors of length 0
}

func (x *postings) list(token int32) list { return row(x.lists, x.starts, int(token)) }

// tierOf returns the first tier that has a token, or tiers if it is too rare for any.
func (x *postings) tierOf(token int32) int {
	oneIn := uint32(x.space.Len) / uint32(max(len(x.list(token)), 1))
	return min(bits.Len32(oneIn>>firstTierBits), tiers)
}

// tail returns for each vector the share of its length that lies in the tokens of a tier, in 255ths and rounded up.
func (x *postings) tail(tier int) []uint8 { return x.tails[tier*x.padded():][:x.padded()] }

func (x *postings) padded() int { return ceil.Div(x.space.Len, kernel.SumsStep) * kernel.SumsStep }

type postingsBuilder struct{}

func (postingsBuilder) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	m, ok := sp.Data.(*matrix)
	if !ok {
		return nil, errors.New("a weighted inverted index needs the metric sets.Cosine")
	}
	x := &postings{space: sp, matrix: m}
	if err := x.allot(); err != nil {
		return nil, err
	}
	jobs := []func(){x.fillLists, x.fillTails}
	return x, parallel.For(context.Background(), coresFor(int64(len(m.tokens))), len(jobs), func(_, i int) error {
		jobs[i]()
		return nil
	})
}

// allot makes room for each token's postings and headers.
func (x *postings) allot() error {
	m := x.matrix
	x.starts = make([]int32, m.distinct+1)
	blocks := make([]int32, m.distinct) // up to the last that has the token
	total := int64(len(m.tokens))
	for item := range x.space.Len {
		block := int32(item/blockItems + 1)
		for _, token := range m.set(item) {
			x.starts[token]++
			if blocks[token] != block {
				blocks[token] = block
				x.starts[token]++
				total++
			}
		}
	}
	if total > math.MaxInt32 {
		return fmt.Errorf("the vectors need %d postings, more than the limit of %d", total, math.MaxInt32)
	}
	x.lists = huge.Make[posting](int(counting.Starts(x.starts, 0)))
	return nil
}

func (x *postings) fillLists() {
	m := x.matrix
	headers := slices.Clone(x.starts) // of each token's latest run
	for item, square := range m.squares {
		scale := 0.0
		if square > 0 {
			scale = unit / math.Sqrt(square)
		} else {
			x.zeros = append(x.zeros, int32(item))
		}
		block, place := item/blockItems, item%blockItems
		weights := row(m.weights, m.starts, item)
		for i, token := range m.set(item) {
			l := list(x.lists[headers[token]:])
			if l[0] != 0 && l.block() != block {
				headers[token] += int32(1 + l.count())
				_, l = l.cut()
			}
			count := l.count() + 1
			l[0] = header(block, count)
			l[count] = posting(math.RoundToEven(float64(weights[i])*scale))<<16 | posting(place)
		}
	}
}

func (x *postings) fillTails() {
	m := x.matrix
	tierOf := make([]uint8, m.distinct)
	for token := range tierOf {
		tierOf[token] = uint8(x.tierOf(int32(token)))
	}
	stride := x.padded()
	x.tails = make([]uint8, tiers*stride)
	for item, whole := range m.squares {
		var added [tiers + 1]float64 // to the squared length, by each tier
		weights := row(m.weights, m.starts, item)
		for i, token := range m.set(item) {
			added[tierOf[token]] += float64(weights[i]) * float64(weights[i])
		}
		square := 0.0
		for tier := range tiers {
			square += added[tier]
			if square > 0 {
				x.tails[tier*stride+item] = uint8(min(math.MaxUint8*math.Sqrt(square/whole)+1, math.MaxUint8))
			}
		}
	}
}

func (x *postings) String() string {
	return fmt.Sprintf("weighted inverted index of %d distinct elements", x.matrix.distinct)
}
