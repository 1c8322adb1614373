package link

import (
	"context"
	"math"
	"slices"

	"github.com/nearby-go/nearby/vector"
)

// A pair is a record of each sheet, with their similarity or their strength as a match.
type pair struct {
	first, second int32
	value         float32
}

func values(pairs []pair) []float32 {
	values := make([]float32, len(pairs))
	for i, p := range pairs {
		values[i] = p.value
	}
	return values
}

// A comparer is the working memory of one core.
type comparer struct {
	*model
	dense   []float32 // a number for each token; all 0 between uses
	touched []token
	text    []rune
}

// scale returns the factor of a cell's token weights in its record's vector. A long
// cell says more than a short one, but far less than its length claims. Under given
// weights it says no more.
func (m *model) scale(side int, own cell, c int) float32 {
	if own.square == 0 {
		return 0
	}
	length := math.Sqrt(float64(own.square))
	if !m.given {
		length = math.Sqrt(length)
	}
	return m.columns[side][c] / float32(length)
}

// textScale is scale without the place, which counts by its distance.
func (m *model) textScale(side int, r int32, c int) float32 {
	if m.sheets[side].columns[c].isPlace() {
		return 0
	}
	return m.scale(side, m.sheets[side].record(r)[c], c)
}

// spread puts a record's vector into dense, times the tokens' weights once more.
func (c *comparer) spread(side int, r int32) {
	s := c.sheets[side]
	for column := range s.columns {
		scale := c.textScale(side, r, column)
		for _, t := range s.cellTokens(r, column) {
			c.dense[t] += scale * c.weights[t] * c.weights[t]
		}
	}
}

func (c *comparer) erase(tokens []token) {
	for _, t := range tokens {
		c.dense[t] = 0
	}
}

// dot returns the product of a record's vector with the one that was spread.
func (c *comparer) dot(side int, r int32) (dot float32) {
	s := c.sheets[side]
	for column := range s.columns {
		dot += c.textScale(side, r, column) * c.sum(s.cellTokens(r, column))
	}
	return dot
}

func (c *comparer) sum(tokens []token) (sum float32) {
	for _, t := range tokens {
		sum += c.dense[t]
	}
	return sum
}

// square returns the squared length of a record's vector.
func (c *comparer) square(side int, r int32) float32 {
	c.spread(side, r)
	defer c.erase(c.sheets[side].tokens[r])
	return c.dot(side, r)
}

// similarities sets the values of pairs that have one first record, given the squared
// lengths of their second ones. It is the cosine of whole records, so a word counts in
// any column, blended with the nearness of their places.
func (c *comparer) similarities(pairs []pair, squares func(second int32) float32) {
	first := pairs[0].first
	c.spread(0, first)
	square := c.dot(0, first)
	for i, p := range pairs {
		pairs[i].value = c.dot(1, p.second)
	}
	c.erase(c.sheets[0].tokens[first])
	for i, p := range pairs {
		cosine := math.NaN()
		if both := float64(square) * float64(squares(p.second)); both > 0 {
			cosine = min(float64(p.value)/math.Sqrt(both), 1)
		}
		pairs[i].value = float32(c.withPlace(p, cosine))
	}
}

// withPlace returns the weighted geometric mean of a cosine, which is NaN without text,
// and the places' nearness. Either can thus rule a match out, but for the doubt that remains.
func (m *model) withPlace(p pair, cosine float64) float64 {
	const (
		doubt  = 0.03
		nearKm = 0.05 // about the error of a geocoded address
		farKm  = 100
	)
	km, ok := m.kilometres(p)
	if !ok {
		if math.IsNaN(cosine) {
			return 0
		}
		return cosine
	}
	nearness := max(1-math.Log1p(km/nearKm)/math.Log1p(farKm/nearKm), 0)
	if math.IsNaN(cosine) {
		return nearness
	}
	var place, all float64
	for c, weight := range m.columns[0] {
		all += float64(weight * weight)
		if m.sheets[0].columns[c].isPlace() {
			place = float64(weight * weight)
		}
	}
	return math.Pow(max(cosine, doubt), 1-place/all) * math.Pow(max(nearness, doubt), place/all)
}

// kilometres returns the distance between the records' places, if both have one.
func (m *model) kilometres(p pair) (km float64, ok bool) {
	if m.sheets[0].places == nil {
		return 0, false
	}
	a, b := m.sheets[0].places[p.first], m.sheets[1].places[p.second]
	var missing vector.LatLon
	return vector.Haversine{}.Distance(a, b), a != missing && b != missing
}

// runs calls visit for each stretch of pairs that have one first record.
func runs(pairs []pair, visit func(from, to int)) {
	for from, to := 0, 0; from < len(pairs); from = to {
		for to < len(pairs) && pairs[to].first == pairs[from].first {
			to++
		}
		visit(from, to)
	}
}

// measure sets the similarities of pairs that are ordered by their first records,
// and drops the pairs that have nothing in common.
func (m *model) measure(ctx context.Context, pairs []pair) ([]pair, error) {
	squares := make([]float32, m.sheets[1].len())
	for _, p := range pairs {
		squares[p.second] = 1
	}
	err := m.each(ctx, len(squares), func(c *comparer, from, to int) {
		for r := from; r < to; r++ {
			if squares[r] != 0 {
				squares[r] = c.square(1, int32(r))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	err = m.each(ctx, len(pairs), func(c *comparer, from, to int) {
		some := pairs[from:to]
		runs(some, func(from, to int) {
			c.similarities(some[from:to], func(r int32) float32 { return squares[r] })
		})
	})
	return slices.DeleteFunc(pairs, func(p pair) bool { return p.value == 0 }), err
}

// An overlap is what two records have in common in one field.
type overlap struct {
	shared        float32    // the squared weights of the tokens that both have
	squares       [2]float32 // those of each record's tokens
	sharedNumbers int32
	numbers       [2]int32
}

func (o overlap) missing() bool { return o.squares[0] == 0 || o.squares[1] == 0 }

func (o overlap) cosine() float64 {
	return min(float64(o.shared)/math.Sqrt(float64(o.squares[0])*float64(o.squares[1])), 1)
}

// overlaps calls visit with a field's overlap in each of some pairs that have one first record.
func (c *comparer) overlaps(f field, pairs []pair, visit func(i int, o overlap)) {
	a, b := c.sheets[0], c.sheets[1]
	first := pairs[0].first
	var own overlap
	for _, column := range f[0] {
		for _, t := range a.cellTokens(first, column) {
			c.dense[t] = c.weights[t] * c.weights[t]
		}
		own.squares[0] += a.record(first)[column].square
		own.numbers[0] += a.record(first)[column].numbers
	}
	for i, p := range pairs {
		o := own
		for _, column := range f[1] {
			other, tokens := b.record(p.second)[column], b.cellTokens(p.second, column)
			o.shared += c.sum(tokens)
			o.squares[1] += other.square
			o.numbers[1] += other.numbers
			for _, t := range tokens[:other.numbers] {
				if c.dense[t] > 0 {
					o.sharedNumbers++
				}
			}
		}
		visit(i, o)
	}
	for _, column := range f[0] {
		c.erase(a.cellTokens(first, column))
	}
}
