// Package medoids solves metric facility location, also known as k-medoids or
// p-median: it chooses k sites so that the sum of the distances from each client
// to its nearest site is small.
//
// Finding the least sum is NP-hard, so this is a heuristic: the swaps of
// FasterPAM (Schubert and Rousseeuw, 2021), restarted from perturbations of the
// best choice so far. Where a table of all distances would be too large, it
// solves a weighted sample, and then improves that choice region by region.
//
// The result is repeatable, whatever the number of cores. A panic in the metric
// continues in the caller's goroutine.
package medoids

import (
	"context"
	"fmt"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/internal/progress"
)

// A Choice is some sites, and how well they serve the clients.
//
// A site cannot serve a client at a distance of +Inf. The search first tries to
// serve as many clients as it can. One that is left without a site is missing
// from Nearest, and makes the Cost +Inf unless its weight is 0.
type Choice struct {
	IDs     []int       // the sites, ascending
	Cost    float64     // the sum of each client's weight times its distance in Nearest
	Nearest []join.Pair // each client (Left, ascending) with its nearest site (Right)
}

// An Option adjusts a search for sites.
type Option func(*settings)

type settings struct {
	weight func(id int) float64
	seed   uint64
	meter  progress.Meter
}

// Weights makes each client count so many times, instead of once.
// A weight is finite and not negative.
func Weights(weight func(id int) float64) Option { return func(s *settings) { s.weight = weight } }

// Seed changes the random choices. The best of several seeds may cost a little less.
func Seed(seed uint64) Option { return func(s *settings) { s.seed = seed } }

// Progress has the search report the share of its work that is done, rising to 1.
// The calls come from the caller's goroutine.
func Progress(report func(done float64)) Option { return func(s *settings) { s.meter = report } }

// Find chooses k of the items as sites, or all if there are fewer. Every item is a client.
// A chosen one is its own site, unless a function that is no metric puts another nearer.
func Find[T any](ctx context.Context, x *index.Index[T], k int, options ...Option) (Choice, error) {
	return Among(ctx, x, x, k, options...)
}

// Among is [Find] with separate sites to choose from. It measures from client
// to site under the sites' metric, which the clients must share.
func Among[T any](ctx context.Context, clients, sites *index.Index[T], k int, options ...Option) (Choice, error) {
	if k < 1 {
		return Choice{}, fmt.Errorf("k is %d, but must be at least 1", k)
	}
	p, err := newProblem(ctx, clients, sites, k, options)
	if err != nil {
		return Choice{}, err
	}
	a, err := p.solve()
	if err != nil {
		return Choice{}, err
	}
	c, err := p.choice(a)
	if err != nil {
		return Choice{}, err
	}
	p.meter.Report(1)
	return c, nil
}
