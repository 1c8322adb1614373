package medoids

import (
	"cmp"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
)

// An atlas has the nearest sites of some items, by id. Every round asks about
// much the same items, and a search may take as long as a scan.
type atlas map[int][]int

// learn adds the n nearest sites of those items of x that the atlas lacks.
func (p *problem[T]) learn(a atlas, x *index.Index[T], ids []int, n int) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id int) bool { return a[id] != nil })
	found := make([][]int, len(ids))
	err := p.sites.Each(p.ctx, itemsOf(x, ids), index.Nearest(n), func(i int, hits []bnb.Hit) {
		for _, hit := range hits {
			found[i] = append(found[i], hit.ID)
		}
	})
	for i, id := range ids {
		a[id] = found[i]
	}
	return err
}

// sitesNear returns so many nearest sites of each of some clients, and random others to make at least n.
func (p *problem[T]) sitesNear(clients []int, each, n int) ([]int, error) {
	near, taken, sites := atlas{}, siteSet{}, []int(nil)
	if err := p.learn(near, p.clients, clients, each); err != nil {
		return nil, err
	}
	for _, id := range clients {
		sites = taken.appendNew(sites, near[id]...)
	}
	for _, i := range p.random.Perm(len(p.siteIDs)) {
		if len(sites) < n {
			sites = taken.appendNew(sites, p.siteIDs[i])
		}
	}
	return sites, nil
}

// propose gives each region sites that no other has: those nearest to its open
// sites for short moves, and to random clients for long ones.
func (p *problem[T]) propose(regions []region, open []int, around, homes atlas) error {
	drawn := make([][]int, len(regions))
	for i, r := range regions {
		for range min(r.room(), len(r.demand)) {
			drawn[i] = append(drawn[i], r.demand[p.random.IntN(len(r.demand))].id)
		}
	}
	each := 1 + max(minCandidates*p.regions()/p.k, perOpenSite)/2 // for a typical region, and the site itself
	if err := cmp.Or(p.learn(around, p.sites, open, each), p.learn(homes, p.clients, slices.Concat(drawn...), 1)); err != nil {
		return err
	}
	taken := siteSet{}
	taken.appendNew(nil, open...)
	for i := range regions {
		r := &regions[i]
		for _, site := range r.sites[:r.open] {
			near := around[site]
			r.sites = taken.appendNew(r.sites, near[:min(1+r.room()/r.open, len(near))]...)
		}
		for _, client := range drawn[i] {
			r.sites = taken.appendNew(r.sites, homes[client]...)
		}
	}
	return nil
}

// room returns how many sites a region may try for each kind of move.
func (r *region) room() int {
	if len(r.demand) == 0 {
		return 0
	}
	return max(min(max(minCandidates, perOpenSite*r.open), regionCells/len(r.demand))/2, 1)
}

type siteSet map[int]bool

// appendNew appends the sites that are not yet in the set, and adds them to it.
func (s siteSet) appendNew(list []int, sites ...int) []int {
	for _, site := range sites {
		if !s[site] {
			s[site], list = true, append(list, site)
		}
	}
	return list
}
