package medoids_test

import (
	"math/rand/v2"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index/medoids"
	"github.com/nearby-go/nearby/metric"
)

// Evenly spaced points on a ring have many best choices, and the seed decides among them.
func TestSeedsDiffer(t *testing.T) {
	const n = 60
	x, err := nearby.New(rand.New(rand.NewPCG(1, 1)).Perm(n), metric.Func(func(a, b int) int { return min((a-b+n)%n, (b-a+n)%n) }))
	if err != nil {
		t.Fatal(err)
	}
	choices := map[[4]int]bool{}
	for seed := range uint64(4) {
		c, err := medoids.Find(t.Context(), x, 4, medoids.Seed(seed))
		if err != nil || c.Cost != 4*2*(1+2+3+4+5+6+7) {
			t.Fatalf("seed %d costs %v, with the error %v", seed, c.Cost, err)
		}
		choices[[4]int(c.IDs)] = true
	}
	if len(choices) == 1 {
		t.Errorf("every seed chose %v", choices)
	}
}
