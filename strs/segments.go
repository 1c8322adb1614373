package strs

import (
	"math"
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
)

// Of r+1 segments of an item, r edits leave one untouched, which then occurs in
// the query (Li et al., Pass-Join, 2011). A group cuts its items in several ways,
// since long segments find fewer strangers and many serve a larger radius.
// Each segment of each cut has a hash table.
var cuts = [...]int{2, 3, 6, 11}

// A table has an entry for each item of a group.
type table struct {
	ranks         kernel.Span
	bucket, entry int // the first of each
	buckets       int
}

func (g *group) table(t int) table {
	buckets := g.size()/4 + 1
	return table{g.ranks, int(g.bucket) + t*buckets, int(g.entry) + t*g.size(), buckets}
}

// itemMask covers the bits of an entry that hold its item.
func (d *dictionary) itemMask() uint32 { return 1<<bits.Len32(uint32(len(d.order))) - 1 }

// hash returns a key's bucket in a table, and 32 more bits that tell it from the
// bucket's other keys. They scramble the signature, and fill what the item leaves free.
func (t table) hash(key uint64) (bucket int, check uint32) {
	key = (key ^ key>>32) * base
	key = (key ^ key>>32) * base
	return int(key >> 32 * uint64(t.buckets) >> 32), uint32(key)
}

// layTables gives each group the cuts that beat a scan, and makes room for them.
func (d *dictionary) layTables(chance float64) {
	const (
		minGroup = 2 * kernel.TextBlock
		maxShare = 0.02 // of a group, that a query may expect to look at
	)
	var end table
	for i := range d.groups {
		g := &d.groups[i]
		g.bucket, g.entry = int32(end.bucket), int32(end.entry)
		for _, n := range cuts {
			share := float64(n*n) / 2 * math.Pow(chance, float64(g.length)/float64(n))
			room := (math.MaxInt32 - kernel.BitsPadding - int(g.entry)) / g.size()
			if g.size() < minGroup && n > 2 || g.length < int64(n) || share > maxShare || int(g.tables)+n > room {
				break
			}
			g.tables += int32(n)
		}
		end = g.table(int(g.tables))
	}
	d.buckets, d.entries = huge.Make[int32](end.bucket+1), huge.Make[uint64](end.entry+kernel.BitsPadding)
	d.buckets[end.bucket] = int32(end.entry)
}

// border returns where segment i of n starts in a string of this length.
func border(length, i, n int) int { return int(int64(length) * int64(i) / int64(n)) }

// enter puts an item in its group's tables, with its bucket in the place of its number.
func (d *dictionary) enter(o outline, g *group, rank int) {
	t, mask := 0, d.itemMask()
	for _, n := range cuts {
		for i, from := 0, 0; i < n && t < int(g.tables); i, t = i+1, t+1 {
			table, to := g.table(t), border(int(g.length), i+1, n)
			key, sides := o.cut(from, to, &o[to])
			bucket, check := table.hash(key)
			d.entries[table.entry+rank-int(g.ranks.From)] = uint64(sides^check)<<32 | uint64(check&^mask) | uint64(bucket)
			from = to
		}
	}
}

// sortTable orders what enter left by bucket, and puts the items in.
func (d *dictionary) sortTable(w *worker, t table) {
	order, starts, mask := d.order[t.ranks.From:t.ranks.To], d.buckets[t.bucket:][:t.buckets], uint64(d.itemMask())
	w.unsorted = append(w.unsorted[:0], d.entries[t.entry:][:len(order)]...)
	for _, entry := range w.unsorted {
		starts[entry&mask]++
	}
	counting.Ends(starts, int32(t.entry))
	for i, entry := range slices.Backward(w.unsorted) {
		starts[entry&mask]--
		d.entries[starts[entry&mask]] = entry&^mask | uint64(order[i])
	}
}

// lookUp notes for sift the buckets that hold a group's items, from the lowest
// on, that are within r edits. It returns false instead if the group is better scanned.
//
// Of the first r+1 segments, take the first one, i, by whose end there are at
// most i edits. It is untouched, with i edits before it and at most r-i after.
// These bound its shift in the query, and the shift back to the difference in length.
func (f *finder) lookUp(g *group, lowest int32, r int) bool {
	first, n := 0, 0
	for _, n = range cuts {
		if n > r {
			break
		}
		first += n
	}
	if n <= r || first >= int(g.tables) {
		return false
	}
	m, length, noted, entries := len(f.symbols), int(g.length), len(f.lookups), 0
	items, mask := kernel.Span{From: lowest, To: int32(len(f.order))}, f.itemMask()
	note := func(t table, from, to int, end *prefix, limit int) {
		key, sides := f.outline.cut(from, to, end)
		bucket, check := t.hash(key)
		span := kernel.Span{From: f.buckets[t.bucket+bucket], To: f.buckets[t.bucket+bucket+1]}
		f.lookups = append(f.lookups, kernel.Lookup{Entries: span, Key: check &^ mask, Signature: sides ^ check, Items: items, Limit: int64(limit)})
		entries += int(span.To - span.From)
	}
	for i, from := 0, 0; i <= r; i++ {
		t, to := g.table(first+i), border(length, i+1, n)
		low, high := max(-i, m-length-(r-i), -from), min(i, m-length+(r-i), m-to)
		if f.edits == hamming {
			low, high = 0, 0
		}
		for shift := low; shift <= high; shift++ {
			// A substitution changes two classes' counts, an insertion or a deletion one.
			limit := 2*r - abs(shift) - abs(m-length-shift)
			note(t, from+shift, to+shift, &f.outline[to+shift], limit)
			// A swap across a border counts for the later segment, and leaves this one
			// untouched but for its last symbol. So try that swapped back.
			if f.edits == damerau && i < r && to+shift < m {
				swapped := f.outline[to+shift-1].then(&f.alphabet, f.symbols[to+shift])
				note(t, from+shift, to+shift, &swapped, limit-2)
			}
		}
		from = to
	}
	if entries > g.size()/8+64 { // a segment that many share, such as the start of a URL
		f.lookups = f.lookups[:noted]
		return false
	}
	return true
}
