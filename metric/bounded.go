package metric

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/bound"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/identity"
)

// Bounded is a costly distance with a cheap one that never exceeds it, up to the
// relative error [bnb.Rounding]. The costly one need obey no axiom.
//
// An index builds its structure on lower, and measures exact only for the items that
// lower cannot rule out, most promising first. A query's calls and budget count those alone.
// A build or search that sees lower exceed exact fails, and names the items.
func Bounded[T any](exact, lower Metric[T]) Metric[T] { return bounded[T]{exact, lower} }

type bounded[T any] struct{ exact, lower Metric[T] }

func (m bounded[T]) Distance(a, b T) float64 { return m.exact.Distance(a, b) }

func (m bounded[T]) Identity() identity.Func[T] { return identityOfAll(m.exact, m.lower) }

func (m bounded[T]) Traits() Traits[T] {
	exact, lower := partTraits(m.exact), partTraits(m.lower)
	t := Traits[T]{
		Owner: m, Name: nameOf("bounded", exact.Name, lower.Name), Builder: lower.Builder,
		Integer: exact.Integer, Symmetric: exact.Symmetric, NoTriangle: true,
		NonNegative: exact.NonNegative, Proven: exact.Proven && lower.Proven,
	}
	if lower.Builder == nil && !lower.NoTriangle {
		t.Builder = bound.Builder{} // for its tree, which the whole would not get
	}
	t.Pack = func(items []T) (Store[T], error) {
		costly, err := exact.Pack(items)
		if err != nil {
			return costly, err
		}
		cheap, err := lower.Pack(items)
		if err != nil {
			return cheap, err
		}
		return bounding(exact.Space(costly, len(items)), costly, fieldOf(&lower, cheap, len(items))).store(), nil
	}
	return t
}

// bounding returns the term that measures by the costly store, and has the cheap one as its field.
func bounding[T any](exact *bnb.Space, costly Store[T], cheap term[T]) term[T] {
	field := cheap.Fields[0]
	slack := slackOf(exact, field.Space)
	field.Verify = slack.verify
	t := cheap
	t.item = costly.Item
	t.Formula = &bound.Formula{
		Fields:    []bound.Field{field},
		Value:     func(distances []float64) float64 { return slack.lower(distances[0]) },
		Reach:     slack.raise,
		Loose:     true,
		Witnesses: slices.Concat(cheap.Witnesses, bound.Witnesses(costly.Data)),
	}
	t.probe = func() (*bound.Probe, func(T) error) {
		truth, aimTruth := costly.Probe()
		estimate, aimEstimate := cheap.probe()
		p := &boundedProbe{exact: truth, lower: estimate.Probe, slack: slack}
		parts := append([]bnb.Probe{p, truth}, estimate.Parts...)
		return &bound.Probe{Probe: p, Fields: estimate.Fields, Parts: parts}, aimAll(aimTruth, aimEstimate)
	}
	return t
}

type boundedProbe struct {
	exact, lower bnb.Probe
	slack        *boundSlack
	fault        error
}

// Distance tries the bound first, for a sum whose other fields have proposed the item, and then checks it.
func (p *boundedProbe) Distance(item int, limit float64) float64 {
	estimate := p.lower.Distance(item, max(p.slack.raise(limit), 0))
	least := p.slack.lower(estimate)
	if least > limit && least <= math.MaxFloat64 {
		return least
	}
	d := p.exact.Distance(item, limit)
	if d < least && d <= limit { // past the limit, d may stand for any greater distance
		p.fault = falseBound("its distance from the query", d, estimate)
		return math.NaN()
	}
	return d
}

// Fault implements [bound.Faulter].
func (p *boundedProbe) Fault() error {
	fault := p.fault
	p.fault = nil
	return fault
}

func falseBound(what string, distance, estimate float64) error {
	return fmt.Errorf("%s is %v, but the lower bound is %v; under metric.Bounded it must never exceed the distance", what, distance, estimate)
}

// A boundSlack allows for a bound that exceeds its distance by rounding.
type boundSlack struct {
	exact, cheap *bnb.Space
	relative     float64
	absolute     float64 // near a distance of 0, errors are relative to the items' magnitude
}

const (
	// scalePairs are measured to learn how long the cheap distances are.
	scalePairs = 32
	// leastScale stands in for that among fewer items, which may all be alike.
	leastScale = 1.0 / 8
)

func slackOf(exact, cheap *bnb.Space) *boundSlack {
	s := &boundSlack{exact: exact, cheap: cheap}
	if exact.Integer && cheap.Integer {
		return s
	}
	scale := 0.0
	if cheap.Len < scalePairs {
		scale = leastScale
	}
	for _, d := range someDistances(cheap, min(cheap.Len, scalePairs)) {
		if math.Abs(d) <= math.MaxFloat64 {
			scale = max(scale, math.Abs(d))
		}
	}
	s.relative = 2 * bnb.Rounding
	s.absolute = scale * bnb.Rounding
	return s
}

// lower returns what the costly distance is at least, given the cheap one.
func (s *boundSlack) lower(d float64) float64 {
	return -above(-d, s.relative) - s.absolute - s.cheap.Noise
}

// raise returns the cheap distance beyond which the costly one exceeds a radius.
func (s *boundSlack) raise(radius float64) float64 {
	return above(radius+s.absolute+s.cheap.Noise, 2*s.relative)
}

// verify tries the bound on some pairs.
func (s *boundSlack) verify(pairs int) error {
	for a, b := range somePairs(s.exact.Len, pairs) {
		if d, estimate := drive.Between(s.exact, a, b), drive.Between(s.cheap, a, b); s.lower(estimate) > d {
			return &bnb.ItemError{Items: []int{a, b}, Err: falseBound("their distance", d, estimate)}
		}
	}
	return nil
}

// somePairs yields all the pairs among n items, or so many at random if that is fewer.
func somePairs(n, most int) iter.Seq2[int, int] {
	return func(yield func(a, b int) bool) {
		all := int64(n) * int64(n)
		random := rand.New(rand.NewPCG(1, uint64(n)))
		for pair := range min(int64(most), all) {
			if all > int64(most) {
				pair = random.Int64N(all)
			}
			if !yield(int(pair/int64(n)), int(pair%int64(n))) {
				return
			}
		}
	}
}
