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
// the query (Li et al., Pass-Join, 2011). A group cuts its items' cores in several ways,
// since long segments find fewer strangers and many serve a larger radius.
// Each segment of each cut has a hash table.
var cuts = [...]int{2, 3, 6, 11}

const (
	// bucketLoad is the mean number of entries in a bucket. They fill half a cache line.
	bucketLoad = 4
	// minCutGroup is the fewest items that get more than the first cut. Fewer are
	// scanned in the time of the lookups.
	minCutGroup = 2 * kernel.TextBlock
	// maxShareFound is the most of a group's entries that the lookups of a cut may be expected to read.
	maxShareFound = 0.02
	// A scan takes as long as reading scanStart entries, and one more for each scanShare items.
	scanStart = 64
	scanShare = 8
)

// A table has an entry for each item of a group.
type table struct {
	ranks         kernel.Span
	bucket, entry int // the first of each
	buckets       int
}

// buckets returns their number in each of the group's tables.
func (g *group) buckets() int { return g.size()/bucketLoad + 1 }

func (g *group) table(t int) table {
	return table{ranks: g.ranks, bucket: int(g.bucket) + t*g.buckets(), entry: int(g.entry) + t*g.size(), buckets: g.buckets()}
}

// border returns where segment i starts, in a cut into so many.
func (g *group) border(i, segments int) int {
	if i == segments { // which spares half the divisions of a search within 1
		return int(g.length) - int(g.tail)
	}
	return int(g.head) + int(int64(g.core())*int64(i)/int64(segments))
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
// Two symbols are equal by the given chance.
func (d *dictionary) layTables(chance float64) {
	var end table
	for i := range d.groups {
		g := &d.groups[i]
		g.bucket, g.entry = int32(end.bucket), int32(end.entry)
		room := (math.MaxInt32 - kernel.BitsPadding - end.entry) / g.size() // in tables
		for _, segments := range cuts {
			if !g.worthCutting(segments, chance) || int(g.tables)+segments > room {
				break
			}
			g.tables += int32(segments)
		}
		end = g.table(int(g.tables))
	}
	d.buckets = huge.Make[int32](end.bucket + 1)
	d.buckets[end.bucket] = int32(end.entry)
	d.entries = huge.Make[uint64](end.entry + kernel.BitsPadding)
}

func (g *group) worthCutting(segments int, chance float64) bool {
	// An edit in a long head or tail makes a scan read the rest of that.
	quickScan := g.size() < minCutGroup && g.head+g.tail < minShared
	if g.core() < segments || segments > cuts[0] && quickScan {
		return false
	}
	lookups := float64(segments*segments) / 2
	return lookups*math.Pow(chance, float64(g.core())/float64(segments)) <= maxShareFound
}

// enter puts a worker's item in its group's tables, with its bucket in the place of its number.
func (d *dictionary) enter(w *worker, g *group, rank int) {
	if g.tables == 0 {
		return
	}
	w.outline.set(&d.alphabet, w.symbols)
	mask := d.itemMask()
	first := 0 // table of the cut
	for _, segments := range cuts {
		if first == int(g.tables) {
			break
		}
		from := int(g.head)
		for i := range segments {
			t := g.table(first + i)
			to := g.border(i+1, segments)
			key, sides := w.outline.cut(from, to, &w.outline[to])
			bucket, check := t.hash(key)
			d.entries[t.entry+rank-int(g.ranks.From)] = uint64(sides^check)<<32 | uint64(check&^mask) | uint64(bucket)
			from = to
		}
		first += segments
	}
}

// sortTables orders what enter left by bucket, and puts the items in.
func (d *dictionary) sortTables() {
	var tables []table
	for _, g := range d.groups {
		for t := range int(g.tables) {
			tables = append(tables, g.table(t))
		}
	}
	inParallel(len(tables), func(w *worker, i int) { d.sortTable(w, tables[i]) })
}

func (d *dictionary) sortTable(w *worker, t table) {
	items := d.order[t.ranks.From:t.ranks.To]
	starts := d.buckets[t.bucket:][:t.buckets]
	mask := uint64(d.itemMask())
	w.unsorted = append(w.unsorted[:0], d.entries[t.entry:][:len(items)]...)
	for _, entry := range w.unsorted {
		starts[entry&mask]++
	}
	counting.Ends(starts, int32(t.entry))
	for i, entry := range slices.Backward(w.unsorted) {
		starts[entry&mask]--
		d.entries[starts[entry&mask]] = entry&^mask | uint64(items[i])
	}
}

// cutFor returns the first table and the number of segments of the group's first
// cut that serves r edits. That number is 0 if there is none.
func (g *group) cutFor(r int) (first, segments int) {
	for _, segments := range cuts {
		if first == int(g.tables) {
			break
		}
		if segments > r {
			return first, segments
		}
		first += segments
	}
	return 0, 0
}

// lookUpSegments is [filter.lookUp] for r edits.
//
// Of the first r+1 segments, take the first one, i, by whose end there are at
// most i edits. It is untouched, with i edits before it and at most r-i after.
// These bound its shift in the query, and the shift back to the difference in length.
func (f *finder) lookUpSegments(e *edits, g *group, lowest int32, r int) bool {
	first, segments := g.cutFor(r)
	if segments == 0 {
		return false
	}
	if len(f.outline) == 0 {
		f.outline.set(&f.alphabet, f.symbols)
	}
	items := kernel.Span{From: lowest, To: int32(len(f.order))}
	mask := f.itemMask()
	noted, entries := len(f.lookups), 0
	note := func(t table, from, to int, end *prefix, changes int) {
		key, sides := f.outline.cut(from, to, end)
		bucket, check := t.hash(key)
		span := kernel.Span{From: f.buckets[t.bucket+bucket], To: f.buckets[t.bucket+bucket+1]}
		f.lookups = append(f.lookups, kernel.Lookup{Entries: span, Key: check &^ mask, Signature: sides ^ check, Items: items, Limit: int64(changes)})
		entries += int(span.To - span.From)
	}

	m := len(f.symbols)
	last := m - int(g.length) // the shift at the end
	changesPerEdit := 2
	if e.table == kernel.Indel {
		changesPerEdit = 1
	}
	from := int(g.head)
	for i := 0; i <= r; i++ {
		t := g.table(first + i)
		to := g.border(i+1, segments)
		low := max(-i, last-(r-i), -from)
		high := min(i, last+(r-i), m-to)
		if e.inPlace {
			low, high = 0, 0
		}
		for shift := low; shift <= high; shift++ {
			// An insertion or a deletion changes one class's count, and a substitution two.
			indels := abs(shift) + abs(last-shift)
			changes := indels + (r-indels)*changesPerEdit
			note(t, from+shift, to+shift, &f.outline[to+shift], changes)
			// A swap across a border counts for the later segment, and leaves this one
			// untouched but for its last symbol. So try that swapped back.
			if e.table == kernel.Damerau && i < r && to+shift < m {
				swapped := f.outline[to+shift-1].then(&f.alphabet, f.symbols[to+shift])
				note(t, from+shift, to+shift, &swapped, changes-2)
			}
		}
		from = to
	}
	if entries > scanStart+g.size()/scanShare { // a segment that many share
		f.lookups = f.lookups[:noted]
		return false
	}
	return true
}
