package dds

import (
	"errors"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
)

// Scan builds the scan, for a metric whose storage is [bnb.Points] or [bnb.Terms].
// A query's [bnb.Stats].Dimensions counts the coordinates that the scan read, as
// codes or in full.
type Scan struct {
	// Threshold is the share of predictions that should succeed, up to 1. A higher
	// one reads more dimensions at first, and so comes back to fewer items.
	// At zero, each query keeps it where those two costs balance.
	Threshold float64
}

// Build implements [bnb.Builder].
func (b Scan) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	if err := checkThreshold(b.Threshold); err != nil {
		return nil, err
	}
	switch data := sp.Data.(type) {
	case bnb.Points:
		c := newCoded(data, sp.Len, b.Threshold)
		if sp.Len > 0 {
			c.fill(sp)
		}
		return c, nil
	case bnb.Terms:
		return newPlain(data, sp.Len, b.Threshold), nil
	}
	return nil, errors.New("DDS needs a distance that decomposes over dimensions, such as those of package vector")
}

// Blanks implements [bnb.Restorer].
func (Scan) Blanks(sp *bnb.Space) []bnb.Flat {
	switch data := sp.Data.(type) {
	case bnb.Points:
		return []bnb.Flat{newCoded(data, sp.Len, 0)}
	case bnb.Terms:
		return []bnb.Flat{newPlain(data, sp.Len, 0)}
	}
	return nil
}

func roundUp(n, unit int) int { return ceil.Div(n, unit) * unit }
