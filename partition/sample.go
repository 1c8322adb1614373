package partition

import (
	"context"
	"math"
	"slices"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/metric"
)

// A delegate is an item of a sample, which stands for many rows.
type delegate struct {
	rows  float64
	size  float64 // of its record
	reach float64 // an estimate
}

// A member is a delegate with its role in a region.
type member struct {
	item int32
	role role
}

// A census is the samples of both tables, as one space.
type census[T any] struct {
	items     []T
	space     *bnb.Space
	delegates []delegate
	members   []member // of the whole space
}

// typicalID is the bytes to allow for an id, since a sample has none.
const typicalID = 16

func takeCensus[T any](job Job[T], q question) (*census[T], error) {
	c := new(census[T])
	indexed := job.Left
	if q.Self {
		c.add(job.Left, both, q.Radius)
	} else {
		indexed = *job.Right
		c.add(job.Left, visitor, q.Radius)
		c.add(indexed, resident, q.Radius)
	}
	traits := metric.TraitsOf(job.Metric)
	store, err := traits.Pack(c.items)
	if err != nil {
		return nil, err
	}
	c.space = traits.Space(store, len(c.items))
	if traits.NoTriangle {
		return c, nil
	}
	if !traits.Proven { // a build tests the axioms, and learns how large rounding errors are
		x, err := nearby.New(c.items, job.Metric)
		if err != nil {
			return nil, err
		}
		c.space.Noise = hooks.Of(x).Slack(0)
	}
	if q.K > 0 {
		return c, c.estimateReaches(job.Metric, q, job.Left.Items, indexed)
	}
	return c, nil
}

func (c *census[T]) add(s Sample[T], as role, reach float64) {
	sizer := newSizer[int64, T]()
	rows := max(float64(s.Of)/float64(len(s.Items)), 1)
	for _, item := range s.Items {
		c.members = append(c.members, member{int32(len(c.items)), as})
		c.items = append(c.items, item)
		c.delegates = append(c.delegates, delegate{rows, float64(typicalID + sizer.sizeOfItem(item)), reach})
	}
}

// estimateReaches sets the reaches of the left sample to the likely distances of their k-th nearest.
//
// In D dimensions that distance grows as the D-th root of k, over the number of items.
// The logarithm of the ratio of an item's two nearest distances has the mean 1/D.
func (c *census[T]) estimateReaches(m metric.Metric[T], q question, left []T, right Sample[T]) error {
	x, err := nearby.New(right.Items, m)
	if err != nil {
		return err
	}
	itself := 0
	if q.Self {
		itself = 1
	}
	nearest := slices.Repeat([][2]float64{{math.Inf(1), math.Inf(1)}}, len(left))
	err = x.Each(context.Background(), left, index.Nearest(itself+2), func(i int, hits []bnb.Hit) {
		for rank, hit := range hits[min(itself, len(hits)):] {
			nearest[i][rank] = hit.Distance
		}
	})
	if err != nil {
		return err
	}
	var sum, count float64
	for _, d := range nearest {
		if d[0] > 0 && !math.IsInf(d[1], 1) {
			sum += math.Log(d[1] / d[0])
			count++
		}
	}
	sampled := float64(len(right.Items)) / float64(max(right.Of, int64(len(right.Items)), 1))
	scale := math.Pow(float64(q.K)*sampled, sum/max(count, 1))
	for i, d := range nearest {
		c.delegates[i].reach = min(scale*d[0], q.Radius)
	}
	return nil
}

// A load is what a region's members stand for.
type load struct {
	rows     [both + 1]float64 // by role
	bytes    [both + 1]float64
	memory   float64 // of the residents
	variance float64 // of that estimate
}

func (c *census[T]) loadOf(members []member) (l load) {
	for _, m := range members {
		d := c.delegates[m.item]
		l.rows[m.role] += d.rows
		l.bytes[m.role] += d.rows * d.size
		if m.role&resident != 0 {
			each := float64(footprint(int64(d.size)))
			l.memory += d.rows * each
			l.variance += d.rows * (d.rows - 1) * each * each
		}
	}
	return l
}

// sigmas is the standard deviations that are added to an estimate of memory. Then
// one region in thirty thousand has more.
const sigmas = 4

// columns returns the fewest columns among which the residents fit in memory.
func (l *load) columns(memory int64) int {
	need := l.memory + sigmas*math.Sqrt(l.variance)
	return int(min(max(math.Ceil(need/(residentShare*float64(memory))), 1), maxCells+1))
}
