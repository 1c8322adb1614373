package bound

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
)

// A sum of a few numbers has so few dimensions that a metric tree on the whole beats
// its fields, each of which sees a slab of the space. A trial on samples tells.
const (
	trialK     = 3    // the item itself, and a match or two
	largeTrial = 2048 // items
	trialRatio = 8    // between the sizes of the two samples
	// treeCallCost is what a tree's call costs, with the work of choosing it, in candidates.
	treeCallCost = 1.5
)

// treeWins compares a threshold's cost with that of a tree on all its items, which it
// extrapolates from how the calls grow between two samples.
func treeWins(b bnb.Builder, t *threshold) bool {
	n := t.space.Len
	large := min(n, largeTrial)
	if large < trialRatio*drive.TrialQueries {
		return false
	}
	few, many := treeCalls(b, t.space, large/trialRatio), treeCalls(b, t.space, large)
	exponent := min(max(math.Log(many/few)/math.Log(trialRatio), 0), 1)
	calls := many * math.Pow(float64(n)/float64(large), exponent)

	fields := trial(t.space, t, func(e *engine.Engine) float64 { return engine.Scratch[progress](e.Search(0)).spent })
	return treeCallCost*calls < fields
}

// treeCalls builds a tree on n items, spread evenly, and returns the calls of a search.
func treeCalls(b bnb.Builder, whole *bnb.Space, n int) float64 {
	stride := whole.Len / n
	sp := &bnb.Space{Len: n, Integer: whole.Integer, Proven: true, Noise: whole.Noise}
	sp.From = func(item int, use func(bnb.Probe)) {
		whole.From(item*stride, func(p bnb.Probe) { use(strided{p, stride}) })
	}
	h, err := b.Build(sp)
	if err != nil {
		return math.NaN() // which wins no comparison
	}
	return trial(sp, h, func(e *engine.Engine) float64 { return float64(e.Stats.Calls) })
}

type strided struct {
	bnb.Probe
	stride int
}

func (p strided) Distance(item int, limit float64) float64 {
	return p.Probe.Distance(item*p.stride, limit)
}

// trial returns the mean cost of searching from some of a space's own items.
func trial(sp *bnb.Space, h bnb.Hierarchy, cost func(*engine.Engine) float64) (mean float64) {
	goal := engine.Everything()
	goal.K = trialK
	for e := range drive.Trial(sp, h, goal) {
		mean += cost(e) / drive.TrialQueries
	}
	return mean
}
