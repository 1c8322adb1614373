package hashes

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// taskSize is about the most pairs that one task compares, and so yields.
const taskSize = 1 << 18

// A stageJoin compares each bucket of a table with those that one stage of a search would visit from it.
type stageJoin struct {
	*store
	table
	reach  int
	groups [][]uint64 // of every item
	rivals []rival
}

// A rival is another key of the group. An earlier stage has met the pairs that differ in fewer of its bits.
type rival struct {
	key   uint64
	flips int
}

// Join implements [bnb.Joiner].
func (x *index) Join(radius float64) (tasks []iter.Seq[bnb.Pair]) {
	reach := x.reach(radius)
	if reach < 0 || reach >= int(x.Stages) {
		return nil
	}
	groups := x.allGroups()
	for stage := range reach + 1 {
		j := &stageJoin{store: x.store, table: x.table(stage), reach: reach, groups: groups}
		for t := range int(x.Tables) {
			key := (uint64(1)<<x.KeyBits - 1) << (t * int(x.KeyBits))
			if t < j.t {
				j.rivals = append(j.rivals, rival{key, j.flips + 1})
			} else if t > j.t && j.flips > 0 {
				j.rivals = append(j.rivals, rival{key, j.flips})
			}
		}
		tasks = j.appendTasks(tasks)
	}
	return tasks
}

// buckets yields the part of each bucket that lies in a stretch of the table, with
// the buckets that it is compared with: itself, or some later ones.
func (j *stageJoin) buckets(from, to int32) iter.Seq2[kernel.Span, []kernel.Span] {
	return func(yield func(kernel.Span, []kernel.Span) bool) {
		var partners []kernel.Span
		next, _ := slices.BinarySearch(j.starts, from+1)
		for key := next - 1; j.starts[key] < to; key++ {
			partners = partners[:0]
			for mask := range j.masks() {
				if key^mask >= key {
					partners = append(partners, j.bucket(key^mask))
				}
			}
			if len(partners) > 0 && !yield(kernel.Span{From: max(j.starts[key], from), To: min(j.starts[key+1], to)}, partners) {
				return
			}
		}
	}
}

// appendTasks cuts the table into stretches of equal work.
func (j *stageJoin) appendTasks(tasks []iter.Seq[bnb.Pair]) []iter.Seq[bnb.Pair] {
	from, work := int32(0), 0
	for own, partners := range j.buckets(0, int32(j.n)) {
		each := 0
		for _, p := range partners {
			each += p.Len() + 1
		}
		for at := own.From; at < own.To; at++ {
			if work += each; work >= taskSize {
				tasks, from, work = append(tasks, j.task(from, at+1)), at+1, 0
			}
		}
	}
	return append(tasks, j.task(from, int32(j.n)))
}

func (j *stageJoin) task(from, to int32) iter.Seq[bnb.Pair] {
	return func(yield func(bnb.Pair) bool) {
		var matches []kernel.Match
		for own, partners := range j.buckets(from, to) {
			for at := own.From; at < own.To; at++ {
				partners[0].From = max(partners[0].From, at+1) // within its own bucket, only the later entries
				matches = j.near(matches, partners, j.entries[at], j.reach)
				if len(matches) > 0 && !j.pair(at, matches, yield) {
					return
				}
			}
		}
	}
}

// pair yields the pairs that this stage answers for, among an entry and those that match it.
func (j *stageJoin) pair(at int32, matches []kernel.Match, yield func(bnb.Pair) bool) bool {
	a := int(j.item(at))
	for _, m := range j.ownedByKey(a, matches) {
		b, d := int(m.Item), int(m.Bits)
		if j.words > 1 { // or else the group is the whole hash
			if j.ownerGroup(a, b) != j.g {
				continue
			}
			d = j.between(a, b)
		}
		if d <= j.reach && !yield(bnb.Pair{A: min(a, b), B: max(a, b), Distance: float64(d)}) {
			return false
		}
	}
	return true
}

// ownedByKey turns the entries that match an item into items, with the bits in which
// their groups differ. It drops those for which a rival has a lesser e·T + t.
func (j *stageJoin) ownedByKey(item int, matches []kernel.Match) []kernel.Match {
	groups, entries, itemMask, rivals, n := j.groups[j.g], j.entries, j.itemMask, j.rivals, 0
	own := groups[item]
	for _, m := range matches {
		other := int32(entries[m.Item] & itemMask)
		differ, beaten := own^groups[other], 0
		for _, r := range rivals {
			beaten |= bits.OnesCount64(differ&r.key) - r.flips
		}
		matches[n] = kernel.Match{Item: other, Bits: int32(bits.OnesCount64(differ))}
		n += 1 + beaten>>63 // 0 if a difference was negative; a branch would be mispredicted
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
