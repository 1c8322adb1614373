package join

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/interrupt"
)

// A Reverse finds the clients that count a site among their k nearest. It holds
// the items as they were when it was made, and is safe for concurrent use.
type Reverse[T any] struct {
	clients            *index.Index[T]
	clientIDs, siteIDs idList
	radii              []float64 // for each client, the distance to its k-th site
	latest             []int     // for each site, the end of its chain of links
	links              []link
	bands              []band[T]
}

// A link is a client of some site.
type link struct {
	client   int
	distance float64
	earlier  int // the site's link before this one
}

// noLink is the place of a blank link, which ends every chain.
const noLink = 0

// A band is the clients of similar radius, which one range search can find.
type band[T any] struct {
	clients *index.Index[T]
	radius  float64 // the longest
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

// reservedLinks is the most links to make room for, for each client. Under a
// larger k most sites may be at +Inf.
const reservedLinks = 32

func newReverse[T any](ctx context.Context, clients, sites *index.Index[T], k int, nearest iter.Seq2[Pair, error]) (*Reverse[T], error) {
	if k < 1 {
		return nil, fmt.Errorf("k is %d, but must be at least 1", k)
	}
	r, err := interrupt.Call(ctx, func() (*Reverse[T], error) {
		return &Reverse[T]{
			clients:   clients,
			clientIDs: clients.IDs(),
			siteIDs:   sites.IDs(),
			radii:     slices.Repeat([]float64{math.Inf(1)}, clients.Len()),
			latest:    make([]int, sites.Len()),
			links:     make([]link, noLink+1, 1+clients.Len()*min(k, sites.Len(), reservedLinks)),
		}, nil
	})
	if err != nil {
		return nil, err
	}
	for p, err := range nearest {
		if err != nil {
			return nil, err
		}
		r.link(p, k)
	}
	if err := r.split(ctx); err != nil {
		return nil, err
	}
	return r, nil
}

// link records that a site is the next of a client's k nearest.
func (r *Reverse[T]) link(p Pair, k int) {
	latest := &r.latest[r.siteIDs.place(p.Right)]
	r.links = append(r.links, link{p.Left, p.Distance, *latest})
	*latest = len(r.links) - 1
	first := len(r.links) - k
	if first > noLink && r.links[first].client == p.Left { // this is its k-th
		r.radii[r.clientIDs.place(p.Left)] = p.Distance
	}
}

// split makes the bands, each with an index of its own.
func (r *Reverse[T]) split(ctx context.Context) (err error) {
	clients := r.clients
	if m := clients.Metric(); !symmetric(clients) {
		clients, err = scanUnder(ctx, clients, func(site, client T) float64 { return m.Distance(client, site) })
		if err != nil {
			return err
		}
	}
	longest, err := interrupt.Call(ctx, func() ([]float64, error) { return bandRadii(r.radii), nil })
	if err != nil {
		return err
	}
	members := make([][]int, len(longest))
	for place, radius := range r.radii {
		if err := ctx.Err(); err != nil {
			return err
		}
		i, _ := slices.BinarySearch(longest, radius)
		members[i] = append(members[i], r.clientIDs[place])
	}
	for i, ids := range members {
		x, err := subset(ctx, clients, ids)
		if err != nil {
			return err
		}
		r.bands = append(r.bands, band[T]{x, longest[i]})
	}
	return nil
}

const (
	minBand    = 32 // fewer clients are not worth a search of their own
	bandGrowth = 8  // a band brings the number of clients so far to at most so many times more
)

// bandRadii returns the longest radius of each band, ascending. Within a band,
// radii differ at most twofold. Where distances concentrate that is too coarse,
// so a band also ends once it holds far more clients than have longer radii.
func bandRadii(radii []float64) (longest []float64) {
	radii = slices.Clone(radii)
	slices.Sort(radii)
	slices.Reverse(radii)
	start := 0
	for i, radius := range radii {
		drop := radii[start] - radius
		halved := drop > math.Abs(radius)
		full := drop > 0 && i/bandGrowth >= start
		if i == 0 || i >= start+minBand && (halved || full) {
			start = i
			longest = append(longest, radius)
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
	for i := r.latest[place]; i != noLink; i = r.links[i].earlier {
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
		// The radii were measured from the clients, and rounding may differ the other way.
		if err := b.clients.SearchInto(&near, site, index.Within(widen(r.clients, b.radius))); err != nil {
			return nil, err
		}
		for _, hit := range near.Neighbors {
			radius := r.radii[r.clientIDs.place(hit.ID)]
			if hit.Distance > widen(r.clients, radius) {
				continue
			}
			hit.Distance = r.clients.Metric().Distance(hit.Item, site)
			if hit.Distance <= radius {
				found = append(found, hit)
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
