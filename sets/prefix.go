package sets

import (
	"iter"
	"math/bits"
	"sort"
	"sync"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A prefixJoin finds the close pairs of sets by their rarest tokens, as AllPairs does.
//
// If the rarest token that two sets share is the i-th rarest of a set of size n, they
// share at most n - i. So a set need only be in the buckets of a prefix of its tokens.
// There it is compared with the earlier sets by signatures, in which each token flips one bit:
//
//	popcount(signature(x) ^ signature(y)) ≤ |x △ y| ≤ 2·|x|·r/(2 - r), for |y| ≤ |x|.
type prefixJoin struct {
	*inverted
	radius float64
	words  int // in a signature

	plans      []plan   // of each rank
	signatures []uint64 // likewise
	prefixes   []int32  // the buckets that each rank visits, ascending

	entries []int32  // the ranks that wait in one bucket after another
	columns []uint64 // their signatures, for the kernel
	visits  []visit
}

// A plan is what a radius means for a set.
type plan struct {
	visits   int32 // the tokens in whose buckets it may find one that is no larger
	waits    int32 // and those in which it may be found by one that is no smaller
	from     int32 // the first rank that is large enough
	distinct int32 // the most elements that only one of a pair has

	start, filled int32 // its place in prefixes, and its length so far
}

// A visit is a set, and the entries of a bucket that it is compared with.
type visit struct {
	rank, bucket int32
	distinct     int32 // its plan's, which would be a trip to memory
	entries      kernel.Span
}

const (
	// Beyond maxPrefixRadius, prefixes are about half of each set, and seldom repay their making.
	maxPrefixRadius = 0.45
	// A signature tells far from near if it has bitsPerDistinct for each element that may differ.
	bitsPerDistinct = 6
	maxWords        = 4
	// spanEntries are compared in one call of the kernel, in a few microseconds.
	spanEntries = 1 << 12
	// taskCost is about the most nanoseconds that a task spends on signatures.
	taskCost = 1 << 18
)

// The costs that choose between this join and searches, roughly in nanoseconds; see BenchmarkJoin.
const (
	visitCost     = 30
	signatureCost = 0.25 // for each word
	searchCost    = 1000 // before it counts anything
	sampledVisits = 1024
)

// prefixTasks returns the tasks of a prefixJoin, or nil if searches would be faster.
func (x *inverted) prefixTasks(radius float64) []iter.Seq[bnb.Pair] {
	if len(x.items) == 0 || radius < 0 || radius > maxPrefixRadius {
		return nil
	}
	j := planJoin(x, radius)
	median := j.plans[len(j.plans)/2]
	words := 1 + int(median.distinct)/(64/bitsPerDistinct)
	if words > maxWords {
		return nil
	}
	j.fillBuckets()
	j.sign(words)
	if j.cost() > j.costOfSearches() {
		return nil
	}
	return j.tasks()
}

func planJoin(x *inverted, radius float64) *prefixJoin {
	j := &prefixJoin{inverted: x, radius: radius}
	j.plans = make([]plan, len(j.items))
	var visits, waits int32
	for i, c := range j.classes {
		beyond := func(shared, other int) bool { return jaccard(shared, c.size, other) > j.radius }
		smallest := sort.Search(i, func(i int) bool { return !beyond(j.classes[i].size, j.classes[i].size) })
		tokens := max(c.size, 1) // the empty sets have a bucket of their own
		p := plan{
			visits:   int32(sort.Search(tokens, func(i int) bool { return beyond(c.size-i, c.size-i) })),
			waits:    int32(sort.Search(tokens, func(i int) bool { return beyond(c.size-i, c.size) })),
			from:     int32(j.classes[smallest].from),
			distinct: int32(2*float64(c.size)*j.radius/(2-j.radius) + countSlack),
		}
		for rank := c.from; rank < c.to; rank++ {
			p.start = visits
			j.plans[rank] = p
			visits += p.visits
			waits += p.waits
		}
	}
	j.prefixes = make([]int32, visits)
	j.visits = make([]visit, 0, visits)
	j.entries = make([]int32, 0, waits)
	return j
}

// fillBuckets goes through the tokens from the rarest on, so no set needs sorting.
func (j *prefixJoin) fillBuckets() {
	open := make([]uint64, paddedWords(len(j.items))) // the ranks whose prefixes are not full
	for rank := range j.items {
		open[rank/64] |= 1 << (rank % 64)
	}
	for bucket, ranks := range j.buckets(open) {
		from := int32(len(j.entries))
		for _, rank := range ranks {
			if open[rank/64]>>(rank%64)&1 == 0 {
				continue
			}
			p := &j.plans[rank]
			j.prefixes[p.start+p.filled] = bucket
			p.filled++
			if p.filled == p.visits {
				open[rank/64] &^= 1 << (rank % 64)
			}
			to := int32(len(j.entries))
			for from < to && j.entries[from] < p.from {
				from++
			}
			if from < to {
				j.visits = append(j.visits, visit{rank, bucket, p.distinct, kernel.Span{From: from, To: to}})
			}
			if p.filled <= p.waits {
				j.entries = append(j.entries, rank)
			}
		}
	}
}

// buckets yields the empty sets, and then those of each token, from the rarest on.
// It may leave out the ranks that are not open.
func (j *prefixJoin) buckets(open []uint64) iter.Seq2[int32, []int32] {
	return func(yield func(int32, []int32) bool) {
		var ranks []int32
		for rank := 0; rank < len(j.sizes) && j.sizes[rank] == 0; rank++ {
			ranks = append(ranks, int32(rank))
		}
		if !yield(-1, ranks) {
			return
		}
		for bucket, token := range counting.Order(j.frequencies()) {
			list := j.list(token)
			if len(list) == 0 {
				ranks = appendBits(ranks[:0], j.bitmap(token), open)
				list = ranks
			}
			if !yield(int32(bucket), list) {
				return
			}
		}
	}
}

// appendBits appends the places of the bits that two bitmaps share.
func appendBits(places []int32, a, b []uint64) []int32 {
	for i, word := range a {
		for word &= b[i]; word != 0; word &= word - 1 {
			places = append(places, int32(64*i+bits.TrailingZeros64(word)))
		}
	}
	return places
}

// frequencies returns the number of sets that have each token.
func (j *prefixJoin) frequencies() []int32 {
	counts := make([]int32, j.family.distinct)
	for _, token := range j.family.tokens {
		counts[token]++
	}
	return counts
}

// sign works out signatures of so many words.
func (j *prefixJoin) sign(words int) {
	const spread = 0x9e3779b1 // 2³² over the golden ratio, whose multiples lie evenly
	j.words = words
	size := 64 * uint64(words)
	j.signatures = make([]uint64, len(j.items)*j.words)
	for rank, set := range j.sets(0, len(j.items)) {
		signature := j.signature(int32(rank))
		for _, token := range set {
			bit := uint64(uint32(token)*spread) * size >> 32
			signature[bit/64] ^= 1 << (bit % 64)
		}
	}
	j.columns = make([]uint64, len(j.entries)*j.words+kernel.BitsPadding)
	for i, rank := range j.entries {
		for w, word := range j.signature(rank) {
			j.columns[w*len(j.entries)+i] = word
		}
	}
}

func (j *prefixJoin) signature(rank int32) []uint64 {
	return j.signatures[int(rank)*j.words:][:j.words]
}

// near returns, in the memory of dst, the first entries of a visit that pass by their signatures. It cuts those off the visit.
func (j *prefixJoin) near(dst []kernel.Match, v *visit) []kernel.Match {
	span := v.entries
	span.To = span.From + int32(min(span.Len(), spanEntries))
	v.entries.From = span.To
	const allBits = ^uint64(0)
	return kernel.NearBits(dst[:0], j.columns, len(j.entries), []kernel.Span{span}, j.signature(v.rank), allBits, int(v.distinct))
}

func (j *prefixJoin) signaturesCost(v visit) float64 {
	return visitCost + signatureCost*float64(v.entries.Len())*float64(j.words)
}

// cost estimates the join's from a sample.
func (j *prefixJoin) cost() (sum float64) {
	const leastStep = 16 // keeps the sample cheap beside a small join
	step := max(len(j.visits)/sampledVisits, leastStep)
	var matches []kernel.Match
	for i := step / 2; i < len(j.visits); i += step {
		v := j.visits[i]
		sum += j.signaturesCost(v)
		for v.entries.Len() > 0 {
			matches = j.near(matches, &v)
			sum += float64(len(matches)) * (setCost + elementCost*float64(j.sizes[v.rank]))
		}
	}
	return sum * float64(step)
}

// costOfSearches is that of counting what each set shares with all that may be near.
func (j *prefixJoin) costOfSearches() (sum float64) {
	for rank, p := range j.plans {
		words := float64(rank-int(p.from)) / 64
		sum += searchCost + words*(wordCost+bitmapCost*float64(j.sizes[rank]))
	}
	return sum
}

// A comparer is the memory of one task at a time.
type comparer struct {
	*prefixJoin
	query   *probe
	matches []kernel.Match
}

// tasks cuts the visits into stretches of equal work.
func (j *prefixJoin) tasks() []iter.Seq[bnb.Pair] {
	comparers := &sync.Pool{New: func() any { return &comparer{prefixJoin: j, query: j.joinProbe()} }}
	tasks := []iter.Seq[bnb.Pair]{} // none, but not nil
	for rest := j.visits; len(rest) > 0; {
		n := 0
		for cost := 0.0; n < len(rest) && cost < taskCost; n++ {
			cost += j.signaturesCost(rest[n])
		}
		visits := rest[:n]
		rest = rest[n:]
		tasks = append(tasks, func(yield func(bnb.Pair) bool) {
			c := comparers.Get().(*comparer)
			defer comparers.Put(c)
			for i, v := range visits {
				const ahead = 4 // visits take about as long as a trip to memory
				kernel.Prefetch(j.signature(visits[min(i+ahead, n-1)].rank))
				if !c.compare(v, yield) {
					return
				}
			}
		})
	}
	return tasks
}

// compare yields the pairs of a visit, and reports whether to go on. A pair
// belongs to the first bucket in which it meets.
func (c *comparer) compare(v visit, yield func(bnb.Pair) bool) bool {
	a := -1 // the visitor's item, once the probe is aimed at it
	for v.entries.Len() > 0 {
		c.matches = c.near(c.matches, &v)
		for _, m := range c.matches {
			other := c.entries[m.Item]
			if c.metBefore(v, other) {
				continue
			}
			if a < 0 {
				a = c.query.aimAtTurn(int(v.rank))
			}
			var pair bnb.Pair
			b := int(c.items[other])
			if d := c.query.Distance(b, c.radius); d <= c.radius {
				pair = bnb.Pair{A: min(a, b), B: max(a, b), Distance: d}
			}
			if !yield(pair) {
				return false
			}
		}
		if (len(c.matches) > 0 || v.entries.Len() > 0) && !yield(bnb.Pair{}) {
			return false
		}
	}
	return true
}

// metBefore reports whether a visitor shares an earlier bucket with another set. Both prefixes have the visit's own.
func (j *prefixJoin) metBefore(v visit, other int32) bool {
	a, b := j.prefixes[j.plans[v.rank].start:], j.prefixes[j.plans[other].start:]
	for a[0] != b[0] {
		if a[0] < b[0] {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return a[0] != v.bucket
}
