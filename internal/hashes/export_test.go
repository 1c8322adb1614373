package hashes

import "github.com/nearby-go/nearby/bnb"

// Eager builds tables for small stores too, and takes a scan to cost so much,
// so that small tests reach the stages that only large indexes would.
type Eager struct{ ScanCost float64 }

func (b Eager) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	h, err := Builder{}.Build(sp)
	if x := h.(*index); sp.Len >= 64 {
		x.buildTables()
		x.scanCost = b.ScanCost
	}
	return h, err
}
