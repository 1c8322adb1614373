package join

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/progress"
)

// A crowd of m near-duplicates has m²/2 pairs, of which m are enough to link it.
// A grouper finds the crowds from a sample, and takes each out by a flood fill.

// removeCrowds takes out the crowds that a sample meets. Joining is faster than
// that, unless the sample shows that the average item is in a crowd.
func (g *grouper[T]) removeCrowds(meter progress.Meter) error {
	random := rand.New(rand.NewPCG(1, 2))
	sample := len(g.ids) / limits.sampling
	allowance := sample * limits.crowd // the neighbours that it may yet find before crowds matter
	for drawn := 0; drawn < sample; {
		// The larger a crowd, the sooner it is met, and so the smaller the batch that meets it.
		ids := make([]int, min(3*drawn+1, sample-drawn, blockSize()))
		for i := range ids {
			ids[i] = g.ids[random.IntN(len(g.ids))]
		}
		drawn += len(ids)
		var seeds []int
		err := g.search(slices.DeleteFunc(ids, g.isRemoved), func(id int, hits []bnb.Hit) {
			allowance = max(allowance-len(hits), 0)
			if allowance == 0 && len(hits) > limits.crowd {
				seeds = append(seeds, id)
			}
		})
		if err != nil {
			return err
		}
		for _, seed := range seeds {
			if err := g.flood(seed); err != nil {
				return err
			}
		}
		meter.Report(float64(drawn) / float64(sample))

		// Crowds that matter hold over 11√n of n items, so 2√n draws are enough to rule them out.
		enough := drawn/4 > len(g.ids)/drawn
		sparse := allowance > (sample-drawn/2)*limits.crowd // under half a crowd for each draw
		if enough && sparse {
			break
		}
	}
	return nil
}

// floodHits is about how many neighbours a batch of a flood finds for each query of a
// block. The searches of one batch find much the same items, so more would be wasted.
const floodHits = 8

// flood takes out the crowd around an item. All that it takes are in one group,
// so only their links to the rest matter.
func (g *grouper[T]) flood(seed int) error {
	if g.isRemoved(seed) {
		return nil
	}
	frontier, err := g.removeBall(seed)
	for size := 1; len(frontier) > 0 && err == nil; {
		// The latest finds lie farthest out, and reach the most that is new.
		from := max(len(frontier)-size, 0)
		ids := slices.Clone(frontier[from:])
		frontier = frontier[:from]
		found := 0
		err = g.search(ids, func(_ int, hits []bnb.Hit) {
			found += len(hits)
			for _, hit := range hits {
				switch {
				case g.isRemoved(hit.ID):
				case len(hits) > limits.crowd:
					g.remove(hit.ID, seed)
					frontier = append(frontier, hit.ID)
				default: // the crowd ends here
					g.union(hit.ID, seed)
				}
			}
		})
		hitsEach := found/len(ids) + 1
		size = max(min(2*len(ids), blockSize(), floodHits*blockSize()/hitsEach), 1)
	}
	return err
}

// removeBall takes out the seed's neighbours, and returns those that may have other links.
func (g *grouper[T]) removeBall(seed int) (frontier []int, err error) {
	item, _ := g.all.Item(seed)
	ball, err := g.rest.SearchContext(g.ctx, item, index.Within(g.radius))
	if err != nil || len(ball) == 0 {
		return nil, err
	}
	// If nothing outside the ball is nearer to the seed than outside, an item at d
	// from the seed is at least outside - d from it all.
	outside := math.Inf(-1)
	if hasTriangles(g.all) {
		farthest := ball[len(ball)-1].Distance
		outside = widen(g.all, widen(g.all, g.radius+farthest))
		wider, err := g.rest.SearchContext(g.ctx, item, index.Within(outside))
		if err != nil {
			return nil, err
		}
		if len(wider) > len(ball) {
			outside = wider[len(ball)].Distance
		} else {
			outside = math.Inf(1) // too far for any of the ball
		}
	}
	for _, hit := range ball {
		if err := g.ctx.Err(); err != nil {
			return nil, err
		}
		if g.isRemoved(hit.ID) {
			continue
		}
		g.remove(hit.ID, seed)
		if outside < math.Inf(1) && widen(g.all, g.radius+hit.Distance) >= outside {
			frontier = append(frontier, hit.ID)
		}
	}
	return frontier, nil
}

// search visits the neighbours of some items in rest. It first rebuilds that,
// once the removed items have cost as much as a build.
func (g *grouper[T]) search(ids []int, visit visitor) error {
	if g.waste/limits.buildPrice > g.rest.Len() {
		if err := g.rebuild(); err != nil {
			return err
		}
	}
	return search[T]{g.all, g.rest, index.Within(g.radius)}.each(g.ctx, ids, func(id int, hits []bnb.Hit) {
		for _, hit := range hits {
			if g.isRemoved(hit.ID) {
				g.waste++
			}
		}
		visit(id, hits)
	})
}
