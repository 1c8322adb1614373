package medoids

import (
	"context"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
)

// An atlas remembers the nearest sites of some items, since every round asks
// about much the same ones, and a search may take as long as a scan.
type atlas[T any] struct {
	from, to *index.Index[T]
	each     int
	sites    map[int][]int // by the item's id
}

func (p *problem[T]) newAtlas(from *index.Index[T], each int) atlas[T] {
	return atlas[T]{from, p.sites, each, map[int][]int{}}
}

// learn searches for the items that are new.
func (a atlas[T]) learn(ctx context.Context, ids []int) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id int) bool { return a.sites[id] != nil })
	found := make([][]int, len(ids))
	err := a.to.Each(ctx, itemsOf(a.from, ids), index.Nearest(a.each), func(i int, hits []bnb.Hit) {
		for _, hit := range hits {
			found[i] = append(found[i], hit.ID)
		}
	})
	for i, id := range ids {
		a.sites[id] = found[i]
	}
	return err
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
