// Command distance times one call of each string metric beside the Go libraries
// that have it, checks that they agree, and prints a Markdown table:
//
//	go run -C bench ./distance
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/hbollon/go-edlib"

	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/strs"
)

type distance func(a, b string) int

var contests = []struct {
	name  string
	ours  metric.Metric[string]
	peers map[string]distance
}{
	{"Levenshtein", strs.Levenshtein{}, map[string]distance{"agnivade": levenshtein.ComputeDistance, "go-edlib": edlib.LevenshteinDistance}},
	{"Damerau", strs.Damerau{}, map[string]distance{"go-edlib": edlib.DamerauLevenshteinDistance}},
	{"Hamming", strs.Hamming{}, map[string]distance{"go-edlib": func(a, b string) int {
		d, _ := edlib.HammingDistance(a, b) // the lengths are equal
		return d
	}}},
}

var texts = []struct {
	name    string
	first   rune
	changed float64 // the share of runes in which a pair differs
}{{"Latin, unrelated", 'a', 1}, {"Latin, alike", 'a', 0.02}, {"Cyrillic, unrelated", 'а', 1}, {"Cyrillic, alike", 'а', 0.02}}

func main() {
	fmt.Println("| Metric | Runes | Pairs | nearby, ns | Fastest peer | Peer, ns | Ratio |\n|---|--:|---|--:|---|--:|--:|")
	for _, c := range contests {
		for _, runes := range []int{8, 64, 1000} {
			for _, text := range texts {
				pairs := makePairs(runes, text.first, text.changed)
				ours, want := measure(pairs, func(a, b string) int { return int(c.ours.Distance(a, b)) })
				fastest, best := "", math.Inf(1)
				for name, peer := range c.peers {
					ns, got := measure(pairs, peer)
					if !slices.Equal(got, want) {
						log.Fatalf("%s disagrees on %s at %d runes", name, c.name, runes)
					}
					if ns < best {
						fastest, best = name, ns
					}
				}
				fmt.Printf("| %s | %d | %s | %.0f | %s | %.0f | %.1f |\n", c.name, runes, text.name, ours, fastest, best, best/ours)
			}
		}
	}
}

// makePairs draws strings of 26 letters, and redraws a share of each, or one letter.
func makePairs(runes int, first rune, changed float64) [][2]string {
	random := rand.New(rand.NewPCG(1, 1))
	pairs := make([][2]string, 4000/runes)
	for i := range pairs {
		s := make([]rune, runes)
		for j := range s {
			s[j] = first + random.Int32N(26)
		}
		pairs[i][0] = string(s)
		for _, j := range random.Perm(runes)[:int(math.Ceil(changed*float64(runes)))] {
			s[j] = first + random.Int32N(26)
		}
		pairs[i][1] = string(s)
	}
	return pairs
}

// measure returns the nanoseconds of a call in the best of some passes, and the distances.
func measure(pairs [][2]string, d distance) (float64, []int) {
	best, distances := time.Hour, make([]int, len(pairs))
	for pass, began := 0, time.Now(); pass < 3 || time.Since(began) < 20*time.Millisecond; pass++ {
		start := time.Now()
		for i, p := range pairs {
			distances[i] = d(p[0], p[1])
		}
		best = min(best, time.Since(start))
	}
	return float64(best) / float64(len(pairs)), distances
}
