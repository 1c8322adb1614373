package link

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/perm"
	"github.com/nearby-go/nearby/internal/progress"
	"github.com/nearby-go/nearby/sets"
)

const (
	// linkOptions is the number of a record's candidates: a match, a decoy, four rivals and a spare.
	linkOptions = 7
	// groupOptions is that number within one table, where a record may have many matches.
	groupOptions = 12
	// budgetPerOption is the number of cosines that a search may take for each candidate.
	budgetPerOption = 3
	// commonCount is the number of records from which a token is not indexed, as
	// the search would spend much of its budget on reading that token's list.
	commonCount = 1000
	// effortRecords is the size of a sheet above which both of those grow, since every token gets commoner.
	effortRecords = 100_000
	// leastTokens is the number of a record's rarest tokens that are indexed however common they are.
	leastTokens = 8
	// batchQueries is the number of queries whose vectors are held at once.
	batchQueries = 1 << 13
)

type sparse = sets.Weighted[token]

// A finder proposes, for the records of one sheet, those of the other in the same block that are most alike.
type finder struct {
	*model
	side    int // of the queries
	options int
}

// A block is the records of both sheets that have equal cells in the columns of [Options.Block].
type block struct {
	records [2][]int32
	index   *index.Index[sparse] // of the records that are searched, once it is needed
}

func (m *model) newFinder(side int) finder {
	if m.single() {
		return finder{m, side, groupOptions + 1} // a record finds itself
	}
	return finder{m, side, linkOptions}
}

func (m *model) effort() float64 {
	return max(1, math.Sqrt(float64(max(m.sheets[0].len(), m.sheets[1].len()))/effortRecords))
}

// blocks returns the blocks of the first so many records of the queries' sheet.
func (f finder) blocks(queries int) []*block {
	var blocks []*block
	byHash := map[uint64]*block{}
	for r, hash := range f.sheets[f.side].blocks[:queries] {
		b := byHash[hash]
		if b == nil {
			b = new(block)
			byHash[hash] = b
			blocks = append(blocks, b)
		}
		b.records[f.side] = append(b.records[f.side], int32(r))
	}
	other := f.sheets[1-f.side]
	for r, hash := range other.blocks[:other.len()] {
		if b := byHash[hash]; b != nil {
			b.records[1-f.side] = append(b.records[1-f.side], int32(r))
		}
	}
	return blocks
}

// search appends the candidates of some of a block's records. A query's columns count
// by their weights times emphasis, which makes up for an index that was built without weights.
func (f finder) search(ctx context.Context, pairs []pair, b *block, queries []int32, emphasis []float32) ([]pair, error) {
	items := b.records[1-f.side]
	if len(items) <= 2*f.options {
		for _, query := range queries {
			for _, item := range items {
				pairs = f.appendPair(pairs, query, item)
			}
		}
		return pairs, ctx.Err()
	}
	if b.index == nil {
		vectors, err := f.vectors(ctx, 1-f.side, items, nil)
		if err != nil {
			return nil, err
		}
		b.index, err = nearby.New(vectors, sets.Cosine[token]{})
		if err != nil {
			return nil, err
		}
	}
	vectors, err := f.vectors(ctx, f.side, queries, emphasis)
	if err != nil {
		return nil, err
	}
	found := slices.Repeat([]int32{-1}, len(queries)*f.options)
	wanted := index.Nearest(f.options).Within(math.Nextafter(1, 0)).Budget(int(budgetPerOption * math.Sqrt(f.effort()) * float64(f.options)))
	err = b.index.Each(ctx, vectors, wanted, func(i int, hits []bnb.Hit) {
		for j, hit := range hits {
			found[i*f.options+j] = items[hit.ID]
		}
	})
	for i, item := range found {
		if item >= 0 {
			pairs = f.appendPair(pairs, queries[i/f.options], item)
		}
	}
	return pairs, err
}

func (f finder) appendPair(pairs []pair, query, item int32) []pair {
	switch {
	case f.single() && query == item:
		return pairs
	case f.side == 1:
		return append(pairs, pair{first: item, second: query})
	}
	return append(pairs, pair{first: query, second: item})
}

func (f finder) vectors(ctx context.Context, side int, records []int32, emphasis []float32) ([]sparse, error) {
	vectors := make([]sparse, len(records))
	err := f.each(ctx, len(records), func(c *comparer, from, to int) {
		for i := from; i < to; i++ {
			vectors[i] = c.vector(side, records[i], emphasis, side != f.side)
		}
	})
	return vectors, err
}

// vector returns a record's vector, with only the tokens that are of use to a search.
// An item keeps its length in one more element, which no query has.
func (c *comparer) vector(side int, r int32, emphasis []float32, isItem bool) sparse {
	s := c.sheets[side]
	tokens := c.touched[:0]
	for column, own := range s.record(r) {
		scale := c.scale(side, own, column)
		if emphasis != nil {
			scale *= emphasis[column]
		}
		for _, t := range s.cellTokens(r, column) {
			if c.dense[t] == 0 {
				tokens = append(tokens, t)
			}
			c.dense[t] += scale * c.weights[t]
		}
	}
	c.touched = tokens
	useful := c.useful(tokens)
	slices.Sort(useful)

	v := sparse{Elements: make([]token, 0, len(useful)+1), Weights: make([]float32, 0, len(useful)+1)}
	for _, t := range useful {
		v.Elements = append(v.Elements, t)
		v.Weights = append(v.Weights, c.dense[t])
	}
	if isItem {
		var rest float64
		for _, t := range tokens[len(useful):] {
			rest += float64(c.dense[t] * c.dense[t])
		}
		v.Elements = append(v.Elements, token(len(c.weights)))
		v.Weights = append(v.Weights, float32(math.Sqrt(rest)))
	}
	c.erase(tokens)
	return v
}

// useful moves to the front, and returns, the tokens that can lead to another record and are not too common.
func (m *model) useful(tokens []token) []token {
	shared := partition(tokens, func(t token) bool {
		return m.counts[t][0] > 0 && m.counts[t][1] > 0 || m.single() && m.counts[t][0] > 1
	})
	count := func(t token) int32 { return max(m.counts[t][0], m.counts[t][1]) }
	common := int32(commonCount * m.effort())
	rare := partition(tokens[:shared], func(t token) bool { return count(t) < common })
	if rare >= leastTokens {
		return tokens[:rare]
	}
	slices.SortFunc(tokens[rare:shared], func(a, b token) int { return cmp.Or(cmp.Compare(count(a), count(b)), cmp.Compare(a, b)) })
	return tokens[:min(leastTokens, shared)]
}

// partition moves the tokens that pass a test to the front, and returns their number.
func partition(tokens []token, test func(token) bool) (passed int) {
	for i, t := range tokens {
		if test(t) {
			tokens[i], tokens[passed] = tokens[passed], t
			passed++
		}
	}
	return passed
}

// searchAll appends the candidates of all the queries' sheet.
func (f finder) searchAll(ctx context.Context, pairs []pair, meter progress.Meter) ([]pair, error) {
	all := f.sheets[f.side].len()
	done := 0
	for _, b := range f.blocks(all) {
		for queries := range slices.Chunk(b.records[f.side], batchQueries) {
			var err error
			pairs, err = f.search(ctx, pairs, b, queries, nil)
			if err != nil {
				return nil, err
			}
			done += len(queries)
			meter.Report(float64(done) / float64(all))
		}
		b.index = nil
	}
	return pairs, nil
}

// candidates returns the pairs that are worth comparing, in order. Within one sheet, the lower record comes first.
func (m *model) candidates(ctx context.Context) ([]pair, error) {
	queries := [2]int{m.sheets[0].len(), m.sheets[1].len()}
	if m.single() || m.many {
		queries[1] = 0
	}
	meter := m.meter.Span(doneLearning, doneSearching)
	middle := float64(queries[0]) / float64(max(queries[0]+queries[1], 1))
	pairs := make([]pair, 0, m.newFinder(0).options*(queries[0]+queries[1]))
	pairs, err := m.newFinder(0).searchAll(ctx, pairs, meter.Span(0, middle))
	if err == nil && queries[1] > 0 {
		pairs, err = m.newFinder(1).searchAll(ctx, pairs, meter.Span(middle, 1))
	}
	if m.single() {
		for i, p := range pairs {
			pairs[i] = pair{first: min(p.first, p.second), second: max(p.first, p.second)}
		}
	}
	return distinctPairs(pairs), err
}

// distinctPairs sorts pairs by their records, and drops the repeats.
func distinctPairs(pairs []pair) []pair {
	firsts := make([]int32, len(pairs))
	for i, p := range pairs {
		firsts[i] = p.first
	}
	pairs = perm.Gather(pairs, counting.Order(firsts))
	runs(pairs, func(from, to int) {
		slices.SortFunc(pairs[from:to], func(a, b pair) int { return int(a.second - b.second) })
	})
	return slices.Compact(pairs)
}
