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

// A tableJoin compares each bucket of a table with itself and the later ones
// that the stages up to the radius would visit.
type tableJoin struct {
	*index
	table
	radius int
	masks  []int // in which the keys of such buckets differ
}

// Join implements [bnb.Joiner].
func (x *index) Join(radius float64) []iter.Seq[bnb.Pair] {
	reach := x.reach(radius)
	if reach < 0 || reach >= int(x.Stages) {
		return nil
	}
	var tasks []iter.Seq[bnb.Pair]
	tables := int(x.Groups * x.Tables)
	for first := range min(tables, reach+1) {
		j := &tableJoin{index: x, table: x.tableOf(first), radius: reach}
		for flips := 1; first+flips*tables <= reach; flips++ {
			j.masks = slices.AppendSeq(j.masks, masks(int(x.KeyBits), flips))
		}
		tasks = j.appendTasks(tasks)
	}
	return tasks
}

// partners returns a bucket, and then the later ones that it is compared with.
func (j *tableJoin) partners(spans []kernel.Span, key int) []kernel.Span {
	spans = append(spans[:0], j.bucket(key))
	for _, mask := range j.masks {
		if other := key ^ mask; other > key && j.starts[other] < j.starts[other+1] {
			spans = append(spans, j.bucket(other))
		}
	}
	return spans
}

// appendTasks cuts the table into stretches of equal work.
func (j *tableJoin) appendTasks(tasks []iter.Seq[bnb.Pair]) []iter.Seq[bnb.Pair] {
	var spans []kernel.Span
	from, work, others := int32(0), 0, 0
	for at, end := int32(0), int32(0); int(at) < j.store.n; at++ {
		if at == end {
			spans = j.partners(spans, j.key(j.groups[at], j.t))
			end, others = spans[0].To, 0
			for _, span := range spans[1:] {
				others += int(span.To - span.From)
			}
		}
		if work += others + int(end-at) + kernel.BitsPadding; work >= taskSize || int(at) == j.store.n-1 {
			tasks = append(tasks, j.task(from, at+1))
			from, work = at+1, 0
		}
	}
	return tasks
}

func (j *tableJoin) task(from, to int32) iter.Seq[bnb.Pair] {
	return func(yield func(bnb.Pair) bool) {
		var (
			spans []kernel.Span
			found []int32
		)
		groups, items, p := j.groups, j.items, j.store.Probe()
		for at := from; at < to; at++ {
			if at == from || at == spans[0].To {
				spans = j.partners(spans, j.key(groups[at], j.t))
			}
			spans[0].From = at + 1
			found = kernel.NearBits(found[:0], groups, 0, spans, groups[at:][:1], (j.radius-j.g)/int(j.Groups))
			owned := 0
			for _, other := range found {
				if found[owned] = other; j.owner(groups[at]^groups[other]) == j.t {
					owned++
				}
			}
			for _, other := range found[:owned] {
				a, b, d := int(items[at]), int(items[other]), bits.OnesCount64(groups[at]^groups[other])
				if j.store.words > 1 {
					p.aimAt(a)
					if d = p.distance(b); d > j.radius || j.ownerGroup(p.query, b) != j.g {
						continue
					}
				}
				if !yield(bnb.Pair{A: min(a, b), B: max(a, b), Distance: float64(d)}) {
					return
				}
			}
		}
	}
}

// ownerGroup returns the group that has the least d_g·G + g for a hash, which it
// overwrites, and an item.
func (x *index) ownerGroup(hash []uint64, item int) int {
	for i := range hash {
		hash[i] ^= x.store.word(item, i)
	}
	least := math.MaxInt
	for g := range int(x.Groups) {
		least = min(least, bits.OnesCount64(x.group(hash, g))*maxGroups+g)
	}
	return least % maxGroups
}
