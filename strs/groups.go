package strs

import (
	"math"
	"slices"
	"sort"

	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

// A group is items of one length. The filters pass over the symbols that they all start and end with.
type group struct {
	length     int64
	ranks      kernel.Span
	head, tail int32 // the numbers of those symbols
	// Its hash tables, and where they start.
	tables, bucket, entry int32
	_                     int32
}

func (g *group) size() int { return int(g.ranks.To - g.ranks.From) }

// core returns the number of symbols between the head and the tail.
func (g *group) core() int { return int(g.length) - int(g.head) - int(g.tail) }

// groupOf returns the place of the group that has a rank.
func (d *dictionary) groupOf(rank int) int {
	return sort.Search(len(d.groups), func(i int) bool { return int(d.groups[i].ranks.To) > rank })
}

// firstOfLength returns the place of the first group that is at least so long.
func (d *dictionary) firstOfLength(n int) int {
	// Among words each length has one group, and a guess spares the branches of a search.
	i := n - int(d.groups[0].length)
	if 0 < i && i < len(d.groups) && d.groups[i-1].length < int64(n) && d.groups[i].length >= int64(n) {
		return i
	}
	return sort.Search(len(d.groups), func(i int) bool { return d.groups[i].length >= int64(n) })
}

// near returns the groups whose lengths may be within a radius of m.
func (d *dictionary) near(m int, radius float64) []group {
	middle := d.firstOfLength(m)
	from := middle
	for from > 0 && d.measure.least(m, int(d.groups[from-1].length)) <= radius {
		from--
	}
	return d.groups[from:d.nearEnd(middle, m, radius)]
}

// nearEnd returns the place of the first group, from one on, that is too long to be within a radius of m.
func (d *dictionary) nearEnd(i, m int, radius float64) int {
	for i < len(d.groups) && d.measure.least(m, int(d.groups[i].length)) <= radius {
		i++
	}
	return i
}

// sort makes the groups and the order.
func (d *dictionary) sort() {
	lengths := make([]int, d.len())
	parallel.Chunks(d.len(), kernel.TextBlock, func(from, to int) {
		for item := from; item < to; item++ {
			lengths[item] = length(d.item(item))
		}
	})
	d.order = counting.Order(lengths)
	for rest := d.order; len(rest) > 0; {
		n := lengths[rest[0]]
		size := sort.Search(len(rest), func(i int) bool { return lengths[rest[i]] > n })
		d.addFamilies(rest[:size], n)
		rest = rest[size:]
	}
}

// A family is items of one length that share a long start or end, like the URLs
// of a site. It gets a group of its own.
const (
	// maxFamilies is the most of one length. Each costs a query its own lookups.
	maxFamilies = 16
	// minFamily is the fewest items. Fewer are measured as fast as they are scanned.
	minFamily = 32
	// minFamilyShared is the fewest bytes. A scan passes so many in the time that it takes to start.
	minFamilyShared = 16
	// familySample is enough items to have a few of the smallest family.
	familySample = 4 * maxFamilies
)

// addFamilies makes groups of the next items in the order, which all have the length n.
func (d *dictionary) addFamilies(items []int32, n int) {
	smallest := max(len(items)/maxFamilies, minFamily)
	for try := 0; try < 2*maxFamilies && len(items) > smallest && n > minFamilyShared; try++ {
		model := d.item(int(items[spaced(try, len(items))]))
		size := d.gather(items, model, smallest)
		if size == len(items) {
			break
		}
		if size > 0 {
			d.addGroup(items[:size], n)
			items = items[size:]
		}
	}
	d.addGroup(items, n)
}

// spaced returns the i-th of some places below n that are evenly spread, and fall in with no pattern.
func spaced(i, n int) int { return int(uint64(i) * base >> 32 * uint64(n) >> 32) }

// gather moves the family of a model to the front of some items, and returns its size.
// That is 0 if it has fewer than smallest. Both parts keep their order.
func (d *dictionary) gather(items []int32, model string, smallest int) int {
	sample := make([]string, min(len(items), familySample))
	for i := range sample {
		sample[i] = d.item(int(items[int64(i)*int64(len(items))/int64(len(sample))]))
	}
	fewest := max(smallest*len(sample)/len(items), 2)
	head, sample := commonEnd(sample, fewest, func(s string) int { return sharedHead(model, s) })
	tail, _ := commonEnd(sample, fewest, func(s string) int { return sharedTail(model[head:], s[head:]) })
	if head+tail == 0 {
		return 0
	}
	var family, others []int32
	for _, item := range items {
		s := d.item(int(item))
		if len(s) >= head+tail && s[:head] == model[:head] && s[len(s)-tail:] == model[len(model)-tail:] {
			family = append(family, item)
		} else {
			others = append(others, item)
		}
	}
	if len(family) < smallest {
		return 0
	}
	copy(items, family)
	copy(items[len(family):], others)
	return len(family)
}

// commonEnd picks how many bytes a family shares with its model at one end, which
// may be none, and returns the part of a sample that does so.
func commonEnd(sample []string, fewest int, shares func(string) int) (size int, family []string) {
	sizes := make([]int, len(sample))
	for i, s := range sample {
		sizes[i] = shares(s)
	}
	slices.Sort(sizes)
	best := 0.0
	for i, n := range sizes[:max(len(sizes)-fewest+1, 0)] {
		// The square favours the long start of a few over the short start of all.
		worth := float64(n) * float64(n) * float64(len(sizes)-i)
		if n >= minFamilyShared && worth > best {
			size, best = n, worth
		}
	}
	return size, slices.DeleteFunc(sample, func(s string) bool { return shares(s) < size })
}

// addGroup makes a group of the next items in the order.
func (d *dictionary) addGroup(items []int32, n int) {
	g := group{length: int64(n)}
	if len(d.groups) > 0 {
		g.ranks.From = d.groups[len(d.groups)-1].ranks.To
	}
	g.ranks.To = g.ranks.From + int32(len(items))
	if len(items) > 1 && n <= math.MaxInt32 {
		head, tail := d.sharedEnds(items)
		g.head, g.tail = int32(length(head)), int32(length(tail))
	}
	d.groups = append(d.groups, g)
}

// sharedEnds returns what all of some items start with, and what they then end with.
func (d *dictionary) sharedEnds(items []int32) (head, tail string) {
	model := d.item(int(items[0]))
	size := len(model)
	for i := 1; i < len(items) && size > 0; i++ {
		size = min(size, sharedHead(model, d.item(int(items[i]))))
	}
	head, tail = model[:size], model[size:]
	for i := 1; i < len(items) && tail != ""; i++ {
		tail = tail[len(tail)-sharedTail(tail, d.item(int(items[i]))[len(head):]):]
	}
	return head, tail
}
