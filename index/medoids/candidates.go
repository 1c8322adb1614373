package medoids

import (
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
)

// A siteCache has the nearest sites of some items, by id. Every round asks about
// much the same items, and a search may take as long as a scan.
type siteCache map[int][]int

// nearSites is what the rounds have learnt.
type nearSites struct{ ofOpen, ofClients siteCache }

// learn adds the n nearest sites of those items of x that the cache lacks.
func (p *problem[T]) learn(cache siteCache, x *index.Index[T], ids []int, n int) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id int) bool { return cache[id] != nil })
	found := make([][]int, len(ids))
	err := p.sites.Each(p.ctx, itemsOf(x, ids), index.Nearest(n), func(i int, hits []bnb.Hit) {
		found[i] = make([]int, len(hits))
		for j, hit := range hits {
			found[i][j] = hit.ID
		}
	})
	if err != nil {
		return err
	}
	for i, id := range ids {
		cache[id] = found[i]
	}
	return nil
}

// sitesNear returns so many nearest sites of each of some clients, and random others to make at least n.
func (p *problem[T]) sitesNear(clients []int, each, n int) (sites []int, err error) {
	near := siteCache{}
	if err := p.learn(near, p.clients, clients, each); err != nil {
		return nil, err
	}
	taken := siteSet{}
	for _, id := range clients {
		sites = taken.appendNew(sites, near[id]...)
	}
	for _, i := range p.random.Perm(len(p.siteIDs)) {
		if len(sites) >= n {
			break
		}
		sites = taken.appendNew(sites, p.siteIDs[i])
	}
	return sites, nil
}

// propose gives each region sites that no other has: those nearest to its open
// sites for short moves, and to random clients for long ones.
func (p *problem[T]) propose(regions []region, open []int, near nearSites) error {
	drawn := make([][]int, len(regions))
	for i := range regions {
		drawn[i] = p.drawClients(&regions[i])
	}
	typicalRoom := max(minCandidates*p.regions()/p.k, perOpenSite) / 2         // for each open site
	if err := p.learn(near.ofOpen, p.sites, open, typicalRoom+1); err != nil { // the site itself is one
		return err
	}
	if err := p.learn(near.ofClients, p.clients, slices.Concat(drawn...), 1); err != nil {
		return err
	}
	taken := siteSet{}
	taken.appendNew(nil, open...)
	for i := range regions {
		r := &regions[i]
		for _, site := range r.sites[:r.open] {
			around := near.ofOpen[site]
			r.sites = taken.appendNew(r.sites, around[:min(r.room()/r.open+1, len(around))]...)
		}
		for _, client := range drawn[i] {
			r.sites = taken.appendNew(r.sites, near.ofClients[client]...)
		}
		if err := p.ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// drawClients returns the ids of some of a region's clients, and as many again of those that have no site.
func (p *problem[T]) drawClients(r *region) (ids []int) {
	for range min(r.room(), len(r.demand)) {
		ids = append(ids, r.demand[p.random.IntN(len(r.demand))].id)
	}
	for range min(r.room(), len(r.unserved)) {
		ids = append(ids, r.unserved[p.random.IntN(len(r.unserved))])
	}
	return ids
}

type siteSet map[int]bool

// appendNew appends the sites that are not yet in the set, and adds them to it.
func (s siteSet) appendNew(list []int, sites ...int) []int {
	for _, site := range sites {
		if !s[site] {
			s[site] = true
			list = append(list, site)
		}
	}
	return list
}
