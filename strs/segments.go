package strs

import (
	"math"
	"slices"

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

// place returns the bucket and the signature of a cut string. The signature is
// its sides, scrambled by the key so that the bucket's other keys are far from it.
func (t table) place(key, sides uint64) (bucket int, signature uint64) {
	key = (key ^ key>>32) * base
	key = (key ^ key>>32) * base
	return t.bucket + int(key>>32*uint64(t.buckets)>>32), key ^ sides
}

// layTables gives each group the cuts that beat a scan, and makes room for them.
func (d *dictionary) layTables(chance float64) {
	const (
		minGroup = 2 * kernel.TextBlock
		maxShare = 0.02 // of a group, that a query may expect to look at
	)
	shortest := 1
	if d.edits == damerau {
		shortest = 2 // so that a swap over deleted symbols costs an edit for each segment that it touches
	}
	var end table
	for i := range d.groups {
		g := &d.groups[i]
		g.bucket, g.entry = int32(end.bucket), int32(end.entry)
		for _, n := range cuts {
			share := float64(n*n) / 2 * math.Pow(chance, float64(g.length)/float64(n))
			room := (math.MaxInt32 - kernel.BitsPadding - int(g.entry)) / g.size()
			if g.size() < minGroup || g.length < int64(shortest*n) || share > maxShare || int(g.tables)+n > room {
				break
			}
			g.tables += int32(n)
		}
		end = g.table(int(g.tables))
	}
	d.buckets, d.items = huge.Make[int32](end.bucket+1), huge.Make[int32](end.entry)
	d.signatures = huge.Make[uint64](end.entry + kernel.BitsPadding)
	d.buckets[end.bucket] = int32(end.entry)
}

// border returns where segment i of n starts in a string of this length.
func border(length, i, n int) int { return int(int64(length) * int64(i) / int64(n)) }

// enter puts an item in its group's tables, with its bucket in the place of its number.
func (d *dictionary) enter(o *outline, g *group, rank int) {
	t := 0
	for _, n := range cuts {
		for i, from := 0, 0; i < n && t < int(g.tables); i, t = i+1, t+1 {
			table, to := g.table(t), border(len(o.symbols), i+1, n)
			bucket, signature := table.place(o.cut(from, to))
			entry := table.entry + rank - int(g.ranks.From)
			d.items[entry], d.signatures[entry], from = int32(bucket-table.bucket), signature, to
		}
	}
}

// sortTable orders what enter left by bucket, and within a bucket by item.
func (d *dictionary) sortTable(w *worker, t table) {
	order, starts := d.order[t.ranks.From:t.ranks.To], d.buckets[t.bucket:][:t.buckets]
	w.signatures = append(w.signatures[:0], d.signatures[t.entry:][:len(order)]...)
	w.ends = append(w.ends[:0], d.items[t.entry:][:len(order)]...)
	for _, bucket := range w.ends {
		starts[bucket]++
	}
	end := int32(t.entry)
	for i, size := range starts {
		end += size
		starts[i] = end
	}
	for i, bucket := range slices.Backward(w.ends) {
		starts[bucket]--
		entry := starts[bucket]
		d.items[entry], d.signatures[entry] = order[i], w.signatures[i]
	}
}

// A lookup is a bucket, and what an entry of it must be like.
type lookup struct {
	entries   kernel.Span
	signature uint64
	limit     int32 // on the bits that differ
	first int32 // the lowest item wanted
}

// lookUp notes the buckets that hold a group's items within r edits, for sift.
// It returns false instead if the group is better scanned.
//
// Of the first r+1 segments, take the first one, i, by whose end there are at
// most i edits. It is untouched, with i edits before it and at most r-i after.
// These bound its shift in the query, and the shift back to the difference in length.
func (f *finder) lookUp(g *group, r int) bool {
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
	note := func(t table, key, sides uint64, limit int) {
		bucket, signature := t.place(key, sides)
		span := kernel.Span{From: f.buckets[bucket], To: f.buckets[bucket+1]}
		f.lookups = append(f.lookups, lookup{span, signature, int32(limit), 0})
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
			key, sides := f.cut(from+shift, to+shift)
			note(t, key, sides, limit)
			// A swap across a border counts for the later segment, so try it undone.
			if f.edits == damerau && i < r && to+shift < m {
				a, b := f.symbols[to+shift-1], f.symbols[to+shift]
				note(t, key-uint64(a)+uint64(b), sides^1<<f.alphabet.class(a)^1<<f.alphabet.class(b), limit-2)
			}
		}
		from = to
	}
	if entries > g.size()/8 {
		f.lookups = f.lookups[:noted]
		return false
	}
	return true
}

// sift returns the items that the noted lookups find, some more than once.
func (f *finder) sift() []int32 {
	f.found, f.hints = f.found[:0], f.hints[:0]
	for _, l := range f.lookups {
		f.hints = append(f.hints, l.entries.From, l.entries.From+8)
	}
	kernel.PrefetchRows(f.signatures, 1, f.hints)
	for i := range f.lookups {
		l := &f.lookups[i]
		f.found = kernel.NearBits(f.found, f.signatures, 0, []kernel.Span{l.entries}, []uint64{l.signature}, int(l.limit))
		l.entries.To = int32(len(f.found))
	}
	n, i := 0, int32(0)
	for _, l := range f.lookups {
		for ; i < l.entries.To; i++ {
			item := f.items[f.found[i]]
			f.found[n] = item
			if item >= l.first {
				n++
			}
		}
	}
	f.lookups = f.lookups[:0]
	return f.found[:n]
}
