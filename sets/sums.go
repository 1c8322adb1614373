package sets

import "math"

// blockItems is the number of items whose sums fit the first-level cache.
const blockItems = 1 << 13

// sparseBlock is the number of postings below which it is quicker to clear their sums one by one.
const sparseBlock = blockItems / 16

// A term is one token of a query.
type term struct {
	weight float32   // in the query, scaled to length 1
	list   []posting // all the token's
	from   int       // the postings of the current block are list[from:to]
	to     int
}

// A candidate is an item with its sum of products over some terms. The sum's
// bits are the high half, so candidates are ordered by their sums, which are not negative.
type candidate = uint64

func newCandidate(item int32, sum float32) candidate {
	return uint64(math.Float32bits(sum))<<32 | uint64(math.MaxInt32-item)
}

func itemOf(c candidate) int    { return int(math.MaxInt32 - int32(c)) }
func sumOf(c candidate) float32 { return math.Float32frombits(uint32(c >> 32)) }

// An adder multiplies a query with the vectors of an index, a block of items at a time.
type adder struct {
	sums  [blockItems]float32 // by item modulo blockItems; all 0 between blocks
	noted []int32
}

// rewind makes the next block the first.
func rewind(terms []term) {
	for i := range terms {
		terms[i].to = 0
	}
}

// nextItem returns the lowest item that the terms have yet to add, or math.MaxInt32.
func nextItem(terms []term) int {
	next := int32(math.MaxInt32)
	for i := range terms {
		if t := &terms[i]; t.to < len(t.list) {
			next = min(next, t.list[t.to].Item)
		}
	}
	return int(next)
}

// addBlock adds up the terms' products for the items below end, which is at most blockItems
// beyond [nextItem]. It appends those whose sums reach least to found.
func (a *adder) addBlock(found []candidate, terms []term, end int, least float32) []candidate {
	a.noted = a.noted[:0]
	added := 0
	for i := range terms {
		t := &terms[i]
		t.from = t.to
		t.to += a.add(t.list[t.from:], t.weight, int32(end), least)
		added += t.to - t.from
	}
	for _, item := range a.noted {
		if sum := a.sum(item); *sum >= least {
			found = append(found, newCandidate(item, max(*sum, 0)))
			*sum = -math.MaxFloat32 // it may have been noted again
		}
	}
	if added >= sparseBlock {
		clear(a.sums[:])
		return found
	}
	for i := range terms {
		for _, p := range terms[i].list[terms[i].from:terms[i].to] {
			*a.sum(p.Item) = 0
		}
	}
	return found
}

func (a *adder) sum(item int32) *float32 { return &a.sums[item&(blockItems-1)] }

// add adds a list's products for the items below end, and returns their number.
// It notes each item whose sum is then at least least.
func (a *adder) add(list []posting, weight float32, end int32, least float32) int {
	for i, p := range list {
		if p.Item >= end {
			return i
		}
		sum := a.sum(p.Item)
		*sum += weight * p.Weight
		if *sum >= least {
			a.noted = append(a.noted, p.Item)
		}
	}
	return len(list)
}
