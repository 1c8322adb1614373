package hashes

import "github.com/nearby-go/nearby/bnb"

// Eager builds tables for small stores too, and trusts them for so many stages,
// so that small tests reach the stages that only large indexes would.
type Eager struct{ Stages int32 }

func (b Eager) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	h, err := Builder{}.Build(sp)
	x := h.(*index)
	x.buildTables()
	if x.Groups > 0 {
		x.policy = policy{Stages: b.Stages, Patience: b.Stages - 2, FewResults: 20}
	}
	return h, err
}
