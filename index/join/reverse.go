package join

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
)

// A Reverse finds the clients that count a site among their k nearest. It holds
// the items as they were when it was made, and is safe for concurrent use.
type Reverse[T any] struct {
	clients *index.Index[T]
	metric  metric.Metric[T]
	served  map[int][]served // by site
	reach   map[int]float64  // the distance to each client's k-th site
	bands   []band[T]
}

type served struct {
	client   int
	distance float64
}

// A band is the clients of similar reach, which one range search can find.
type band[T any] struct {
	clients *index.Index[T]
	reach   float64 // the longest
}

// NewReverse prepares reverse searches between two sets with the same metric.
func NewReverse[T any](ctx context.Context, clients, sites *index.Index[T], k int, options ...Option) (*Reverse[T], error) {
	clients = clients.Snapshot()
	return newReverse(ctx, clients, k, Between(ctx, clients, sites, index.Nearest(k), options...))
}

// NewReverseGraph prepares reverse searches within one set, where each item is
// a client and every other item a site.
func NewReverseGraph[T any](ctx context.Context, x *index.Index[T], k int, options ...Option) (*Reverse[T], error) {
	x = x.Snapshot()
	return newReverse(ctx, x, k, Graph(ctx, x, index.Nearest(k), options...))
}

func newReverse[T any](ctx context.Context, clients *index.Index[T], k int, nearest iter.Seq2[Pair, error]) (*Reverse[T], error) {
	if k < 1 {
		return nil, fmt.Errorf("k is %d, but must be at least 1", k)
	}
	r := &Reverse[T]{clients: clients, metric: clients.Metric(), served: map[int][]served{}, reach: make(map[int]float64, clients.Len())}
	ids := clients.IDs()
	for _, id := range ids {
		r.reach[id] = math.Inf(1)
	}
	client, found := -1, 0
	for p, err := range nearest {
		if err != nil {
			return nil, err
		}
		r.served[p.Right] = append(r.served[p.Right], served{p.Left, p.Distance})
		if p.Left != client {
			client, found = p.Left, 0
		}
		if found++; found == k {
			r.reach[client] = p.Distance
		}
	}
	if err := r.split(ctx, ids); err != nil {
		return nil, err
	}
	return r, nil
}

// split makes the bands. Within one, reaches differ at most twofold. Where
// distances concentrate that is too coarse, so the few longest also go apart.
func (r *Reverse[T]) split(ctx context.Context, ids []int) (err error) {
	const smallest = 32
	clients := r.clients
	if !symmetric(clients) {
		back := metric.NonMetric(func(site, client T) float64 { return r.metric.Distance(client, site) })
		if clients, err = clients.WithMetric(back, trees.Linear{}); err != nil {
			return err
		}
	}
	all := make([]Pair, len(ids))
	for i, id := range ids {
		all[i] = Pair{Left: id, Distance: r.reach[id]}
	}
	slices.SortFunc(all, func(a, b Pair) int { return closer(b, a) })
	for from, to := 0, 0; from < len(all); from = to {
		b := band[T]{reach: all[from].Distance}
		for to = from; to < len(all); to++ {
			if reach := all[to].Distance; to >= from+smallest && reach < b.reach && (to/8 >= from || b.reach-reach > math.Abs(reach)) {
				break
			}
			ids[to] = all[to].Left
		}
		if b.clients, err = clients.Subset(ids[from:to]); cmp.Or(err, ctx.Err()) != nil {
			return cmp.Or(err, ctx.Err())
		}
		r.bands = append(r.bands, b)
	}
	return nil
}

// Of returns the clients that have the site with this id among their k nearest,
// ordered by distance and id.
func (r *Reverse[T]) Of(site int) []index.Neighbor[T] {
	var found []index.Neighbor[T]
	for _, s := range r.served[site] {
		item, _ := r.clients.Item(s.client)
		found = append(found, index.Neighbor[T]{ID: s.client, Item: item, Distance: s.distance})
	}
	return ordered(found)
}

// Search returns the clients that are at least as near to a site, which may be
// a new one, as to their k-th nearest. They are ordered by distance and id.
func (r *Reverse[T]) Search(site T) ([]index.Neighbor[T], error) {
	var found []index.Neighbor[T]
	var near index.Result[T]
	for _, b := range r.bands {
		// Reaches were measured from the clients, and rounding may differ the other way.
		if err := b.clients.SearchInto(&near, site, index.Within(widen(r.clients, b.reach))); err != nil {
			return nil, err
		}
		for _, hit := range near.Neighbors {
			if reach := r.reach[hit.ID]; hit.Distance <= widen(r.clients, reach) {
				if hit.Distance = r.metric.Distance(hit.Item, site); hit.Distance <= reach {
					found = append(found, hit)
				}
			}
		}
	}
	return ordered(found), nil
}

func ordered[T any](hits []index.Neighbor[T]) []index.Neighbor[T] {
	slices.SortFunc(hits, func(a, b index.Neighbor[T]) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.ID, b.ID))
	})
	return hits
}
