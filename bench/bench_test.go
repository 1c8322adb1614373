package main

import (
	"math"
	"strings"
	"testing"

	"github.com/nearby-go/nearby/bench/protocol"
)

func TestRowNamesAreDistinct(t *testing.T) {
	seen := map[string]bool{}
	for _, r := range append(headline(), wide()...) {
		if seen[r.name()] {
			t.Errorf("two rows are named %q", r.name())
		}
		seen[r.name()] = true
	}
}

func answered(name string, seconds, digest float64, hashes ...uint64) timing {
	return timing{
		Greeting: protocol.Greeting{Name: name, Items: 1000, Build: 1},
		Reply:    protocol.Reply{Seconds: seconds, Digests: []float64{digest}, Hashes: hashes},
		count:    10,
	}
}

func TestCompare(t *testing.T) {
	rivals := peers("slow", "fast")
	for _, c := range []struct {
		name, mode   string
		oracle, fast timing
		ratio        string
		fault        string
	}{
		{"the fastest peer counts", "single", answered("loop", 1, 5, 77), answered("fast", 6, 5), "3", ""},
		{"a join is estimated", "join", answered("loop", 1, 5, 77), answered("fast", 0.02, 5), "2", ""},
		{"a peer disagrees", "single", answered("loop", 1, 5, 77), answered("fast", 6, 5.01), "", "against fast"},
		{"a peer gives NaN", "single", answered("loop", 1, 5, 77), answered("fast", 6, math.NaN()), "", "against fast"},
		{"the ids differ", "single", answered("loop", 1, 5, 78), answered("fast", 6, 5), "", "other ids"},
		{"the oracle is silent", "single", timing{}, answered("fast", 6, 5), "", "no answer was checked"},
	} {
		r := row{query: "within 1", mode: c.mode, ours: nearby, peers: rivals}
		got, err := r.compare(map[task]timing{
			r.task(nearby): answered("ours", 2, 5, 77), r.task(loop): c.oracle,
			r.task(rivals[0]): answered("slow", 60, 5), r.task(rivals[1]): c.fast,
		})
		if c.fault != "" {
			if err == nil || !strings.Contains(err.Error(), c.fault) {
				t.Errorf("%s: got the error %v, want %q", c.name, err, c.fault)
			}
		} else if err != nil || got.Peer != "fast" || got.Ratio.String() != c.ratio {
			t.Errorf("%s: got %v against %q and %v, want %v against fast", c.name, got.Ratio, got.Peer, err, c.ratio)
		}
	}
}

func TestBestFillsAPass(t *testing.T) {
	for micros, want := range map[float64]int{1: 1000, 2000: 100, 50_000: 16} {
		got, err := careful.best(task{mode: "single"}, timing{Greeting: protocol.Greeting{Queries: 1000}}, func(count int) (protocol.Reply, error) {
			return protocol.Reply{Seconds: float64(count) * micros / 1e6}, nil
		})
		if err != nil || got.count != want {
			t.Errorf("at %v µs a query, a pass has %d queries (%v), want %d", micros, got.count, err, want)
		}
	}
}
