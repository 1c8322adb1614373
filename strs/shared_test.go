package strs

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
)

// own is the number of random letters in a string that shares the rest.
const own = 12

// A shape makes strings that have a text in common, in some way.
type shape struct {
	name string
	make func(w writer, common []string) string
}

var shapes = []shape{
	{"clean", func(w writer, common []string) string { return w.word(length(common[0]) + own) }},
	{"prefix", func(w writer, common []string) string { return common[0] + w.word(own) }},
	{"suffix", func(w writer, common []string) string { return w.word(own) + common[0] }},
	{"both", func(w writer, common []string) string { return common[0] + w.word(own) + common[1] }},
	{"sites", func(w writer, common []string) string { return "https://" + common[w.IntN(len(common))] + w.word(own) }},
	{"middle", func(w writer, common []string) string { return w.word(own/2) + common[0] + w.word(own/2) }},
	{"ragged", func(w writer, common []string) string { return common[0] + w.word(own+w.IntN(5*own)) }},
}

// draw returns n items and some queries, which share texts of a size.
func (s shape) draw(alphabet []string, size, n, queries int) ([]string, []string) {
	w := writer{rand.New(rand.NewPCG(8, 8)), alphabet}
	common := []string{w.word(size), w.word(size), w.word(size), w.word(size), w.word(size)}
	all := make([]string, n+queries)
	for i := range all {
		all[i] = s.make(w, common)
	}
	return all[:n], all[n:]
}

func TestSharedTextGivesTheAnswersOfALoop(t *testing.T) {
	eachMetric(t, func(t *testing.T, e typos, m metric.Metric[string]) {
		for i, s := range shapes[1:] {
			if e == replaced && s.name == "ragged" {
				continue
			}
			w := writer{rand.New(rand.NewPCG(9, 9)), alphabets[1+i%3]}
			items, queries := s.draw(w.alphabet, 70, 300, 1)
			for i := range 20 { // near neighbours, and strays from their families
				items[i] = w.garble(items[20+i], e, 1+i%3)
			}
			x := must(nearby.New(items, m))
			proptest.Index(t, x, append(queries, items[25], w.garble(items[30], e, 2)))

			radius := m.Distance(items[1], items[21])
			want := 0
			for i, item := range items {
				want += must(x.Count(item, index.Within(radius).Where(func(id int) bool { return id > i })))
			}
			for _, err := range join.Pairs(t.Context(), x, radius) {
				want -= must(1, err)
			}
			if want != 0 {
				t.Errorf("%s: a join misses %d pairs", s.name, want)
			}
		}
	})
}

// A query is measured against few of the strings, and the filters pass over what they share.
func TestSharedTextIsNotMeasuredAgain(t *testing.T) {
	const size, n = 530, 4000
	for _, s := range shapes[1:6] {
		items, queries := s.draw(alphabets[2], size, n, 1)
		m := spyOn(levenshtein)
		must(must(nearby.New(items, m)).Nearest(queries[0], 10))
		if calls := m.distances.Load(); calls > n/10 {
			t.Errorf("%s: %d distances among %d items", s.name, calls, n)
		}
		longest := slices.MaxFunc(build(m, items).groups, func(a, b group) int { return a.core() - b.core() })
		if s.name != "middle" && longest.core() != own {
			t.Errorf("%s: the filters read %d symbols, want %d", s.name, longest.core(), own)
		}
	}
}

// BenchmarkSharedText sets strings that share 530 runes beside clean ones of the
// same length, and beside a loop. No shape should take longer than its loop, nor
// three times as long as the clean strings.
func BenchmarkSharedText(b *testing.B) {
	for _, n := range []int{2000, 20000} {
		for _, s := range shapes {
			b.Run(fmt.Sprint(s.name, "/", n), func(b *testing.B) {
				items, queries := s.draw(alphabets[2], 530, n, 16)
				w := writer{rand.New(rand.NewPCG(1, 1)), alphabets[2]}
				var near []string
				for _, item := range items[:len(queries)] {
					near = append(near, w.garble(item, shifted, 2))
				}
				x := must(nearby.New(items, Levenshtein{}))
				b.Run("nearest", func(b *testing.B) { timeSearch(b, x, queries, index.Nearest(10)) })
				b.Run("typos", func(b *testing.B) { timeSearch(b, x, near, index.Within(2)) })
				b.Run("loop", func(b *testing.B) { timeLoop(b, Levenshtein{}, items, queries) })
			})
		}
	}
}
