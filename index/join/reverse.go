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
	clients            *index.Index[T]
	clientIDs, siteIDs idList
	reach              []float64 // for each client, the distance to its k-th site
	latest             []int     // for each site, the end of its chain of links
	links              []link    // the first is none, and ends every chain
	bands              []band[T]
}

// A link is a client of some site.
type link struct {
	client   int
	distance float64
	earlier  int // the site's link before this one
}

// A band is the clients of similar reach, which one range search can find.
type band[T any] struct {
	clients *index.Index[T]
	reach   float64 // the longest
}

// NewReverse prepares reverse searches between two sets with the same metric.
func NewReverse[T any](ctx context.Context, clients, sites *index.Index[T], k int, options ...Option) (*Reverse[T], error) {
	clients, sites = clients.Snapshot(), sites.Snapshot()
	return newReverse(ctx, clients, sites, k, Between(ctx, clients, sites, index.Nearest(k), options...))
}

// NewReverseGraph prepares reverse searches within one set, where each item is
// a client and every other item a site.
func NewReverseGraph[T any](ctx context.Context, x *index.Index[T], k int, options ...Option) (*Reverse[T], error) {
	x = x.Snapshot()
	return newReverse(ctx, x, x, k, Graph(ctx, x, index.Nearest(k), options...))
}

func newReverse[T any](ctx context.Context, clients, sites *index.Index[T], k int, nearest iter.Seq2[Pair, error]) (*Reverse[T], error) {
	if k < 1 {
		return nil, fmt.Errorf("k is %d, but must be at least 1", k)
	}
	r := &Reverse[T]{
		clients: clients, clientIDs: clients.IDs(), siteIDs: sites.IDs(),
		reach: slices.Repeat([]float64{math.Inf(1)}, clients.Len()), latest: make([]int, sites.Len()),
		links: make([]link, 1, 1+clients.Len()*min(k, sites.Len(), 32)),
	}
	for p, err := range nearest {
		if err != nil {
			return nil, err
		}
		latest := &r.latest[r.siteIDs.place(p.Right)]
		r.links = append(r.links, link{p.Left, p.Distance, *latest})
		*latest = len(r.links) - 1
		if first := len(r.links) - k; first > 0 && r.links[first].client == p.Left { // this is its k-th
			r.reach[r.clientIDs.place(p.Left)] = p.Distance
		}
	}
	if err := r.split(ctx); err != nil {
		return nil, err
	}
	return r, nil
}

// split makes the bands, each with an index of its own.
func (r *Reverse[T]) split(ctx context.Context) (err error) {
	clients := r.clients
	if m := clients.Metric(); !symmetric(clients) {
		back := metric.NonMetric(func(site, client T) float64 { return m.Distance(client, site) })
		if clients, err = clients.WithMetric(back, trees.Linear{}); err != nil {
			return err
		}
	}
	longest := bandReaches(r.reach)
	members := make([][]int, len(longest))
	for place, reach := range r.reach {
		i, _ := slices.BinarySearch(longest, reach)
		members[i] = append(members[i], r.clientIDs[place])
	}
	for i, ids := range members {
		subset, err := clients.Subset(ids)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		r.bands = append(r.bands, band[T]{subset, longest[i]})
	}
	return nil
}

// bandReaches returns the longest reach of each band, ascending. Within a band,
// reaches differ at most twofold. Where distances concentrate that is too coarse,
// so a band also ends at seven times as many clients as reach farther.
func bandReaches(reaches []float64) (longest []float64) {
	const smallest = 32
	reaches = slices.Clone(reaches)
	slices.Sort(reaches)
	slices.Reverse(reaches)
	start := 0
	for i, reach := range reaches {
		drop := reaches[start] - reach
		if i == 0 || i >= start+smallest && drop > 0 && (drop > math.Abs(reach) || i/8 >= start) {
			start, longest = i, append(longest, reach)
		}
	}
	slices.Reverse(longest)
	return longest
}

// Of returns the clients that have the site with this id among their k nearest,
// ordered by distance and id.
func (r *Reverse[T]) Of(site int) []index.Neighbor[T] {
	place, ok := slices.BinarySearch(r.siteIDs, site)
	if !ok {
		return nil
	}
	var found []index.Neighbor[T]
	for i := r.latest[place]; i != 0; i = r.links[i].earlier {
		l := r.links[i]
		item, _ := r.clients.Item(l.client)
		found = append(found, index.Neighbor[T]{ID: l.client, Item: item, Distance: l.distance})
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
			if reach := r.reach[r.clientIDs.place(hit.ID)]; hit.Distance <= widen(r.clients, reach) {
				if hit.Distance = r.clients.Metric().Distance(hit.Item, site); hit.Distance <= reach {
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
