package hashes

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

// taskSize is about the most pairs that one task compares. They take under a millisecond.
const taskSize = 1 << 18

// A stageJoin compares each bucket of a table with those that one stage of a search would visit from it.
//
// Several stages may meet a pair. It belongs to the group with the least d_g·G + g,
// and there to the key with the least e·T + t.
type stageJoin struct {
	*store
	table
	radius int
	groups [][]uint64 // of every item
	others []otherKey
}

// An otherKey is a key of the same group, which owns the pairs that differ in few of its bits.
type otherKey struct {
	mask  uint64
	flips int // fewer than these
}

// Join implements [bnb.Joiner].
func (x *index) Join(radius float64) []iter.Seq[bnb.Pair] {
	whole := x.wholeRadius(radius)
	if whole < 0 || whole >= int(x.Stages) {
		return nil
	}
	groups := x.allGroups()
	tasks := make([][]iter.Seq[bnb.Pair], whole+1)
	parallel.Each(len(tasks), func(stage int) {
		tb := x.table(stage)
		j := &stageJoin{store: x.store, table: tb, radius: whole, groups: groups, others: tb.otherKeys()}
		tasks[stage] = j.tasks()
	})
	return slices.Concat(tasks...)
}

func (tb *table) otherKeys() (others []otherKey) {
	for t := range int(tb.Tables) {
		mask := (uint64(1)<<tb.KeyBits - 1) << (t * int(tb.KeyBits))
		if t < tb.t {
			others = append(others, otherKey{mask, tb.flips + 1})
		} else if t > tb.t && tb.flips > 0 {
			others = append(others, otherKey{mask, tb.flips})
		}
	}
	return others
}

// buckets yields the part of each bucket that lies in a stretch of the table, with
// the entries that it is compared with: its own, or those of some later buckets.
func (j *stageJoin) buckets(from, to int32) iter.Seq2[kernel.Span, []kernel.Span] {
	return func(yield func(kernel.Span, []kernel.Span) bool) {
		var partners []kernel.Span
		next, _ := slices.BinarySearch(j.starts, from+1)
		for key := next - 1; j.starts[key] < to; key++ {
			own := kernel.Span{From: max(j.starts[key], from), To: min(j.starts[key+1], to)}
			if own.Len() == 0 {
				continue
			}
			partners = partners[:0]
			for mask := range j.masks() {
				if key^mask >= key {
					partners = appendBucket(partners, j.bucket(key^mask))
				}
			}
			if len(partners) > 0 && !yield(own, partners) {
				return
			}
		}
	}
}

// tasks cuts the table into stretches of equal work.
func (j *stageJoin) tasks() (tasks []iter.Seq[bnb.Pair]) {
	var from int32
	work := 0
	for own, partners := range j.buckets(0, int32(j.n)) {
		each := 0
		for _, p := range partners {
			each += p.Len() + 1
		}
		for at := own.From; at < own.To; at++ {
			work += each
			if work >= taskSize {
				tasks = append(tasks, j.task(from, at+1))
				from = at + 1
				work = 0
			}
		}
	}
	return append(tasks, j.task(from, int32(j.n)))
}

func (j *stageJoin) task(from, to int32) iter.Seq[bnb.Pair] {
	return func(yield func(bnb.Pair) bool) {
		var matches []kernel.Match
		for own, partners := range j.buckets(from, to) {
			_, rest := cutBlock(partners)
			long := len(rest) > 0
			for at := own.From; at < own.To; at++ {
				partners = after(partners, at)
				for rest = partners; len(rest) > 0; {
					block := rest
					rest = nil
					if long {
						block, rest = cutBlock(block)
					}
					matches = j.near(matches, block, j.entries[at], j.radius)
					if len(matches) > 0 && !j.pair(at, matches, yield) {
						return
					}
					if len(rest) > 0 && !yield(bnb.Pair{}) { // one entry can outlast a task
						return
					}
				}
			}
		}
	}
}

// after cuts some spans, which are not none, down to the entries after one.
func after(spans []kernel.Span, at int32) []kernel.Span {
	for spans[0].To <= at {
		spans = spans[1:]
	}
	spans[0].From = max(spans[0].From, at+1)
	return spans
}

// pair yields the pairs that this stage owns, among an entry and those that match it.
func (j *stageJoin) pair(at int32, matches []kernel.Match, yield func(bnb.Pair) bool) bool {
	a := int(j.item(at))
	for _, m := range j.ownedByKey(a, matches) {
		b, distance := int(m.Item), int(m.Bits)
		if j.words > 1 { // or else the group is the whole hash
			if j.ownerGroup(a, b) != j.g {
				continue
			}
			distance = j.between(a, b)
		}
		if distance <= j.radius && !yield(bnb.Pair{A: min(a, b), B: max(a, b), Distance: float64(distance)}) {
			return false
		}
	}
	return true
}

// ownedByKey turns the entries that match an item into items, with the bits in which
// their groups differ. It drops those that another key owns.
func (j *stageJoin) ownedByKey(item int, matches []kernel.Match) []kernel.Match {
	// The loop writes to memory, and would load fields again each time.
	groups, others := j.groups[j.g], j.others
	entries, itemMask := j.entries, j.itemMask
	own := groups[item]
	n := 0
	for _, m := range matches {
		partner := int32(entries[m.Item] & itemMask)
		differ := own ^ groups[partner]
		signs := 0 // negative if another key differs in fewer bits
		for _, key := range others {
			signs |= bits.OnesCount64(differ&key.mask) - key.flips
		}
		matches[n] = kernel.Match{Item: partner, Bits: int32(bits.OnesCount64(differ))}
		n += 1 + signs>>(bits.UintSize-1) // a branch would be mispredicted
	}
	return matches[:n]
}

// ownerGroup returns the group that has the least d_g·G + g for two items.
func (j *stageJoin) ownerGroup(a, b int) int {
	least := math.MaxInt
	for g, groups := range j.groups {
		least = min(least, bits.OnesCount64(groups[a]^groups[b])*maxGroups+g)
	}
	return least % maxGroups
}
