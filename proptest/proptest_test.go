package proptest_test

import (
	"flag"
	"fmt"
	"iter"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.nofailfile", "true") // the failures here are meant
	_ = flag.Set("rapid.shrinktime", "0")    // so that no outcome depends on the clock
	os.Exit(m.Run())
}

// A recorder keeps a failure to itself.
type recorder struct {
	testing.TB
	strings.Builder
}

func (r *recorder) Logf(string, ...any)               {}
func (r *recorder) Errorf(format string, args ...any) { fmt.Fprintf(r, format, args...) }
func (r *recorder) Fatalf(format string, args ...any) { r.Errorf(format, args...); r.FailNow() }
func (r *recorder) Fatal(args ...any)                 { r.Fatalf("%s", fmt.Sprint(args...)) }
func (r *recorder) Failed() bool                      { return r.Len() > 0 }
func (r *recorder) FailNow()                          { runtime.Goexit() }

// bites requires a check to fail with a message that matches a pattern.
func bites(t *testing.T, name, pattern string, check func(rapid.TB)) {
	t.Run(name, func(t *testing.T) {
		r, done := &recorder{TB: t}, make(chan struct{})
		go func() {
			defer close(done)
			check(r)
		}()
		if <-done; !regexp.MustCompile(pattern).MatchString(r.String()) {
			t.Errorf("the check says %q, want a match of %q", r.String(), pattern)
		}
	})
}

func metricBites[T any](t *testing.T, name, pattern string, m metric.Metric[T], items *rapid.Generator[T]) {
	bites(t, name, pattern, func(t rapid.TB) { proptest.Metric(t, m, items) })
}

// alignment is the optimal string alignment distance, which edits no letter twice.
func alignment(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if d[i][j] = i + j; i == 0 || j == 0 {
				continue
			}
			if d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1]); a[i-1] == b[j-1] {
				d[i][j] = d[i-1][j-1]
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}

func gap(a, b float64) float64 { return math.Abs(a - b) }

var (
	line    = metric.Func(gap)
	numbers = rapid.Map(rapid.IntRange(0, 1000), func(i int) float64 { return float64(i) })
	points  = rapid.SliceOfN(rapid.Float64Range(1, 10), 2, 2)
)

func TestMetricShrinksACounterexample(t *testing.T) {
	_ = flag.Set("rapid.shrinktime", "5m")
	defer flag.Set("rapid.shrinktime", "0") //nolint:errcheck // a valid duration
	metricBites(t, "squares, shrunk", `: [012], 1, [012]: .*triangle inequality.* is 4, .* 1 \+ 1`,
		metric.Func(func(a, b float64) float64 { return (a - b) * (a - b) }), numbers)
}

func TestMetricFindsBrokenAxioms(t *testing.T) {
	metricBites(t, "1 - cosine", "triangle inequality", metric.Func(vector.Cosine[float64]{}.Distance), points)
	metricBites(t, "alignment", "triangle inequality", metric.Func(alignment), rapid.StringOfN(rapid.RuneFrom([]rune("neo")), 2, 3, -1))
	metricBites(t, "negative", "never negative", metric.Func(func(a, b float64) float64 { return a - b }), numbers)
	metricBites(t, "one way", "one way", metric.Func(func(a, b float64) float64 { return max(a-b, 0) }), numbers)
	metricBites(t, "never 0", "to itself is 1", metric.Func(func(a, b float64) float64 { return gap(a, b) + 1 }), numbers)
	metricBites(t, "NaN", "NaN", metric.NonMetric(func(a, b float64) float64 { return math.Sqrt(a - b) }), numbers)

	words := []string{"on", "no", "neo"}
	for i := range 100 {
		words = append(words, fmt.Sprint("filler", i))
	}
	bites(t, "real items", `("on", "no", "neo"|"neo", "no", "on"): .*triangle inequality`, func(t rapid.TB) {
		proptest.MetricOn(t, metric.Func(alignment), words)
	})
}

// A promiser is a metric with any traits.
type promiser[T any] struct {
	metric.Metric[T]
	traits metric.Traits[T]
}

func (m promiser[T]) Traits() metric.Traits[T] {
	m.traits.Owner = m
	return m.traits
}

// packing returns a metric whose stores have been tampered with.
func packing[T any](m metric.Metric[T], tamper func(bnb.Probe) bnb.Probe) metric.Metric[T] {
	return promiser[T]{m, metric.Traits[T]{Pack: func(items []T) (metric.Store[T], error) {
		store, err := metric.TraitsOf(m).Pack(items)
		tampered := store
		tampered.Probe = func() (bnb.Probe, func(T) error) {
			probe, aim := store.Probe()
			return tamper(probe), aim
		}
		return tampered, err
	}}}
}

type (
	capped     struct{ bnb.Probe }
	lazyBulk   struct{ bnb.Probe }
	lazyRaw    struct{ bnb.PointProbe }
	shortReach struct{ bnb.PointProbe }
	highBound  struct{ bnb.PointProbe }
	noBlur     struct{ bnb.PointProbe }
)

func (p capped) Distance(item int, limit float64) float64 {
	return min(p.Probe.Distance(item, limit), limit)
}
func (lazyBulk) Distances([]int32, []float64)               {}
func (lazyRaw) DistancesTo([]uint32, []int, int, []float64) {}
func (p shortReach) Reach(radius float64) float64           { return radius * 0.999 }
func (p highBound) Bound(gap float64) float64               { return gap * 1.001 }
func (noBlur) Blur() float64                                { return -1 }

func TestMetricFindsBrokenPromises(t *testing.T) {
	type traits = metric.Traits[float64]
	metricBites(t, "integer", "promises integers", promiser[float64]{line, traits{Integer: true}}, rapid.Float64Range(0, 9))
	metricBites(t, "symmetric", "one way",
		promiser[float64]{metric.Func(func(a, b float64) float64 { return a - b }), traits{NoTriangle: true, Symmetric: true}}, numbers)
	metricBites(t, "proven", "triangle inequality",
		promiser[float64]{metric.Func(func(a, b float64) float64 { return (a - b) * (a - b) }), traits{Proven: true}}, numbers)
	metricBites(t, "four-point", "four-point", promiser[[]float64]{vector.L1[float64]{}, metric.Traits[[]float64]{FourPoint: true}}, points)
	metricBites(t, "a kept slice", "once the store has held", promiser[float64]{line, traits{Pack: func(items []float64) (metric.Store[float64], error) {
		store, err := metric.TraitsOf(line).Pack(items)
		store.Item = func(i int) float64 { return items[i] }
		return store, err
	}}}, numbers)
	metricBites(t, "limit", "a probe with the limit", packing(line, func(p bnb.Probe) bnb.Probe { return capped{p} }), numbers)
	metricBites(t, "bulk", "probe's Distances", packing(line, func(p bnb.Probe) bnb.Probe { return lazyBulk{p} }), numbers)

	var l2 metric.Metric[[]float64] = vector.L2[float64]{}
	metricBites(t, "raw", "DistancesTo", packing(l2, func(p bnb.Probe) bnb.Probe { return lazyRaw{p.(bnb.PointProbe)} }), points)
	metricBites(t, "reach", "Reach", packing(l2, func(p bnb.Probe) bnb.Probe { return shortReach{p.(bnb.PointProbe)} }), points)
	metricBites(t, "bound", "Bound", packing(l2, func(p bnb.Probe) bnb.Probe { return highBound{p.(bnb.PointProbe)} }), points)
	metricBites(t, "blur", "Blur", packing(l2, func(p bnb.Probe) bnb.Probe { return noBlur{p.(bnb.PointProbe)} }), points)
}

func TestSoundMetricsPass(t *testing.T) {
	proptest.Metric(t, promiser[float64]{line, metric.Traits[float64]{Integer: true, FourPoint: true, Proven: true}}, numbers)
	proptest.Metric(t, metric.Similarity(math.Max), numbers)
	proptest.MetricOn(t, line, []float64{0.1, 0.2, 0.3, 1e300})
}

// A star has one pivot, and a node for each other item. Its expand can be at fault.
type star struct {
	bound  func(triangle float64) float64
	visit  func(s *bnb.Search, item int)
	from   int // the size at which the faults begin
	spokes []float64
}

func (h star) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	if sp.Len < max(h.from, 1) {
		return trees.Linear{}.Build(sp)
	}
	items := make([]int32, sp.Len)
	for i := range items {
		items[i] = int32(i)
	}
	h.spokes = make([]float64, sp.Len)
	err := sp.Distances(0, items, h.spokes)
	if slices.ContainsFunc(h.spokes, func(d float64) bool { return d != math.Trunc(d) }) {
		return trees.Linear{}.Build(sp) // the bounds have no slack
	}
	return h, err
}

func (h star) Expand(s *bnb.Search, n bnb.Node) {
	if n != bnb.Root {
		h.visit(s, int(n-1))
		return
	}
	d := s.Measure(0)
	for item, spoke := range h.spokes {
		s.Push(bnb.Node(item+1), h.bound(gap(d, spoke)))
	}
}

func TestBuilderFindsFaults(t *testing.T) {
	sound, scan := func(b float64) float64 { return b }, (*bnb.Search).Scan
	proptest.Builder(t, star{bound: sound, visit: scan}, line, numbers)
	bites(t, "no query", "at least one query", func(t rapid.TB) { proptest.Index[float64](t, nil, nil) })

	for name, faulty := range map[string]star{
		"a bound that is too high":   {bound: func(b float64) float64 { return b * 1.1 }, visit: scan},
		"by one bit":                 {bound: func(b float64) float64 { return math.Nextafter(b, b*2) }, visit: scan},
		"only in a large index":      {bound: func(b float64) float64 { return b + 1 }, visit: scan, from: 150},
		"an item twice":              {bound: sound, visit: func(s *bnb.Search, item int) { s.Scan(item); s.Scan(item) }},
		"a distance that is not its": {bound: sound, visit: func(s *bnb.Search, item int) { s.Offer(item, s.Bound()) }},
		"a lost tie": {bound: sound, visit: func(s *bnb.Search, item int) {
			if s.Bound() < s.Radius() {
				s.Scan(item)
			}
		}},
	} {
		const pattern = "differs from brute force|is reported at|not all true results"
		bites(t, name, pattern, func(t rapid.TB) { proptest.Builder(t, faulty, line, numbers) })
		bites(t, name+", in an index", pattern, func(t rapid.TB) {
			x, err := index.New(rapid.SliceOfN(numbers, 500, 500).Example(1), line, faulty)
			if err != nil {
				t.Fatal(err)
			}
			proptest.Index(t, x, []float64{0, 77, 500})
		})
	}
}

// A pairer is a scan with a join, which can be at fault.
type pairer struct {
	emit  func(p bnb.Pair, radius float64) []bnb.Pair // for each true pair
	space *bnb.Space
}

func (h pairer) Build(sp *bnb.Space) (bnb.Hierarchy, error) { h.space = sp; return h, nil }

func (pairer) Expand(s *bnb.Search, _ bnb.Node) { s.ScanEvery() }

func (h pairer) Join(radius float64) (tasks []iter.Seq[bnb.Pair]) {
	for a := range h.space.Len {
		var pairs []bnb.Pair
		h.space.From(a, func(p bnb.Probe) {
			for b := a + 1; b < h.space.Len; b++ {
				if d := p.Distance(b, radius); d <= radius {
					pairs = append(pairs, h.emit(bnb.Pair{A: a, B: b, Distance: d}, radius)...)
				}
			}
		})
		tasks = append(tasks, slices.Values(pairs))
	}
	return tasks
}

func TestBuilderFindsFaultsInAJoin(t *testing.T) {
	type pairs = []bnb.Pair
	for name, emit := range map[string]func(bnb.Pair, float64) pairs{
		"twice":            func(p bnb.Pair, _ float64) pairs { return pairs{p, p} },
		"reversed":         func(p bnb.Pair, _ float64) pairs { return pairs{{A: p.B, B: p.A, Distance: p.Distance}} },
		"a false distance": func(p bnb.Pair, _ float64) pairs { return pairs{{A: p.A, B: p.B}} },
		"lost on the radius": func(p bnb.Pair, radius float64) pairs {
			return slices.DeleteFunc(pairs{p}, func(p bnb.Pair) bool { return p.Distance == radius })
		},
	} {
		bites(t, name, `Join\(`, func(t rapid.TB) { proptest.Builder(t, pairer{emit: emit}, line, numbers) })
	}
}
